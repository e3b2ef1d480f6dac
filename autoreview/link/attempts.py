"""Turns a field's passages into claims, and the believed ones into attempts at saying the value."""

from dataclasses import replace

from autoreview.budget import Budget
from autoreview.caches import make_room
from autoreview.kinds.audible import identity
from autoreview.kinds.base import Kind
from autoreview.link.evidence import NAN, Claim, FieldEvidence
from autoreview.link.hearing import MAX_ALTERNATIVES, Heard, excerpts_of, hear
from autoreview.link.parts import GIVING, PART, Attempt, add_part, is_beside
from autoreview.link.passages import Passage
from autoreview.link.rehearing import rehear
from autoreview.link.reservations import read_back_after
from autoreview.link.second_thoughts import follows_second_thoughts, give_way, supersedes
from autoreview.schema.calls import Turn
from autoreview.schema.hearings import Hearings
from autoreview.schema.reasons import Reason
from autoreview.spoken.name_parts import assemble, completed_name
from autoreview.spoken.readings import Asking
from autoreview.spoken.words import FRAME
from autoreview.transcript.lexicon import cues
from autoreview.transcript.utterances import confidences

_BELIEVED = 0.1  # makes a passage an attempt, however faintly it is marked
_AGAIN_REACH = 4  # turns
_READING_WORK = 20  # of starting on a text, however short


def listen(
    evidence: FieldEvidence, passages: list[Passage], turns: list[Turn], hearings: Hearings, budget: Budget
) -> None:
    """Fill in what was heard. Raises `Exhausted` where the budget ends."""
    attempts, withdrawn = list[Attempt](), list[str]()
    lead = max(passages, key=lambda passage: passage.belief, default=None)
    least = min(GIVING, GIVING * 2 * max([passage.giving for passage in passages], default=0))
    for passage in passages:
        is_withdrawn = passage.withdrawn > max(0.5, passage.giving, passage.belief)
        is_offered = passage.giving > GIVING or passage.belief > _BELIEVED
        corrects = passage.giving > PART and follows_second_thoughts(passage, turns)
        is_part = corrects or passage.giving > (min(PART, least) if evidence.kind.is_name else least)
        is_part = is_part or (
            passage.giving > min(PART, least) and is_beside(passage, lead, evidence.kind, turns)
        )
        may_count = not is_withdrawn and (is_offered or is_part or passage is lead)
        attempt = _heard(evidence, passage, turns, MAX_ALTERNATIVES if may_count else 1, budget)
        if is_withdrawn:
            withdrawn += filter(None, [attempt.best])
        elif may_count and attempts and supersedes(attempt, attempts[-1], corrects, evidence):
            withdrawn.append(give_way(attempts.pop(), attempt))
            attempts.append(attempt)
        elif may_count:
            add_part(attempts, attempt, turns, evidence, least)
        if is_offered or is_withdrawn:
            evidence.shown = tuple(dict.fromkeys([*evidence.shown, (passage.turn,)]))
            if passage.question is not None and passage.question not in evidence.questions:
                evidence.questions += (passage.question,)
    attempts = [one for one in attempts if _values(one.heard)]
    # A bot that reads back what it heard is no second witness. Its words count where they are all there is.
    spoken = [one for one in attempts if turns[one.turns[0]].speaker != "bot" or one.belief > 0.5]
    attempts = _at_one_value(spoken or attempts, evidence.kind, len(evidence.keys) > 1)
    if evidence.kind.is_name:
        _complete_names(attempts, withdrawn)
    _conclude(evidence, attempts, withdrawn, turns)
    if attempts:
        evidence.read_back = read_back_after(attempts[-1].turns[-1], evidence, turns, attempts[-1].asking)
    for attempt in attempts if hearings.turns else ():
        parts = [claim.passage for claim in attempt.claims]
        if found := rehear(parts, attempt.asking, turns, hearings, budget):
            evidence.reheard.append(found)


def _heard(
    evidence: FieldEvidence, passage: Passage, turns: list[Turn], most: int, budget: Budget
) -> Attempt:
    """Adds a claim for each sense of the passage, and gives the likeliest as an attempt."""
    turn = turns[passage.turn]
    texts = [one.text + (one.lexical or "") for one in turn.heard[:most]]
    budget.spend(sum(map(len, texts)) + _READING_WORK * len(texts))
    make_room(texts)
    question = "" if passage.question is None else turns[passage.question].best[-400:].lower()
    asking = Asking(evidence.definition, evidence.locale, evidence.label.lower(), question, evidence.day)
    excerpts = excerpts_of(passage, turn, evidence.kind, most)
    by_sense = [hear(excerpts, sense, asking) for sense in passage.senses]
    claims = [
        Claim(passage, passage.belief * sense.share, sense.role, _values(heard))
        for sense, heard in zip(passage.senses, by_sense, strict=True)
    ]
    evidence.claims += claims
    if evidence.kind.verbatim:
        evidence.written |= dict.fromkeys(list(claims[0].values)[:1], excerpts[0].words)
    return Attempt(claims[:1], excerpts, by_sense[0], asking)


