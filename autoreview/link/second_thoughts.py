"""When a later attempt takes the place of an earlier one."""

from autoreview.kinds.audible import identity
from autoreview.kinds.base import Kind
from autoreview.link.evidence import FieldEvidence
from autoreview.link.parts import Attempt
from autoreview.link.passages import Passage
from autoreview.schema.calls import Turn
from autoreview.spoken.tokens import plain_words
from autoreview.spoken.words import SECOND_THOUGHTS

_SURE = 0.95
_MUCH_LATER = 40  # turns; further than the reader was taught to compare


def follows_second_thoughts(passage: Passage, turns: list[Turn]) -> bool:
    before = plain_words(turns[passage.turn].best[max(passage.start - 200, 0) : passage.start]).split()
    after = plain_words(turns[passage.turn].best[passage.end : passage.end + 40]).split()
    closing = after if len(after) == 1 else []  # "it's Dana, actually"
    return turns[passage.turn].speaker == "human" and (
        before[:1] == ["no"] or not SECOND_THOUGHTS.isdisjoint([*before[-7:], *closing])
    )


def supersedes(new: Attempt, old: Attempt, corrects: bool, evidence: FieldEvidence) -> bool:
    """A correction does, and so does another sure answer when the question is put again much later."""
    if corrects:
        return _replaces(new, old, evidence.kind)
    passages = new.claims[0].passage, old.claims[0].passage
    is_anew = all(one.is_asked and one.giving > _SURE for one in passages) and not evidence.keys
    is_other = new.best and not evidence.kind.resembles(identity(old.best), identity(new.best))
    return bool(is_anew and is_other and new.turns[0] - old.turns[-1] > _MUCH_LATER)


def _replaces(new: Attempt, old: Attempt, kind: Kind) -> bool:
    """After "sorry" or "no", other words that the reader marks for the field are a correction of it."""
    is_like = kind.register and kind.resembles(identity(old.best), identity(new.best))
    is_other = old.best and new.best and not identity(old.best).startswith(identity(new.best))
    is_near = new.turns[0] - old.turns[-1] <= (2 if kind.register else 0)
    return bool(is_other and (is_like or (is_near and new.claims[0].passage.giving > 0.5)))


def give_way(old: Attempt, new: Attempt) -> str:
    new.claims[0].belief += old.belief
    for claim in old.claims:
        claim.belief = 0.0
    return old.best
