"""Calls and their labels as the arrays that the networks learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from random import Random

import numpy as np

from autoreview.extras.cold_start.grammar import expand
from autoreview.link.pieces import Ints, Pieces
from autoreview.link.queries import Query
from autoreview.link.reader import Floats
from autoreview.link.rows import in_spoken_order
from autoreview.spoken.readings import Role
from teaching.corpus import Field, Line, Script, Topic, read_topics
from teaching.drills import drill, introduction
from teaching.frames import Composer, question_for, read_frames
from teaching.replies import interview, read_questions
from teaching.row_drills import row_drill
from teaching.variation import (
    OtherTalk,
    exchanges_of,
    transcribed_otherwise,
    with_cuts,
    with_other_values,
    with_second_tries,
)

# The pieces of each sort of lesson in a batch, on average.
_DRILL_PIECES, _ROW_DRILL_PIECES, _FRAME_PIECES, _REPLY_PIECES, _WRITTEN_PIECES = 90, 70, 130, 230, 460
_MOST_QUERIES = 24
_THING = (
    "(their|the|a|an earlier|the caller's|the patient's|the office's) (letter|card|name|initials|date|"
    "address|statement|account|form|portal|code|receipt|department|phone number|total|record)"
)
_REMARK = (
    f"((Some|Most|A few) (offices|companies|staff|payers|) (use|add|ask for|quote|go by) {_THING}"
    f"(| and {_THING}).|(Often|Usually|Sometimes) (printed on|found beside|given with|copied from) {_THING}.|"
    f"(Check|Compare) it against {_THING}.|Leave (it |)(blank|empty) if (unknown|not given|they refuse).|"
    "(Write|Enter|Type) it (exactly as said|without spaces|in full|as spelled).|"
    "(Needed|Used) (for billing|for our records|by the front desk|if we call back).|"
    "(Ask a supervisor|Escalate|Listen again) if (unsure|it is unclear).)"
)


@dataclass(frozen=True)
class Lesson:
    call: Pieces
    queries: list[Query]
    roles: Ints  # by query and piece
    choices: Ints  # likewise: the index of the choice that a piece gives, or -1
    in_row: Floats  # likewise: 1 where a piece gives any field of its row, 0 where only of another, or -1


def lesson_of(
    lines: Sequence[Line], keys: tuple[str, ...], asked: Sequence[tuple[Field, int, str]]
) -> Lesson:
    """`asked` are fields, each with a row and the description to use."""
    call = Pieces.of([(line.speaker, line.text) for line in lines])
    place = {(own.name, row): index for index, (own, row, _) in enumerate(asked)}
    roles = np.zeros((len(asked), len(call)), np.int64)
    choices = np.full_like(roles, -1)
    by_row = np.zeros((len(keys) or 1, len(call)), bool)
    for turn, line in enumerate(lines):
        start = 0
        for stretch in line.stretches:
            end = start + len(stretch.words)
            for label in stretch.labels:
                covered = (call.turn == turn) & (call.edges[:, 0] < end) & (call.edges[:, 1] > start)
                if label.field.endswith("@") and label.role is not Role.WITHDRAWN:
                    by_row[label.row] |= covered
                if (index := place.get((label.field, label.row))) is not None:
                    roles[index, covered] = label.role
                    if label.value in asked[index][0].choices and label.role is Role.VALUE:
                        choices[index, covered] = asked[index][0].choices.index(label.value)
            start = end
    queries = [
        Query(description, own.kind, own.choices, keys if own.name.endswith("@") else (), row)
        for own, row, description in asked
    ]
    in_row = [np.where(by_row.any(0) & (len(q.keys) > 1), by_row[q.row], -1) for q in queries]
    return Lesson(call, in_spoken_order(queries, call), roles, choices, np.array(in_row, np.float32))


def rows_of(topic: Topic, script: Script) -> list[tuple[Field, int]]:
    return [
        (own, row)
        for own in topic.fields.values()
        for row in range(len(script.keys) if own.name.endswith("@") else 1)
    ]


def as_written(topic: Topic) -> list[Lesson]:
    return [
        lesson_of(
            script.lines, script.keys, [(f, row, f.descriptions[0]) for f, row in rows_of(topic, script)]
        )
        for script in topic.scripts
    ]


def batches(rng: Random) -> Iterator[list[Lesson]]:
    """Without end. Written calls come in pairs that share a form, since descriptions are encoded too."""
    topics, questions = read_topics(), read_questions()
    other_talk = OtherTalk(topics)
    composer = Composer(read_frames(), topics, other_talk)
    sizes = [len(topic.fields) for topic in topics]
    with_rows = [topic for topic in topics if any(len(script.keys) > 1 for script in topic.scripts)]

    def lessons(topic: Topic, scripts: list[Script] | None = None) -> list[Lesson]:
        described = _described(topic, rng)
        asking = (script for script in scripts or topic.scripts if rows_of(topic, script))
        return [_varied(topic, script, described, other_talk, rng) for script in asking]

    written = (lessons(*pair) for _ in count() for pair in _shuffled_pairs(topics, rng))
    sorts = [
        _rationed(
            (lessons(drill(rng.choices(topics, sizes)[0], composer, rng)) for _ in count()), _DRILL_PIECES
        ),
        _rationed(
            (lessons(row_drill(rng.choice(with_rows), composer, rng)) for _ in count()), _ROW_DRILL_PIECES
        ),
        _rationed((lessons(composer.topic(rng)) for _ in count()), _FRAME_PIECES),
        _rationed((lessons(interview(questions, other_talk, rng)) for _ in count()), _REPLY_PIECES),
        _rationed(written, _WRITTEN_PIECES),
    ]
    return filter(None, (list(chain(*parts)) for parts in zip(*sorts, strict=True)))


def _rationed(source: Iterator[list[Lesson]], pieces: int) -> Iterator[list[Lesson]]:
    """What one batch takes too many of, the next takes less of."""
    owed = 0
    while True:
        taken: list[Lesson] = []
        owed += pieces
        while owed > 0:
            lessons = next(source)
            owed -= sum(len(lesson.call) for lesson in lessons)
            taken += lessons
        yield taken


def _shuffled_pairs(topics: list[Topic], rng: Random) -> list[tuple[Topic, list[Script]]]:
    pairs = []
    for topic in topics:
        scripts = rng.sample(topic.scripts, len(topic.scripts))
        pairs += [(topic, scripts[start : start + 2]) for start in range(0, len(scripts), 2)]
    rng.shuffle(pairs)
    return pairs


def _described(topic: Topic, rng: Random) -> dict[str, str]:
    """Real forms give a label, and often help, the bot's question or a remark for reviewers after it."""
    described = {}
    for name, own in topic.fields.items():
        first, *others = rng.sample(own.descriptions, len(own.descriptions))
        hint = f". {others[0]}" if others and rng.random() < 0.25 else ""
        if not hint and rng.random() < 0.12:
            hint = f". {question_for(own, rng)}"
        if rng.random() < 0.15:
            hint = f"{hint.rstrip('.')}. {expand(_REMARK, rng)}"
        described[name] = (first.rstrip(".") if hint else first) + hint
    return described


