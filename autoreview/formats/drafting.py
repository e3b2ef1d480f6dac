"""Drafts field definitions from an installation's first calls, for a person to check.

A field's kind comes from its live values. Its trigger is the phrase that best singles out the bot's
turns that seem to ask for it: those that use the words of its name, and whose reply resembles its value.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import groupby, takewhile

from rapidfuzz import fuzz

from autoreview.kinds.values import normalize
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, KindName, Locale
from autoreview.spoken.words import NUMBER_WORDS

MOSTLY = 0.8  # live values are sometimes wrong, so a kind need not fit them all
MAX_TRIGGERS = 3
MAX_PHRASE_WORDS = 4
MAX_CHOICES = 8
MAX_REPLY_CHARS = 500
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about again also am an and any are as at be by can confirm could d did do does for from get give
        has have how i if in is it kindly know let like ll m many may me more much my need now of ok okay on
        once one or our please provide re repeat s say should so sorry spell t tell thank thanks that the
        their them there this to us ve was we what when where which who whom why will with would you your""",
    )
)
KIND_WORDS: dict[KindName, str] = {
    "date": "date dob birth birthday",
    "email": "email",
    "address": "address",
    "phone": "phone fax telephone callback",
    "percent": "percent percentage coinsurance",
    "money": "copay copayment deductible amount cost price fee balance premium",
    "name": "name",
    "code": "number id code postcode zip reference identifier",
}
SHORT_FORMS = {
    "amt": "amount",
    "auth": "authorization",
    "dob": "date of birth",
    "dos": "date of service",
    "inn": "in-network",
    "max": "maximum",
    "num": "number",
    "oon": "out-of-network",
    "oop": "out-of-pocket",
    "pcp": "primary care",
    "ref": "reference",
    "rep": "representative's",
}
# Alone, these would also match "my name is" or "the patient's name".
VAGUE_WORDS = frozenset(["name", "number", "date", "id", "code"])
YES_OR_NO_OPENERS = frozenset(["is", "are", "does", "do", "has", "was", "will"])
# "Is there a reference number?" asks for the number.
ASKING_FOR_ONE = re.compile(r"(is there|was there|do you have|will there be) (a|an|the|any)\b")

Words = tuple[str, ...]


@dataclass(frozen=True)
class _Question:
    """A turn of the bot's, and what came back."""

    call: int
    text: str
    words: Words
    reply: str


def draft_fields(calls: Sequence[Call], locale: Locale = "en-US") -> dict[str, FieldDefinition]:
    """A definition for each field in `calls`; if they hold none, for each question that the bot often asks.

    A field whose question cannot be found gets no trigger.
    """
    questions = [_questions(index, call) for index, call in enumerate(calls)]
    names = dict.fromkeys(name for call in calls for name in call.fields)
    if not names:
        return _from_questions([question for asked in questions for question in asked], len(calls))
    uses = Counter(phrase for asked in questions for phrase in _mentions(asked))
    drafts = {}
    for name in names:
        values = {
            index: field.gold or field.value or ""
            for index, call in enumerate(calls)
            if (field := call.fields.get(name))
        }
        asking = [found for index in values if (found := _asking(name, values[index], questions[index]))]
        given = [value for value in values.values() if value]
        kind = _kind(name, given, locale)
        drafts[name] = FieldDefinition(
            kind=kind,
            triggers=_triggers(name, asking, uses, len(given)),
            choices=tuple(sorted(set(given))) if kind == "choice" else (),
        )
    return drafts


def draft_label(name: str) -> str:
    """The name in words, with the usual short forms written out, since the engine reads a label's meaning."""
    group, _, member = name.rpartition(".")
    words = _words(member)
    if len(words) == 1 and words[0] in VAGUE_WORDS:  # the "number" of `claims.number` is a claim's
        words = (*_words(group.removesuffix("s")), *words)
    label = " ".join(SHORT_FORMS.get(word, word) for word in words)
    return label[:1].upper() + label[1:]


