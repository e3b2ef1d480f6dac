"""Short calls whose live value is in the talk, but may not be the answer."""

from collections.abc import Iterator
from pathlib import Path

from autoreview.formats import read_calls
from autoreview.model import Model
from autoreview.schema.calls import Call

KNOWN = Path(__file__).parents[1] / "tests" / "fixtures" / "not-the-answer.jsonl"
UNSEEN = Path(__file__).with_name("data") / "answers.txt"
_SPEAKERS = {"B": "bot", "H": "human"}


def report_answers(model: Model) -> None:
    known = [call for call in read_calls(KNOWN) if isinstance(call, Call)]
    print("\n### Answers that are not the answer\n")
    print("| Cases | Values | Approved | Not vetoed |\n|---|--:|--:|--:|")
    for title, calls in (
        ("Wrong, known", known),
        ("Wrong, unseen", list(_unseen("wrong", known[0]))),
        ("Right, unseen", list(_unseen("right", known[0]))),
    ):
        scores = [score for score in model.scores(calls) if not score.evidence.left_out]
        approved = sum(verdict.decision == "approve" for verdict in model.verdicts(scores))
        print(f"| {title} | {len(scores)} | {approved} | {sum(score.veto is None for score in scores)} |")


def _unseen(sort: str, like: Call) -> Iterator[Call]:
    """They take their payer and their day from `like`."""
    for number, line in enumerate(UNSEEN.read_text(encoding="utf-8").splitlines()):
        own_sort, field, value, talk = line.split(" | ", 3)
        turns = [{"speaker": _SPEAKERS[turn[0]], "text": turn[3:]} for turn in talk.split(" // ")]
        if own_sort == sort:
            given = {"id": f"{sort}-{number}", "turns": turns, "fields": {field: value}}
            yield Call.model_validate(like.model_dump(include={"started_at", "metadata"}) | given)
