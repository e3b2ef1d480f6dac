"""Whether the speaker agreed when the bot said the value back."""

from autoreview.kinds.audible import identity, read
from autoreview.link.evidence import FieldEvidence, ReadBack
from autoreview.schema.calls import Turn
from autoreview.spoken.readings import Asking
from autoreview.spoken.tokens import plain_words
from autoreview.spoken.words import AGREEMENTS, NEGATIONS, NO, RESERVATIONS, YES

_MOST_WORDS = 6  # of a read-back, beside those of the value; a longer turn goes on to something else


def read_back_after(
    answer: int, evidence: FieldEvidence, turns: list[Turn], asking: Asking
) -> ReadBack | None:
    following = turns[answer + 1 : answer + 3]
    if evidence.kind.closed or [turn.speaker for turn in following] != ["bot", "human"]:
        return None
    said, reply = following[0].best[:400], plain_words(following[1].best[:400]).split()[:4]
    if said.count(" ") > _MOST_WORDS + len(next(iter(evidence.support), "")):
        return None
    disagrees = not (NO | NEGATIONS | RESERVATIONS).isdisjoint(reply)
    if not disagrees and (YES | AGREEMENTS).isdisjoint(reply):
        return None
    heard = identity(read(said.partition(", is ")[0], asking).best or "")
    return ReadBack(answer + 1, heard, not disagrees) if heard in evidence.support else None