def _words(text: str) -> Words:
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def _questions(index: int, call: Call) -> list[_Question]:
    questions = []
    for position, turn in enumerate(call.turns):
        if turn.speaker == "bot":
            after = takewhile(lambda later: later.speaker != "bot", call.turns[position + 1 : position + 6])
            reply = " ".join(later.best for later in after if later.speaker == "human")
            questions.append(_Question(index, turn.best, _words(turn.best), reply[:MAX_REPLY_CHARS]))
    return questions


def _phrases(words: Words) -> set[Words]:
    spans = (words[i : i + n] for n in range(1, MAX_PHRASE_WORDS + 1) for i in range(len(words) - n + 1))
    return {
        span
        for span in spans
        if (not {span[0], span[-1]} & FUNCTION_WORDS and all(w.isalpha() and len(w) < 40 for w in span))
        or (span[0] == "your" and _is_vague(span[1:]))
    }


def _is_vague(phrase: Words) -> bool:
    return len(phrase) == 1 and phrase[0] in VAGUE_WORDS


def _without_vague(phrases: set[Words]) -> set[Words]:
    """Drop a lone vague word where a longer phrase holds it."""
    held = {word for phrase in phrases if len(phrase) > 1 for word in phrase}
    return {phrase for phrase in phrases if not (_is_vague(phrase) and phrase[0] in held)}


def _mentions(questions: Sequence[_Question]) -> Iterator[Words]:
    """Their phrases. One that is said in several turns running, as when asking again, counts once."""
    previous: set[Words] = set()
    for question in questions:
        phrases = _phrases(question.words)
        yield from phrases - previous
        previous = phrases


def _name_share(name: str, words: Words) -> float:
    """The share of the name's words among `words`, where "auth" may stand for "authorization"."""
    parts = [part for part in _words(name) if part not in FUNCTION_WORDS]
    found = [
        any(word == part or (len(part) > 2 and word.startswith(part)) for word in words) for part in parts
    ]
    return sum(found) / len(parts) if parts else 0


def _asking(name: str, value: str, questions: Sequence[_Question]) -> list[_Question]:
    """The turns of one call that seem to ask for the field, with those that ask again."""
    with suppress(ValueError):
        value = f"{date.fromisoformat(value):%B %Y}" if "-" in value else value
    written = "".join(_words(value.removesuffix(".00")))

    def score(question: _Question) -> float:
        reply = "".join(_words(question.reply))
        match = fuzz.partial_ratio if len(reply) >= len(written) else fuzz.ratio
        resemblance = max(0, match(written, reply) / 50 - 1) * min(1, len(written) / 4)
        return _name_share(name, question.words) + resemblance

    best = max(questions, key=score, default=None)
    if best is None or score(best) < 0.5:
        return []
    named = _name_share(name, best.words)
    return [q for q in questions if q is best or (named and _name_share(name, q.words) >= named)]


def _triggers(
    name: str, asking: Sequence[Sequence[_Question]], uses: Counter[Words], filled: int
) -> tuple[str, ...]:
    """Cover the calls with a few phrases that the bot seldom says for anything else.

    In free conversation some phrase always does so by chance. So one that shares no word with the field's
    name must be said in a quarter of the calls that have `filled` it, and any other in a tenth.
    """
    hits = Counter(phrase for asked in asking for phrase in _mentions(asked))
    member = name.rpartition(".")[2]
    purity = {
        phrase: count / uses[phrase]
        for phrase, count in hits.items()
        if count >= uses[phrase] / 2 and count >= filled / (10 if _name_share(member, phrase) else 4)
    }
    uncovered = [{p for question in call for p in _phrases(question.words) if p in purity} for call in asking]
    uncovered = [_without_vague(phrases) for phrases in uncovered]
    triggers: list[str] = []
    while len(triggers) < MAX_TRIGGERS and (cover := Counter(p for phrases in uncovered for p in phrases)):
        best = max(
            sorted(cover),
            key=lambda p: (cover[p] * purity[p] * (1 + _name_share(name, p)), -abs(len(p) - 2)),
        )
        if triggers and cover[best] < max(2, len(asking) / 10):
            break
        triggers.append(" ".join(best))
        uncovered = [phrases for phrases in uncovered if best not in phrases]
    return tuple(triggers)