def _at_one_value(attempts: list[Attempt], kind: Kind, in_row: bool) -> list[Attempt]:
    """The most believed, and the other tries at it. Those at other values are only rivals.

    The values of a group's rows are alike without being misheard: claim numbers, or days of one month.
    """
    if len(attempts) < 2:
        return attempts
    lead = max(attempts, key=lambda attempt: attempt.belief)
    wanted = list(_values(lead.heard))[:3]

    def is_another_try(attempt: Attempt) -> bool:
        heard = list(_values(attempt.heard))[:3]
        if not set(wanted).isdisjoint(heard):
            return True
        passage = attempt.claims[0].passage
        is_near, is_sure = 0 < abs(passage.turn - lead.turns[0]) <= _AGAIN_REACH, passage.giving > 0.5
        if any(kind.resembles(one, other) for one in wanted for other in heard):
            return kind.is_name or (is_near and not in_row) or (is_sure and (is_near or not in_row))
        # A line can garble a spelling past knowing, so a reply to being asked again counts whatever it holds.
        return kind.is_garbled_easily and is_near and is_sure and not in_row

    return list(filter(is_another_try, attempts))


def _values(heard: list[Heard]) -> dict[str, str]:
    shares: dict[str, float] = {}
    for one in heard:
        for value, share in one.reading.values.items():
            shares[value] = shares.get(value, 0.0) + share * one.weight
    return {identity(value): value for value in sorted(shares, key=lambda value: -shares[value])}


def _complete_names(attempts: list[Attempt], withdrawn: list[str]) -> None:
    """Letters given alone spell a name that was spoken elsewhere, and a first name alone is no rival."""
    readings = [heard.reading for attempt in attempts for heard in attempt.heard]
    spoken = [reading for reading in readings if reading.said]
    lead = max(spoken, key=lambda reading: min(len((reading.best or "").split()), 2), default=None)
    for reading in readings:
        if lead and reading.spelled and not reading.said and not reading.doubt:
            initials = () if len(reading.spelled[-1]) == 1 else [p for p in lead.spelled if len(p) == 1]
            reading.values = {" ".join(assemble(lead.said, (*reading.spelled, *initials))): 1.0}
    fuller = [name for name in (*withdrawn, *(attempt.best for attempt in attempts)) if " " in name]
    for heard in (heard for attempt in attempts for heard in attempt.heard) if fuller else ():
        if (name := heard.reading.best) and " " not in name:
            heard.reading = replace(heard.reading, values={completed_name(name, fuller[-1]): 1.0})


def _conclude(
    evidence: FieldEvidence, attempts: list[Attempt], withdrawn: list[str], turns: list[Turn]
) -> None:
    evidence.attempts = [attempt.heard for attempt in attempts]
    evidence.turns = [attempt.turns for attempt in attempts]
    support, audible = evidence.support, dict[str, str]()
    for index, attempt in enumerate(attempts):
        for claim in attempt.claims:
            claim.values, claim.is_attempt = _values(attempt.heard), True
        for heard in attempt.heard:
            for value, share in heard.reading.values.items():
                audible.setdefault(key := identity(value), value)
                support.setdefault(key, [0.0] * len(attempts))[index] += share * heard.weight
        evidence.taken_back.update(map(identity, attempt.heard[0].reading.ruled_out))
    evidence.audible = {key: audible[key] for key in sorted(support, key=lambda key: -sum(support[key]))}
    # What the speaker settles on stands, even if it was once denied.
    believed = {identity(a.best) for a in attempts if a.belief > _BELIEVED}
    evidence.taken_back |= set(map(identity, withdrawn)) - believed
    if attempts:
        last = turns[evidence.turns[-1][-1]]
        evidence.confidences, evidence.words = _confidences(last), cues(last.best.split(), confidences(last))
        doubts = [attempt.heard[0].reading.doubt for attempt in attempts]
        evidence.doubt = doubts[-1] if all(doubts) else None
        if (
            evidence.kind.register == "code"
            and withdrawn
            and len(attempts[-1].best) <= len(withdrawn[-1]) / 2
        ):
            evidence.doubt = Reason.FRAGMENT
        if Reason.TOO_LONG in doubts:
            evidence.unread = evidence.unread or Reason.TOO_LONG


def _confidences(turn: Turn) -> tuple[float, float, float]:
    if not turn.alternatives:
        return NAN, NAN, NAN
    best = turn.alternatives[0]
    words = [
        word.confidence
        for word in best.words or ()
        if word.confidence is not None and word.word.strip(" .,?").lower() not in FRAME
    ]
    overall = NAN if best.confidence is None else best.confidence
    return (overall, min(words), sum(words) / len(words)) if words else (overall, NAN, NAN)
