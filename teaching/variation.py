"""Multiplies the written calls: other values, other transcripts, repeated answers and unrelated talk."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from autoreview.extras.cold_start.grammar import expand
from autoreview.extras.cold_start.inventing import invent, name_part
from autoreview.extras.cold_start.noise import hesitate, mishear, unformat
from autoreview.extras.cold_start.speaking import cardinal_words, say, say_code, say_ordinal, say_year, spell
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.readings import Role
from autoreview.spoken.words import FRAME, HOMOPHONES, MONTH_NAMES
from teaching.corpus import Field, Line, Script, Stretch, Topic
from teaching.slurring import slurred

_FIGURE = re.compile(r"(\$?)(\d+(?:,\d{3})*)(?:\.(\d\d))?(%|st\b|nd\b|rd\b|th\b)?")
_MONTH = re.compile(
    rf"\b(?:{'|'.join(name for name in MONTH_NAMES if name != 'may')}|(?-i:May)(?= \d))\b", re.I
)
_AGAIN = (
    "((Sorry, |I missed that. |I did not get all of that. |The line broke up. ||)"
    "(Can|Could|Would) you (repeat that|say that again|go over it one more time|give me that again slowly)"
    "(, please|)?|One more time, please.|Pardon?|Please (repeat|confirm) (the|your) LABEL.|"
    "(Tell|Give) me (the|your) LABEL (again|a second time|once more)(, please|).)"
)
_SPELL = (
    "((Can|Could|Would) you spell (that|it|the LABEL|your LABEL)( out|)(, please|)?|How is that spelled?|"
    "(Please |)(spell|read out|say) (it|the LABEL|your LABEL) (letter by letter|"
    "character by character|slowly).)"
)
_LEAD_IN = "(|||||Sure, |It's |That's |Yes, |Okay, so it's |Of course. |Um, )"
_SHORT_ANSWER = 9  # words beside the value
_REPEATED_KINDS = ("code", "name", "date", "phone", "money", "email")
_STRAY_WORDS = (*HOMOPHONES, "no", "yes", "hello", "all", "so", "it", "at", "is", "of", "my", "go", "night")


def reworded(lines: Iterable[Line], change: Callable[[str], str]) -> list[Line]:
    """The spaces at the ends of each stretch stay, so that words never run together."""

    def changed(stretch: Stretch) -> Stretch:
        words = stretch.words
        lead, tail = " " * words.startswith(" "), " " * words.endswith(" ")
        return replace(stretch, words=lead + change(words.strip()) + tail)

    return [Line(line.speaker, tuple(map(changed, line.stretches))) for line in lines]


def with_other_values(script: Script, fields: dict[str, Field], rng: Random) -> Script:
    """Figures, months and names are replaced throughout, so what was equal stays equal."""
    text = " ".join(line.text for line in script.lines)
    swaps: dict[str, str] = {}
    for match in _FIGURE.finditer(text):
        figure = match[2]
        if (match[1] and figure != "0") or (len(figure) > 4 and figure not in "".join(script.keys)):
            swaps.setdefault(figure, re.sub("[1-9]", lambda _: str(rng.randint(1, 9)), figure))
    for stretch in (stretch for line in script.lines for stretch in line.stretches):
        is_name = any(fields[label.field].kind == "name" for label in stretch.labels)
        if is_name and re.fullmatch(r"[A-Z][a-z]{2,}( [A-Z]\w*\.?)?", stretch.words):
            swaps.setdefault(stretch.words.split()[0], name_part(True, rng))
    swaps = {old: new for old, new in swaps.items() if old not in "".join(script.keys)}
    is_shifted = not (script.keys and re.search(r"\d/\d|\bmay\b|May(?! \d)", text))
    shift = rng.randrange(12) * is_shifted

    def month(match: re.Match[str]) -> str:
        name = MONTH_NAMES[(MONTH_NAMES.index(match[0].lower()) + shift) % 12]
        return name if match[0].islower() else name.title()

    def change(words: str) -> str:
        return re.sub(r"\d+(?:,\d{3})*|[A-Za-z]+", lambda m: swaps.get(m[0], m[0]), _MONTH.sub(month, words))

    keys = [
        re.sub(r"(?<=^\d{4}-)\d\d", lambda m: f"{(int(m[0]) + shift - 1) % 12 + 1:02}", k)
        for k in script.keys
    ]
    return Script(script.day, tuple(keys), reworded(script.lines, change))


def transcribed_otherwise(lines: list[Line], rng: Random) -> list[Line]:
    """As another recogniser would write the call: in words, in lower case, or roughly."""
    style = rng.random()
    if style < 0.17:
        lines = reworded(
            lines, lambda words: _FIGURE.sub(lambda m: _in_words(m, rng), words.replace("-", " "))
        )
    if 0.03 < style < 0.26:
        unformatted = reworded(lines, unformat if rng.random() < 0.4 else _without_marks)
        has_own_words = rng.random() < 0.3  # a bot's side is often its own text
        lines = [
            a if has_own_words and a.speaker == "bot" else b for a, b in zip(lines, unformatted, strict=True)
        ]
    if rng.random() < 0.25:
        rate = rng.uniform(0.01, 0.05)
        rough = reworded(
            lines, lambda words: slurred(mishear(hesitate(words, rate, rng), rate, rng), rate, rng)
        )
        lines = [a if a.speaker == "bot" else b for a, b in zip(lines, rough, strict=True)]
    return lines


def _without_marks(words: str) -> str:
    return re.sub(r"[,.?!:;](?=\s|$)", "", words).lower()


def _in_words(match: re.Match[str], rng: Random) -> str:
    sign, figure, cents, suffix = match.groups("")
    number = int(figure.replace(",", "")[:12])
    if suffix.isalpha():
        return say_ordinal(number, rng) if 0 < number < 32 else match[0]
    if not sign and "," not in figure and (len(figure) > 2 or figure.startswith("0")) and number % 5:
        is_year = 1900 < number < 2100
        return f" {say_year(number, 'en-US', rng) if is_year else say_code(figure, rng)} "
    in_hundreds = 1000 < number < 10_000 and number % 1000 and not number % 100
    words = f"{cardinal_words(number // 100)} hundred" if in_hundreds else cardinal_words(number)
    unit = " percent" if suffix else " dollars" if sign and rng.random() < 0.5 else ""
    return words + unit + (f" {'and ' * bool(unit)}{cardinal_words(int(cents))}" if cents else "")


def spoken_value(kind: str, rng: Random) -> str:
    definition = FieldDefinition.model_validate({"kind": kind})
    locale: Locale = "en-US" if rng.random() < 0.8 else "en-GB"
    return say(invent(definition, locale, rng), definition, locale, rng)


def garbled(words: str, rng: Random) -> str:
    """Letters and figures as a poor line gives them: in chunks, as other words, cut short or said twice."""
    rate, heard = rng.choice([0, 0.1, 0.2, 0.4]), []
    for word in slurred(mishear(words, rate, rng), rate, rng).split():
        if rng.random() < rate / 3:
            word = rng.choice([rng.choice(_STRAY_WORDS), name_part(False, rng).lower(), f"${word}.00"[:6]])
        heard.append(word + rng.choice(["", ",", "."]) * (rng.random() < rate))
    text = re.sub(
        r"(?<=\b\w) (?=\w\b)", lambda _: rng.choice(["", " ", " "]) if rate else " ", " ".join(heard)
    )
    if rng.random() < 0.08:
        text = f"{text}. {text}"
    return text.lower() if rng.random() < 0.3 else text


def with_second_tries(lines: list[Line], fields: dict[str, Field], rate: float, rng: Random) -> list[Line]:
    """After some short answers the bot asks again, and the speaker repeats or spells the value."""
    varied: list[Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        labels = line.labels
        is_answer = line.speaker == "human" and len(set(labels)) == 1 and labels[0].role is Role.VALUE
        is_last = following is None or (following.speaker == "bot" and not re.search(r"\d", following.text))
        own = fields[labels[0].field] if is_answer and is_last else None
        if own is None or own.kind not in _REPEATED_KINDS or rng.random() > rate:
            varied.append(line)
            continue
        words = max((stretch.words for stretch in line.stretches if stretch.labels), key=len)
        slurring = rng.choice([0, 0.15, 0.3]) * (line.text.count(" ") - words.count(" ") < _SHORT_ANSWER)
        heard = [
            replace(s, words=garbled(s.words, rng) if s.labels else slurred(s.words, slurring, rng))
            for s in line.stretches
        ]
        varied.append(Line("human", tuple(heard)))
        for _ in range(rng.choice([0, 1, 1, 2])):
            spells = own.kind in ("name", "code") and rng.random() < 0.5
            question = expand(_SPELL if spells else _AGAIN, rng).replace("LABEL", noun_of(own, rng))
            if spells and len(words) < 25:
                manner = rng.choice(["apart", "apart", "cued", "alphabet"])
                parts = (spell(w, manner, rng) if w.isalpha() else say_code(w, rng) for w in words.split())
                again = rng.choice([" ", " ", ", last name "] if own.kind == "name" else [" "]).join(parts)
            else:
                again = words
            answer = (Stretch(expand(_LEAD_IN, rng)), Stretch(garbled(again, rng), (labels[0],)))
            varied += [Line("bot", (Stretch(question),)), Line("human", answer)]
    return varied


def with_cuts(lines: list[Line], fields: dict[str, Field], rng: Random) -> list[Line]:
    """At a pause in a long code, a recogniser may start a new turn."""
    varied: list[Line] = []
    for line in lines:
        for index, stretch in enumerate(line.stretches):
            is_code = any(fields[label.field].kind in ("code", "phone") for label in stretch.labels)
            gaps = [gap.start() for gap in re.finditer(r" |(?<=\d{3})(?=\d{3})", stretch.words)]
            if is_code and gaps and line.speaker == "human" and rng.random() < 0.07:
                cut = rng.choice(gaps)
                first, rest = (replace(stretch, words=w) for w in (stretch.words[:cut], stretch.words[cut:]))
                varied.append(Line("human", (*line.stretches[:index], first, Stretch(rng.choice(".  ")))))
                varied.append(Line("human", (rest, *line.stretches[index + 1 :])))
                break
        else:
            varied.append(line)
    return varied


def noun_of(own: Field, rng: Random) -> str:
    """One of the field's labels, as it would stand in a sentence."""
    labels = [re.split(r"[.?] |, in ", text)[0] for text in own.descriptions]
    plain = [text for text in labels if not re.match(r"(?i)(wh|how|is|are|do|did|was)\w*\b", text)]
    label = rng.choice(plain or labels).rstrip(".?")
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def exchanges_of(lines: Sequence[Line]) -> list[list[Line]]:
    """Cut before each turn of the bot."""
    exchanges: list[list[Line]] = []
    for line in lines:
        if line.speaker == "bot" or not exchanges:
            exchanges.append([])
        exchanges[-1].append(line)
    return exchanges


class OtherTalk:
    """Whole questions and answers from any call, as talk that concerns none of the fields in hand."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        self._exchanges = [
            (exchange, {topic.fields[label.field] for line in exchange for label in line.labels})
            for topic in topics
            for script in topic.scripts
            for exchange in exchanges_of(script.lines)
            if len(exchange) == 2 and exchange[0].text.count(" ") > 4 and exchange[0].text.endswith("?")
        ]

    def draw(self, avoided: Sequence[Field], rng: Random) -> list[Line]:
        for exchange, answered in rng.sample(self._exchanges, 20):
            if answered and not any(may_be_same(one, other) for one in answered for other in avoided):
                return [Line(line.speaker, (Stretch(line.text),)) for line in exchange]
        return []


def may_be_same(one: Field, other: Field) -> bool:
    return one.kind == other.kind and (one.kind == "name" or not _stems(one).isdisjoint(_stems(other)))


@cache
def _stems(own: Field) -> frozenset[str]:
    words = re.findall(r"[a-z]{3,}", " ".join(own.descriptions).lower().replace("co-", "co"))
    common = (FRAME - {"call", "id"}) | {"date", "amount", "required", "needed", "much", "many", "must"}
    return frozenset(word[:4] for word in words if word not in common)