def _kind_by_words(words: Words) -> KindName | None:
    return next((kind for kind, cues in KIND_WORDS.items() if set(cues.split()) & set(words)), None)


def _kind(name: str, values: Sequence[str], locale: Locale) -> KindName:
    def fit(kind: KindName, looks: str = "") -> bool:
        fitting = [_is_of_kind(value, kind, locale) and bool(re.search(looks, value)) for value in values]
        return sum(fitting) >= MOSTLY * len(values)

    if (hint := _kind_by_words(_words(name))) and fit(hint) and (hint != "code" or fit("code", r"\d")):
        return hint
    if not values:
        return "text"
    # Bare digits could be anything. A code keeps its leading zeros, so that is the safe guess for long ones.
    looks: dict[KindName, str] = {
        "boolean": "",
        "date": r"\D",
        "email": "",
        "address": r"(?i)\bbox \d|, [A-Z]{2} \d{5}",
        "phone": r"^\+|\(",
        "percent": "%",
        "money": r"[$£]|\.\d\d$",
        "number": r"^(0|[1-9]\d{0,2})(\.\d+)?$|^unlimited$",
        "code": r"\d",
    }
    if kind := next((kind for kind in looks if fit(kind, looks[kind])), None):
        return kind
    distinct = set(values)
    if len(distinct) <= min(MAX_CHOICES, len(values) / 5) and all(
        _words(v) and len(v) < 60 for v in distinct
    ):
        return "choice"
    return "name" if fit("name", r"^[A-Z]\S*( [A-Z]\S*){0,3}$") else "text"


def _is_of_kind(value: str, kind: KindName, locale: Locale) -> bool:
    try:
        normalize(value, FieldDefinition(kind=kind), locale)
    except InputError:
        return False
    return True


def _from_questions(questions: Sequence[_Question], call_count: int) -> dict[str, FieldDefinition]:
    calls: dict[Words, set[int]] = {}
    kinds: dict[Words, Counter[KindName]] = {}
    triggers: dict[Words, set[str]] = {}
    for question in questions:
        sentences = [part for part in re.split(r"[.!,;]|(?<=\?)", question.text) if part.endswith("?")]
        if question.reply and sentences and (topic := _topic(words := _words(sentences[-1]))):
            calls.setdefault(topic, set()).add(question.call)
            yours = ("your", *topic)
            triggers.setdefault(topic, set()).add(" ".join(yours if yours in _phrases(words) else topic))
            kinds.setdefault(topic, Counter())[_kind_asked_for(words, question.reply)] += 1
    return {
        "_".join(topic): FieldDefinition(
            kind=kinds[topic].most_common(1)[0][0], triggers=(min(triggers[topic], key=len),)
        )
        for topic, asked_in in calls.items()
        if len(asked_in) >= call_count / 5
    }


def _kind_asked_for(words: Words, reply: str) -> KindName:
    """A question that could be answered yes or no may still be a polite way to ask for a value."""
    named = _kind_by_words(words)
    if words[0] not in YES_OR_NO_OPENERS:
        return named or "text"
    gives_figures = any(word.isdigit() or word in NUMBER_WORDS for word in _words(reply))
    is_an_amount = named in ("money", "percent")  # "Is there a copay?" may be all that the bot wants to know
    wants_value = gives_figures or (ASKING_FOR_ONE.match(" ".join(words)) and not is_an_amount)
    return named if named and wants_value else "boolean"


def _topic(words: Words) -> Words:
    """The longest run of words that carry meaning, which may hold an "of"."""
    runs = groupby(words, lambda word: word == "of" or word not in FUNCTION_WORDS)
    phrases = [sorted(_phrases(tuple(run))) for meaningful, run in runs if meaningful]
    return max((phrase for run in phrases for phrase in run), key=len, default=())
