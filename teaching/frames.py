"""Strings frames into calls. A frame is a few turns with slots, which any field of its kinds can fill."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from random import Random

from autoreview.extras.cold_start.grammar import expand
from autoreview.link.queries import KINDS
from autoreview.spoken.readings import Role
from teaching.corpus import FRAMES, Field, Line, Script, Topic, read_line
from teaching.variation import OtherTalk, may_be_same, noun_of, spoken_value

_ASK = (
    "((And |Okay, |Thanks. |Next, |Great. |||||)(what is|what's|can I get|could I have|do you have|"
    "can you tell me|would you read me|may I ask for) (the|the|the|the|her|his|your) LABEL"
    "(, please| on file| for this one|||||)?|I (also |just |)need the LABEL.|And the LABEL?|LABEL?)"
)
_ASK_WHETHER = "((Can you tell me|Do you know|Could you check) (whether|if) LABEL?|LABEL(, yes or no|)?)"
_INVENTED_KINDS = ("code", "name", "date", "money", "percent", "phone", "email")
_GAP = "..."


@dataclass
class Frame:
    kinds: tuple[str, ...]
    labels: tuple[str, ...]  # of the one field that it is about, if it is
    lines: list[str] = field(default_factory=list)


def read_frames() -> list[Frame]:
    frames: list[Frame] = []
    for path in sorted(FRAMES.glob("*.txt")):
        for text in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
            if text.startswith("frame "):
                named, _, labels = text.removeprefix("frame ").partition(" about ")
                kinds = set(KINDS) - {"boolean", "choice"} if "any" in named else set(named.split())
                frames.append(Frame(tuple(sorted(kinds)), tuple(filter(None, labels.split(" | ")))))
            else:
                frames[-1].lines.append(text)
    return frames


class Composer:
    def __init__(self, frames: list[Frame], topics: list[Topic], other_talk: OtherTalk) -> None:
        self._frames, self._other_talk = frames, other_talk
        self._weights = [len(" ".join(frame.lines)) ** -0.7 for frame in frames]  # short ones teach for less
        self._fields: dict[str, list[Field]] = defaultdict(list)
        self._values: dict[str, list[str]] = defaultdict(list)
        for topic in topics:
            for own in topic.fields.values():
                self._fields[own.kind].append(own)
            lines = (line for script in topic.scripts for line in script.lines)
            for stretch in (stretch for line in lines for stretch in line.stretches):
                for label in stretch.labels[:1]:
                    if label.role is Role.VALUE and not label.value and len(stretch.words) > 1:
                        self._values[topic.fields[label.field].kind].append(stretch.words)

    def topic(self, rng: Random) -> Topic:
        """One call, with a form of its own."""
        fields: dict[str, Field] = {}
        parts: list[list[list[Line]]] = []
        for frame in rng.choices(self._frames, self._weights, k=rng.choice([1, 2, 4, 6, 8, 10])):
            own, sibling = self._fields_for(frame, len(parts), rng)
            if not any(
                may_be_same(new, old)
                for new in (own, sibling)[: 1 + ("{y}" in "".join(frame.lines))]
                for old in fields.values()
            ):
                fields[own.name] = own
                if "[y" in "".join(frame.lines):
                    fields[sibling.name] = sibling
                parts.append(self._filled(frame, own, sibling, fields, rng))
        lines, talkative = [], rng.choice([0, 0, 0, 0.3])
        for index, part in (pair for frame in parts for pair in enumerate(frame)):
            if index and rng.random() < 0.5:
                lines += self._other_talk.draw(list(fields.values()), rng)
            while rng.random() < talkative:
                lines += self._other_talk.draw(list(fields.values()), rng)
            lines += part
        if rng.random() < 0.2:
            lines += self._other_talk.draw(list(fields.values()), rng)
        return Topic("frames", fields, [Script(date.today(), (), lines)])

    def value(self, kind: str, rng: Random) -> str:
        """As it is spoken."""
        is_invented = kind in _INVENTED_KINDS and rng.random() < 0.3
        return spoken_value(kind, rng) if is_invented else rng.choice(self._values[kind])

    def _fields_for(self, frame: Frame, number: int, rng: Random) -> tuple[Field, Field]:
        kind = rng.choices(frame.kinds, [len(self._fields[kind]) ** 0.7 + 1 for kind in frame.kinds])[0]
        own = Field("", kind, frame.labels) if frame.labels else rng.choice(self._fields[kind])
        others = (other for other in rng.choices(self._fields[kind], k=20) if not may_be_same(own, other))
        sibling = next(others, Field("", kind, ("Emergency contact" if kind == "name" else "Backup entry",)))
        return replace(own, name=f"x{number}"), replace(sibling, name=f"y{number}")

    def _filled(
        self, frame: Frame, own: Field, sibling: Field, fields: dict[str, Field], rng: Random
    ) -> list[list[Line]]:
        """The frame's stretches, between which other talk may come."""
        slots = {"x": noun_of(own, rng), "y": noun_of(sibling, rng), "ask": question_for(own, rng)}
        for slot in "abc" if own.kind != "boolean" else ():
            slots[slot] = self.value(own.kind, rng)
        parts: list[list[Line]] = [[]]
        for text in frame.lines:
            if text == _GAP:
                parts.append([])
                continue
            line = read_line(
                re.sub(r"\{(\w+)\}", lambda slot: slots[slot[1]], text), {"x": own, "y": sibling}
            )
            kept = [
                replace(s, labels=tuple(a for a in s.labels if a.field in fields)) for s in line.stretches
            ]
            parts[-1].append(Line(line.speaker, tuple(kept)))
        return parts


def question_for(own: Field, rng: Random) -> str:
    written = rng.choice(own.descriptions)
    if written.endswith("?"):
        return written
    if own.kind != "boolean":
        question = expand(_ASK, rng).replace("LABEL", noun_of(own, rng))
    elif (stated := re.fullmatch(r"(.+?) (is|are|was) (.+)", noun_of(own, rng))) and rng.random() < 0.7:
        question = f"{stated[2]} {stated[1]} {stated[3]}?"
    else:
        question = expand(_ASK_WHETHER, rng).replace("LABEL", noun_of(own, rng))
    return question[0].upper() + question[1:]
