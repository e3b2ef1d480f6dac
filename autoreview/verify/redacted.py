"""A call with words blacked out settles nothing: any of them may have given or taken back any value."""

from autoreview.link.evidence import FieldEvidence
from autoreview.schema.calls import REDACTED, Call
from autoreview.schema.reasons import Reason


def withhold(fields: list[FieldEvidence], call: Call) -> None:
    """Holds back every field of a redacted call. What is left of a redacted answer is no suggestion."""
    if not call.redacted:
        return
    for evidence in fields:
        evidence.unread = Reason.REDACTED
        if any(REDACTED in call.turns[index].best for turns in evidence.shown for index in turns):
            evidence.attempts, evidence.turns, evidence.support, evidence.audible = [], [], {}, {}
            evidence.claims = []
