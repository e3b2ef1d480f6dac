"""Finds a form's triggers in the bot's words, in time that does not depend on how many the form has."""

import re
from collections.abc import Iterable, Iterator

from autoreview.caches import make_room, text_cache
from autoreview.schema.calls import Call
from autoreview.schema.forms import Form, per_form
from autoreview.spoken.tokens import plain_words

_SENTENCE = re.compile(r"[^.?!]+[.?!]?")


class Triggers:
    def __init__(self, form: Form) -> None:
        self._fields: dict[str, list[str]] = {}  # by trigger, and by its plural
        self._lengths: dict[str, set[int]] = {}  # of those phrases, by their first word
        self._phrases: dict[str, set[str]] = {name: set() for name in form.fields}
        self._held = text_cache(10_000)(self._held_by)
        for name, definition in form.fields.items():
            for trigger in filter(
                None, dict.fromkeys(map(plain_words, definition.triggers or [definition.label[:100]]))
            ):
                for phrase in (trigger, f"{trigger}s"):
                    self._fields.setdefault(phrase, []).append(name)
                    self._phrases[name].add(phrase)
                    self._lengths.setdefault(phrase.partition(" ")[0], set()).add(phrase.count(" ") + 1)

    def _held_by(self, text: str) -> set[str]:
        words = plain_words(text).split()
        phrases = {
            " ".join(words[start : start + length])
            for start, word in enumerate(words)
            for length in self._lengths.get(word, ())
        }
        return phrases & self._fields.keys()

    def fields_in(self, text: str) -> Iterator[str]:
        return (name for phrase in self._held(text) for name in self._fields[phrase])

    def holds(self, text: str, field: str) -> bool:
        return not self._phrases[field].isdisjoint(self._held(text))

    def own_question(self, text: str, field: str) -> str:
        """The sentence of `text` that asks for this field and no other, if it has one without figures."""
        for sentence in _SENTENCE.findall(text[:1_000]):
            fields = {name for phrase in self._held(sentence) for name in self._fields[phrase][:2]}
            if fields == {field} and not any(map(str.isdigit, sentence)):
                return str(sentence).strip()
        return ""

    def first_in(self, texts: Iterable[tuple[int, str]]) -> dict[str, int]:
        """For each field, the number of the first text that holds one of its triggers."""
        first: dict[str, int] = {}
        seen: set[str] = set()
        for number, text in texts:
            make_room([text])
            for phrase in self._held(text) - seen:
                seen.add(phrase)
                first |= {name: number for name in self._fields[phrase] if name not in first}
        return first


triggers_of = per_form(Triggers)


def first_questions(call: Call, form: Form) -> dict[str, int]:
    """For each field with a trigger that the bot says, the turn in which it first does."""
    return triggers_of(form).first_in(
        (n, turn.best) for n, turn in enumerate(call.turns) if turn.speaker == "bot"
    )
