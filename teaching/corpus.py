"""Reads the labelled calls. `corpus/README.md` describes their format."""

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from autoreview.spoken.numbers import cardinal
from autoreview.spoken.readings import Role
from autoreview.spoken.tokens import tokenize

FOLDER = Path(__file__).with_name("corpus")
FRAMES, REPLIES, HELD_OUT = FOLDER / "frames", FOLDER / "replies", FOLDER / "held-out"

_SPEAKERS = {"B": "bot", "H": "human", "O": "other"}
_FIELD = re.compile(r"field (\w+@?) (\w+)(?:\((.*?)\))?: (.+)")
_CALL = re.compile(r"call (\S+)(?: rows: (.+))?")
_LABELLED = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")
_NAMED_ROLES = {"none": Role.ABSENT, "unlimited": Role.UNLIMITED}


@dataclass(frozen=True)
class Field:
    name: str  # ends in "@" if it repeats
    kind: str
    descriptions: tuple[str, ...]
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Label:
    field: str
    row: int
    role: Role
    value: str = ""  # where the words are not simply the value


@dataclass(frozen=True)
class Stretch:
    words: str
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Line:
    speaker: str
    stretches: tuple[Stretch, ...]

    @property
    def text(self) -> str:
        return "".join(stretch.words for stretch in self.stretches)

    @property
    def labels(self) -> list[Label]:
        return [label for stretch in self.stretches for label in stretch.labels]


@dataclass
class Script:
    day: date
    keys: tuple[str, ...] = ()
    lines: list[Line] = field(default_factory=list)


@dataclass
class Topic:
    """One file: a form, and calls that fill it."""

    name: str
    fields: dict[str, Field] = field(default_factory=dict)
    scripts: list[Script] = field(default_factory=list)


def read_topics() -> list[Topic]:
    """Those that the reader learns from."""
    apart = (FRAMES, REPLIES, HELD_OUT)
    return [read_topic(path) for path in sorted(FOLDER.glob("*/*.txt")) if path.parent not in apart]


def read_topic(path: Path) -> Topic:
    topic = Topic(f"{path.parent.name}/{path.stem}")
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if own := read_field(text):
                topic.fields[own.name] = own
            elif found := _CALL.fullmatch(text.strip()):
                topic.scripts.append(Script(date.fromisoformat(found[1]), _split(found[2], "|")))
            elif text.strip() and not text.startswith(("form:", "key ")):
                topic.scripts[-1].lines.append(read_line(text, topic.fields))
        except (LookupError, ValueError) as error:
            raise ValueError(f"{path}, line {number}: {error!r}") from None
    return topic


def read_field(text: str) -> Field | None:
    found = _FIELD.fullmatch(text)
    return found and Field(found[1], found[2], _split(found[4], "|"), _split(found[3], ","))


def read_line(text: str, fields: dict[str, Field]) -> Line:
    parts = _LABELLED.split(text[2:].strip())
    stretches = [Stretch(parts[0])]
    for labels, words, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        own = tuple(_label(label, words, fields) for label in _split(labels, ","))
        stretches += [Stretch(words, own), Stretch(after)]
    return Line(_SPEAKERS[text[0]], tuple(stretch for stretch in stretches if stretch.words))


def _split(text: str | None, mark: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(mark)) if text else ()


def _label(text: str, words: str, fields: dict[str, Field]) -> Label:
    target, _, value = text.removeprefix("~").partition("=")
    name, repeats, row = target.partition("@")
    own = fields[name + repeats]
    value = next((choice for choice in own.choices if choice.lower() == value.lower()), value)
    role = Role.WITHDRAWN if text.startswith("~") else _role(own, value, words)
    return Label(own.name, int(row or 1) - 1, role, value)


def _role(own: Field, value: str, words: str) -> Role:
    if not value or value in own.choices:
        return Role.VALUE
    if value in _NAMED_ROLES:
        return _NAMED_ROLES[value]
    if own.kind == "boolean":
        return {"yes": Role.YES, "no": Role.NO}[value]
    figures = _figures(words)
    if own.kind == "percent" and figures and re.fullmatch(r"[\d.]+", value):
        share = min(figures[:2]) if sum(figures[:2]) == 100 else figures[0]
        if share != float(value) == 100 - share:
            return Role.OTHER_SHARE
    return Role.ZERO if value in ("0", "0.00") and 0 not in figures else Role.VALUE


def _figures(words: str) -> list[float]:
    tokens, figures, index = tokenize(words), [], 0
    while index < len(tokens):
        token = tokens[index]
        number = (int(token), index + 1) if token.isdigit() else cardinal(tokens, index)
        number = number or ((100, index + 1) if token == "hundred" else None)
        figures += [float(number[0])] if number else []
        index = number[1] if number else index + 1
    return figures
