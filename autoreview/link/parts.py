"""One attempt at a value, and the passages that are further parts of it."""

from collections.abc import Collection
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from autoreview.kinds.audible import identity
from autoreview.kinds.base import Kind
from autoreview.link.evidence import Claim, FieldEvidence
from autoreview.link.hearing import Excerpt, Heard, hear, joined
from autoreview.link.passages import Passage
from autoreview.schema.calls import Turn
from autoreview.spoken.readings import Asking
from autoreview.spoken.tokens import plain_words
from autoreview.spoken.words import CODE_LINKS

GIVING = 0.3  # makes a passage an attempt
PART = 0.05  # enough for an initial, which the reader seldom takes for a name on its own
_SHORT_PART = 7  # characters; a longer run beside a code may be another code


@dataclass(slots=True)
class Attempt:
    claims: list[Claim]
    excerpts: list[Excerpt]
    heard: list[Heard]
    asking: Asking

    @property
    def best(self) -> str:
        return self.heard[0].reading.best or ""

    @property
    def belief(self) -> float:
        return sum([claim.belief for claim in self.claims])

    @property
    def turns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(claim.passage.turn for claim in self.claims))


def add_part(
    attempts: list[Attempt], new: Attempt, turns: list[Turn], evidence: FieldEvidence, least: float
) -> None:
    """As an attempt of its own, or as the rest of the one before it."""
    link = _link(attempts[-1], new, turns, evidence, least) if attempts else None
    if link is None:
        attempts.append(new)
        return
    last = attempts[-1]
    in_one_turn = last.turns == new.turns and not evidence.kind.is_name
    last.claims += new.claims
    last.excerpts = joined(last.excerpts, new.excerpts, link, in_one_turn)
    last.heard = hear(last.excerpts, last.claims[0].passage.senses[0], last.asking)


def _link(
    last: Attempt, new: Attempt, turns: list[Turn], evidence: FieldEvidence, least: float
) -> str | None:
    """The words that join two parts of one value; None if the second is no further part."""
    before, after = last.claims[-1].passage, new.claims[0].passage
    is_initial = evidence.kind.is_name and len(new.best) == 1 and len(last.best.rpartition(" ")[2]) > 1
    if is_initial and before.giving > GIVING and (after.giving > GIVING or "initial" in new.asking.question):
        return ", last initial "
    is_overlapping = last.heard[0].reading.span[1] > new.heard[0].reading.span[0]
    if evidence.kind.register == "code" and last.turns == new.turns and is_overlapping:
        return ", "  # the same words are no second attempt
    # A speaker who goes straight on is more likely to finish a value than to say it again.
    goes_on = after.turn == before.turn + 1 and turns[before.turn].speaker == turns[after.turn].speaker
    weaker, stronger = sorted((before, after), key=lambda passage: passage.belief)
    goes_on = goes_on or is_beside(weaker, stronger, evidence.kind, turns)
    goes_on = goes_on and not evidence.kind.is_name
    least = min(PART, least) if goes_on else least
    if not evidence.kind.comes_in_parts or min(before.giving, after.giving) < least:
        return None
    if Indel.normalized_similarity(identity(last.best), identity(new.best)) > (0.7 if goes_on else 0.45):
        return None
    if evidence.kind.is_name:
        asks_for_more = "last name" in new.asking.question or "surname" in new.asking.question
        return ", last name " if asks_for_more and after.turn > before.turn and " " not in last.best else None
    if after.turn == before.turn:
        return ", " if _runs_into(before, after, turns) else None
    between = [turn.best for turn in turns[before.turn + 1 : after.turn]]
    is_prompted = any("?" in text or len(text.split()) > 3 for text in between)
    return None if is_prompted else ", "


def is_beside(passage: Passage, lead: Passage | None, kind: Kind, turns: list[Turn]) -> bool:
    """Whether it may be another part of a code, which the line or a "then" cut in two."""
    if not lead or kind.register != "code" or abs(passage.turn - lead.turn) > 1:
        return False
    if passage.turn == lead.turn:
        is_short = passage.end - passage.start <= _SHORT_PART
        signs = () if is_short else ("then", "followed")
        before, after = sorted((passage, lead), key=lambda one: one.start)
        return _runs_into(before, after, turns, signs)
    return turns[passage.turn].speaker == turns[lead.turn].speaker


def _runs_into(before: Passage, after: Passage, turns: list[Turn], signs: Collection[str] = ()) -> bool:
    """Whether only words that join a code's parts lie between them, with one of `signs` if any are given."""
    between = plain_words(turns[after.turn].best[before.end : after.start]).split()
    has_sign = not signs or any(word in signs for word in between)
    return CODE_LINKS.issuperset(between) and between != ["and"] and has_sign