def _varied(
    topic: Topic, script: Script, described: dict[str, str], other_talk: OtherTalk, rng: Random
) -> Lesson:
    script = with_other_values(script, topic.fields, rng)
    asked = rows_of(topic, script)
    asked = rng.sample(asked, min(len(asked), _MOST_QUERIES))
    lines, fields = list[Line](), list(topic.fields.values())
    is_written = len(topic.scripts) > 1
    dropping, chatting = rng.choice([0, 0, 0.15]) * is_written, rng.choice([0, 0, 0, 0.1, 0.3]) * is_written
    exchanges = exchanges_of(script.lines)
    for exchange, following in zip(exchanges, [*exchanges[1:], None], strict=True):
        stands_alone = following is None or following[0].text.count(" ") > 7
        if not (lines and stands_alone and rng.random() < dropping and _can_go(exchange, script)):
            lines += exchange
        if stands_alone and exchange[-1].speaker == "human" and rng.random() < chatting:
            lines += other_talk.draw(fields, rng)
    if lines[0].speaker == "human" and rng.random() < 0.15:
        lines.insert(1, introduction(rng))
    lines = with_second_tries(lines, topic.fields, rng.choice([0, 0, 0.1, 0.6 if len(asked) < 9 else 0]), rng)
    lines = transcribed_otherwise(with_cuts(lines, topic.fields, rng), rng)
    return lesson_of(lines, script.keys, [(own, row, described[own.name]) for own, row in asked])


def _can_go(exchange: list[Line], script: Script) -> bool:
    """Without it, its fields are never given; but what it corrects or sets the scene for must not change."""
    own = {label.field for line in exchange for label in line.labels}
    others = {label.field for line in script.lines if line not in exchange for label in line.labels}
    return bool(own) and not script.keys and own.isdisjoint(others)
