"""What a speaker says against their own answer, in so many words. These hold whatever the reader believes."""

import re
from itertools import takewhile

from autoreview.kinds.audible import identity, read
from autoreview.link.evidence import Claim, FieldEvidence, ReadBack
from autoreview.link.passages import Passage
from autoreview.schema.calls import Turn
from autoreview.schema.reasons import Reason
from autoreview.spoken.characters import is_character
from autoreview.spoken.readings import Asking, Role
from autoreview.spoken.tokens import plain_words, tokenize
from autoreview.spoken.words import (
    AGREEMENTS,
    APOLOGY,
    CONDITION,
    HEDGE,
    NEGATIONS,
    NO,
    OWNING_UP,
    PARTLY,
    RESERVATIONS,
    YES,
)

_HEDGE, _PARTLY = re.compile(rf"\b(?:{HEDGE})(?: it's| it is| is)?$"), re.compile(rf"\b(?:{PARTLY})\b")
_PLANS_SHARE = re.compile(r"\b(?:cover(?:s|ed|age)?|(?:we|plan) pays?|paid at)(?: it| that)?(?: at)?$")
_OPPOSITE = {
    role: re.compile(rf"\b{word}(?: (?:for|wait|sorry|actually)\b|$)")
    for role, word in ((Role.YES, "no"), (Role.NO, "yes"))
}
_APOLOGY = re.compile(rf"\W*(?:[\w'’]+\W+){{0,2}}(?:{APOLOGY})\W+(\d+|[a-z]{{3,}})", re.IGNORECASE)
_CONDITION = re.compile(rf"\b(?:{CONDITION})\b[^.?!]*$", re.IGNORECASE)
_REACH = 6  # turns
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


def note_reservations(fields: list[FieldEvidence], turns: list[Turn]) -> None:
    """Doubt a hedged or partial value, and the last one before a correction that fits no field."""
    answered = [evidence for evidence in fields if evidence.turns]
    for evidence in answered:
        evidence.doubt = evidence.doubt or _reservation(evidence, turns)
    passages = [claim.passage for evidence in fields for claim in evidence.claims]
    sure = [passage for passage in passages if max(passage.giving, passage.withdrawn) > 0.5]
    explained = {passage.turn for passage in sure}
    for evidence in answered:
        last = [claim.passage for claim in evidence.claims if claim.is_attempt][-1]
        if not evidence.kind.closed and _is_amended(last, turns[last.turn].best, sure):
            evidence.doubt = evidence.doubt or Reason.SECOND_THOUGHTS
    ends = {evidence.turns[-1][-1] for evidence in answered if evidence.not_given < 0.5}
    for end in ends:
        following = takewhile(
            lambda index: index not in ends, range(end + 1, min(end + 1 + _REACH, len(turns)))
        )
        if any(index not in explained and _corrects(index, end, turns) for index in following):
            for evidence in (evidence for evidence in answered if evidence.turns[-1][-1] == end):
                evidence.doubt = evidence.doubt or Reason.SECOND_THOUGHTS


def _is_amended(passage: Passage, text: str, sure: list[Passage]) -> bool:
    """In "555 0171, sorry, 0177", the last figures are a correction unless they are another value."""
    found = _APOLOGY.match(text, passage.end)
    if not found or not any(map(is_character, tokenize(found[1]))):
        return False
    return not any(other.turn == passage.turn and other.start <= found.start(1) < other.end for other in sure)


def _reservation(evidence: FieldEvidence, turns: list[Turn]) -> Reason | None:
    claim = max((claim for claim in evidence.claims if claim.is_attempt), key=lambda c: c.belief)
    passage = claim.passage
    before = plain_words(turns[passage.turn].best[max(passage.start - 40, 0) : passage.start])
    if _HEDGE.search(before) and len(evidence.attempts) == 1:
        return Reason.HEDGED
    if claim.role in _OPPOSITE and _CONDITION.search(turns[passage.turn].best[: passage.start][-80:]):
        return Reason.HEDGED
    if _may_be_reversed(claim, before, evidence, turns):
        return Reason.REVERSIBLE
    after = [
        turn.best[:400] for turn in turns[passage.turn + 1 : passage.turn + 3] if turn.speaker == "human"
    ]
    rest = [turns[passage.turn].best[passage.end : passage.end + 60], *after]
    return Reason.FRAGMENT if evidence.kind.register == "code" and any(map(_adds_characters, rest)) else None


def _adds_characters(text: str) -> bool:
    """As "with a Z in front" does, where "I'll transfer you at the end" does not."""
    words = plain_words(text)
    return any(
        is_character(token) or token in ("zeros", "zeroes", "letter", "letters", "digit", "digits")
        for found in _PARTLY.finditer(words)
        for token in tokenize(
            " ".join([*words[: found.start()].split()[-3:], *words[found.end() :].split()[:4]])
        )
    )


def _may_be_reversed(claim: Claim, before: str, evidence: FieldEvidence, turns: list[Turn]) -> bool:
    """Both a yes and a no, a bare yes to a negative question, or the plan's share for the member's."""
    passage = claim.passage
    if claim.role not in _OPPOSITE:
        is_a_share = claim.role is Role.VALUE and Role.OTHER_SHARE in evidence.kind.roles
        is_the_plans = is_a_share and _PLANS_SHARE.search(before) is not None
        return is_the_plans and not re.search("plan|cover|insurer|payer", evidence.label.lower())
    said = plain_words(turns[passage.turn].best[passage.start : passage.start + 80])
    if _OPPOSITE[claim.role].search(said):
        return True
    asked = turns[passage.question].best[-400:].rpartition(". ")[2] if passage.question is not None else ""
    is_negative = not NEGATIONS.isdisjoint(plain_words(asked.partition(" or ")[0]).split())
    return is_negative and claim.role is Role.YES and set(said.split()) <= YES | AGREEMENTS | {"that's"}


def _corrects(index: int, answer: int, turns: list[Turn]) -> bool:
    words = plain_words(turns[index].best[:400]).split() if turns[index].speaker == "human" else []
    checks = (
        index == answer + 2 and turns[index - 1].best.endswith("?") and turns[index - 1].best.count(" ") < 2
    )
    return not OWNING_UP.isdisjoint(words) or (checks and words[:1] == ["no"] and len(words) > 1)
