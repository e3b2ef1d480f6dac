"""Simulated customer-service talk with its entities marked: what the tagger learns from."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache, partial
from random import Random

from autoreview.extras.cold_start import noise, speaking
from autoreview.extras.cold_start.grammar import expand
from autoreview.extras.cold_start.inventing import fill, invent, mailbox, name_part
from autoreview.extras.cold_start.lexicon import FUNCTION_WORDS, dictionary, lists_of, name_rank
from autoreview.extras.cold_start.spans import Entity, parse_markup
from autoreview.schema.forms import FieldDefinition, KindName, Locale
from autoreview.spoken.words import MONTH_NAMES

_LOCALES: tuple[Locale, ...] = ("en-US", "en-US", "en-GB")
_SENTENCE_START = re.compile(r"(^|[.?!] )([a-z])")
_WORD_CLASSES = {
    "noun": ("noun", ""),
    "nouns": ("noun", "s"),
    "verb": ("verb", ""),
    "verbs": ("verb", "s"),
    "past": ("verb", "ed"),
    "gerund": ("verb", "ing"),
    "adjective": ("adj", ""),
    "adverb": ("adv", ""),
}
_WORDINGS = {
    "name": "({first} {last}|{first} {last}|{first} {last}|{first} {last}|{first} {last}|{first} {last}"
    "|{first} {last}|{first} ({first} {last}|{last}-{last}|{letter}(.|) {last}|{letter}|{last} {last}))",
    "any_line": "({Noun}|{Noun}|{Noun}|{coined_start}{coined_end}|{rare})",
    "invented_brand": "({coined_start}{coined_end}|{rare})",
    "day": "({nth}|{nth}|{nth}|{day_number})",
}


def samples(count: int, seed: int = 0) -> Iterator[tuple[str, list[Entity]]]:
    """Texts from tidy to badly recognised. Their entities include those that the speaker takes back."""
    talker = _Talker(Random(seed))
    for _ in range(count):
        yield parse_markup(talker.sample())


class _Talker:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.makers: dict[str, Callable[[], str]] = {
            "first": lambda: self._name_part(True),
            "last": lambda: self._name_part(False),
            "spelled_name": self._spelled_name,
            "rare": self._rare_word,
            "proper": partial(rng.choice, _proper_nouns()),
            "function": partial(rng.choice, sorted(FUNCTION_WORDS)),
            "site": lambda: self._say("({noun}|{rare}|{noun}{noun}|{coined_start}{coined_end})").lower(),
            "Noun": lambda: self._say("{noun}").title(),
            "email": self._email,
            "cut_email": lambda: re.sub(r"( dot |\.)\w+$", "", self._email()),
            "id": self._id,
            "model": self._model,
            "letter": lambda: fill("@", rng),
            "small": lambda: self._number(rng.randint(2, 12)),
            "figure": lambda: fill("#" * rng.randint(2, 5), rng),
            "month": lambda: rng.choice(MONTH_NAMES).title(),
            "nth": lambda: speaking.say_ordinal(rng.randint(1, 31), rng),
            "day_number": lambda: self._number(rng.randint(1, 31)),
            "year": lambda: speaking.say_year(rng.randint(2015, 2030), rng.choice(_LOCALES), rng),
            "numeric_date": self._numeric_date,
            "full_date": partial(self._value, "date"),
            "money": partial(self._value, "money"),
            "percent": partial(self._value, "percent"),
            "phone": lambda: rng.choice([self._value("phone"), fill("###-###-####", rng)]),
            **{name: partial(self._say, wording) for name, wording in _WORDINGS.items()},
            **{name: partial(rng.choice, _words(*form)) for name, form in _WORD_CLASSES.items()},
        }

    def sample(self) -> str:
        rng = self.rng
        clauses = " {joint} ".join(["{clause}"] * rng.choice([1, 2, 2, 3, 3, 4]))
        text = self._say(f"({{opening}} |){clauses}(.|.|?|)")
        text = re.sub(r" (?=[],.?!:])", "", text)
        text = _SENTENCE_START.sub(lambda match: match[1] + match[2].upper(), text)
        if rng.random() < 0.35:
            return text
        text = noise.hesitate(text, rng.choice([0.03, 0.1]), rng)
        text = noise.mishear(text, rng.choice([0, 0.03, 0.12]), rng)
        text = noise.run_together(text, rng.choice([0, 0, 0, 0.06]), rng)
        return noise.unformat(text) if rng.random() < 0.85 else text

    def _say(self, template: str) -> str:
        return expand(template, self.rng, self.makers)

    def _value(self, kind: KindName) -> str:
        definition, locale = FieldDefinition(kind=kind), self.rng.choice(_LOCALES)
        return speaking.say(invent(definition, locale, self.rng), definition, locale, self.rng)

    def _number(self, number: int) -> str:
        return str(number) if self.rng.random() < 0.7 else speaking.cardinal_words(number)

    def _name_part(self, first: bool) -> str:
        if self.rng.random() < 0.62:
            return name_part(first, self.rng)
        return self._say("({world_first}|{rare})" if first else "({world_last}|{rare})")

    def _rare_word(self) -> str:
        """Pronounceable, and on no list."""
        return name_part(False, self.rng)[:4] + name_part(self.rng.random() < 0.5, self.rng)[-3:].lower()

    def _spelled_name(self) -> str:
        """A spelling belongs to the span only where more of the name follows it."""
        first, last = self._name_part(True), self._name_part(False)
        link = self._say("(that's|spelled|that is|||)")
        letters = [
            self.rng.choice("     -").join(filter(str.isalpha, part.upper())) for part in (first, last)
        ]
        after = f"[NAME {first} {last}], {link} {self.rng.choice(letters)}"
        within = f"[NAME {first}, {link} {letters[0]}, {last}]"
        return self.rng.choice([after, after, within, within, f"[NAME {first}], {link} {letters[0]}"])

    def _email(self) -> str:
        rng, local, host = self.rng, mailbox(self.rng), self._say("{host}")
        if rng.random() < 0.3:
            return f"{''.join(local)}@{host}"
        if rng.random() < 0.3:
            local = ["".join(local)]
        elif rng.random() < 0.1:
            local += [self._say("(that's|spelled|)"), *local[-1]]
        if rng.random() < 0.15:
            host = re.sub(r"(?<=\w)mail", " mail", host) if "mail" in host else self._say("{noun} {noun}.com")
        domain = [host] if rng.random() < 0.12 else re.split(r"(\.)", host)
        spoken = speaking.say_email([*local, "@", *domain], rng)
        return spoken.replace("dot com", "dotcom") if rng.random() < 0.04 else spoken

    def _id(self) -> str:
        rng = self.rng
        if rng.random() < 0.2:
            return (
                self._value("code")
                if rng.random() < 0.7
                else invent(FieldDefinition(kind="code"), "en-US", rng)
            )
        body = "(#####|#####|####|######|202#-####|202#-####|202#-###|###-###|@@-####|####-@|##@##)"
        layout = "({prefix}|{prefix}|@@@|@@)(-|-|-|-|-|)" + body
        code = fill(self._say(layout), rng)
        if rng.random() < 0.6:
            return speaking.say_code(code, rng)
        return code.replace("-", rng.choice(["-", "-", "-", " dash ", " "]))

    def _model(self) -> str:
        layout = (
            "({small}|{small}|{small}|1#|##|###|#00|#000|@#|@##|@##|@###|@@##|##@|@@-####@@#|@ {small}|#.0)"
        )
        return fill(self._say(layout), self.rng)

    def _numeric_date(self) -> str:
        day = date.fromisoformat(invent(FieldDefinition(kind="date"), "en-US", self.rng))
        return day.strftime(self._say("(%Y-%m-%d|%Y-%m-%d|%m/%d/%y|%m-%d-%Y|%m/%d|%d.%m.%Y)"))


@cache
def _proper_nouns() -> list[str]:
    """Places, peoples and the like: capitalised, but no entity."""
    return [
        word
        for word in dictionary()
        if word.istitle() and word.isalpha() and not lists_of(word.lower())
        if not name_rank(word, True) and not name_rank(word, False)
    ]


@cache
def _words(part: str, ending: str) -> list[str]:
    """Short dictionary words in one form; the short ones are the everyday ones."""
    return [
        word
        for word, entries in dictionary().items()
        if word.isalpha() and word.islower() and word.endswith(ending)
        for kind, lemma in entries
        if kind == part and 3 <= len(lemma) <= 7 and (word != lemma) == bool(ending)
    ]
