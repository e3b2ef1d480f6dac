"""Finds a form's triggers in words, in time that does not depend on how many the form has."""

from collections.abc import Iterable, Mapping


class Triggers:
    def __init__(self, by_field: Mapping[str, Iterable[str]]) -> None:
        """Each trigger is given in plain words."""
        self.fields: dict[str, list[str]] = {}  # by trigger
        self._forms: dict[str, list[str]] = {}  # the triggers that a phrase is, or is the plural of
        self._lengths: dict[str, set[int]] = {}  # of those phrases, by their first word
        for name, triggers in by_field.items():
            for trigger in filter(None, dict.fromkeys(triggers)):
                self.fields.setdefault(trigger, []).append(name)
        for trigger in self.fields:
            for phrase in (trigger, f"{trigger}s"):
                self._forms.setdefault(phrase, []).append(trigger)
                self._lengths.setdefault(phrase.partition(" ")[0], set()).add(phrase.count(" ") + 1)

    def found_in(self, plain: str) -> set[str]:
        words = plain.split()
        return {
            trigger
            for start, word in enumerate(words)
            for length in self._lengths.get(word, ())
            for trigger in self._forms.get(" ".join(words[start : start + length]), ())
        }
