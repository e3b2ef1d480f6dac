"""Many replies to one question, right and wrong side by side. They teach what counts as its answer."""

from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from random import Random

from teaching.corpus import REPLIES, Field, Line, Script, Topic, read_field, read_line
from teaching.variation import OtherTalk, may_be_same


@dataclass
class Question:
    """The first of `fields` is asked for, and the others are its siblings."""

    fields: dict[str, Field] = field(default_factory=dict)
    wordings: list[Line] = field(default_factory=list)
    replies: list[list[Line]] = field(default_factory=list)


def read_questions() -> list[Question]:
    return [question for path in sorted(REPLIES.glob("*.txt")) for question in questions_in(path)]


def questions_in(path: Path) -> list[Question]:
    questions: list[Question] = []
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if own := read_field(text):
                questions += [Question()] * (own.name == "x")
                questions[-1].fields[own.name] = own
            elif text.strip():
                lines = [read_line(part, questions[-1].fields) for part in text.split(" // ")]
                if len(lines) == 1 and lines[0].speaker == "bot":
                    questions[-1].wordings += lines
                else:
                    questions[-1].replies.append(lines)
        except (LookupError, ValueError) as error:
            raise ValueError(f"{path}, line {number}: {error!r}") from None
    return questions


def interview(questions: list[Question], other_talk: OtherTalk, rng: Random) -> Topic:
    """One call of a few unrelated questions, each with one of its replies."""
    fields: dict[str, Field] = {}
    exchanges: list[list[Line]] = []
    chosen: list[Question] = []
    weights = [len(question.replies) for question in questions]
    for question in rng.choices(questions, weights, k=rng.choice([1, 3, 6, 9, 12])):
        known = [own for other in chosen for own in other.fields.values()]
        if any(may_be_same(new, old) for new in question.fields.values() for old in known):
            continue
        reply = rng.choice(question.replies)
        lines = reply if reply[0].speaker == "bot" else [rng.choice(question.wordings), *reply]
        answered = {label.field for line in lines for label in line.labels}
        names = {
            name: f"{name}{len(chosen)}"
            for name in question.fields
            if name == "x" or rng.random() < (0.6 if name in answered else 0.12)
        }
        fields |= {new: replace(question.fields[old], name=new) for old, new in names.items()}
        exchanges.append([_renamed(line, names) for line in lines])
        chosen.append(question)
    if rng.random() < 0.25:
        exchanges.insert(rng.randint(0, len(exchanges)), other_talk.draw(list(fields.values()), rng))
    return Topic("replies", fields, [Script(date.today(), (), [line for one in exchanges for line in one])])


def _renamed(line: Line, names: dict[str, str]) -> Line:
    """Without the labels of fields that have no new name."""
    stretches = (
        replace(one, labels=tuple(replace(a, field=names[a.field]) for a in one.labels if a.field in names))
        for one in line.stretches
    )
    return Line(line.speaker, tuple(stretches))
