"""Turns a field's passages into claims, and the believed ones into attempts at saying the value."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from rapidfuzz.distance import Indel

from autoreview.budget import Budget
from autoreview.caches import make_room
from autoreview.kinds.audible import identity
from autoreview.kinds.base import Kind
from autoreview.link.evidence import NAN, Claim, FieldEvidence
from autoreview.link.hearing import MAX_ALTERNATIVES, Excerpt, Heard, excerpts_of, hear, joined
from autoreview.link.passages import Passage
from autoreview.link.rehearing import rehear
from autoreview.link.reservations import read_back_after
from autoreview.schema.calls import Turn
from autoreview.schema.hearings import Hearings
from autoreview.schema.reasons import Reason
from autoreview.spoken.name_parts import assemble, completed_name
from autoreview.spoken.readings import Asking
from autoreview.spoken.tokens import plain_words
from autoreview.spoken.words import CODE_LINKS, FRAME, SECOND_THOUGHTS
from autoreview.transcript.lexicon import cues
from autoreview.transcript.utterances import confidences

_GIVING, _BELIEVED = 0.3, 0.1  # either makes a passage an attempt
_PART = 0.05  # enough for an initial, which the reader seldom takes for a name on its own
_SURE = 0.95
_MUCH_LATER = 40  # turns; further than the reader was taught to compare
_SHORT_PART = 7  # characters; a longer run beside a code may be another code
_AGAIN_REACH = 4  # turns
_READING_WORK = 20  # of starting on a text, however short


@dataclass(slots=True)
class _Attempt:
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


def listen(
    evidence: FieldEvidence, passages: list[Passage], turns: list[Turn], hearings: Hearings, budget: Budget
) -> None:
    """Fill in what was heard. Raises `Exhausted` where the budget ends."""
    attempts, withdrawn = list[_Attempt](), list[str]()
    lead = max(passages, key=lambda passage: passage.belief, default=None)
    least = min(_GIVING, _GIVING * 2 * max([passage.giving for passage in passages], default=0))
    for passage in passages:
        is_withdrawn = passage.withdrawn > max(0.5, passage.giving, passage.belief)
        is_offered = passage.giving > _GIVING or passage.belief > _BELIEVED
        corrects = passage.giving > _PART and _follows_second_thoughts(passage, turns)
        is_part = corrects or passage.giving > (min(_PART, least) if evidence.kind.is_name else least)
        is_part = is_part or (
            passage.giving > min(_PART, least) and _is_beside(passage, lead, evidence.kind, turns)
        )
        may_count = not is_withdrawn and (is_offered or is_part or passage is lead)
        attempt = _heard(evidence, passage, turns, MAX_ALTERNATIVES if may_count else 1, budget)
        if is_withdrawn:
            withdrawn += filter(None, [attempt.best])
        elif may_count and attempts and _supersedes(attempt, attempts[-1], corrects, evidence):
            withdrawn.append(_give_way(attempts.pop(), attempt))
            attempts.append(attempt)
        elif may_count:
            _add(attempts, attempt, turns, evidence, least)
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
) -> _Attempt:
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
    return _Attempt(claims[:1], excerpts, by_sense[0], asking)


def _is_beside(passage: Passage, lead: Passage | None, kind: Kind, turns: list[Turn]) -> bool:
    """Whether it may be another part of a code, which the line or a "then" cut in two."""
    if not lead or kind.register != "code" or abs(passage.turn - lead.turn) > 1:
        return False
    if passage.turn == lead.turn:
        is_short = passage.end - passage.start <= _SHORT_PART
        signs = () if is_short else ("then", "followed")
        return _runs_into(*sorted((passage, lead), key=lambda one: one.start), turns, signs)
    return turns[passage.turn].speaker == turns[lead.turn].speaker


def _runs_into(before: Passage, after: Passage, turns: list[Turn], signs: Collection[str] = ()) -> bool:
    """Whether only words that join a code's parts lie between them, with one of `signs` if any are given."""
    between = plain_words(turns[after.turn].best[before.end : after.start]).split()
    has_sign = not signs or any(word in signs for word in between)
    return CODE_LINKS.issuperset(between) and between != ["and"] and has_sign


def _follows_second_thoughts(passage: Passage, turns: list[Turn]) -> bool:
    before = plain_words(turns[passage.turn].best[max(passage.start - 200, 0) : passage.start]).split()
    after = plain_words(turns[passage.turn].best[passage.end : passage.end + 40]).split()
    closing = after if len(after) == 1 else []  # "it's Dana, actually"
    return turns[passage.turn].speaker == "human" and (
        before[:1] == ["no"] or not SECOND_THOUGHTS.isdisjoint([*before[-7:], *closing])
    )


def _supersedes(new: _Attempt, old: _Attempt, corrects: bool, evidence: FieldEvidence) -> bool:
    """A correction does, and so does another sure answer when the question is put again much later."""
    if corrects:
        return _replaces(new, old, evidence.kind)
    passages = new.claims[0].passage, old.claims[0].passage
    is_anew = all(one.is_asked and one.giving > _SURE for one in passages) and not evidence.keys
    is_other = new.best and not evidence.kind.resembles(identity(old.best), identity(new.best))
    return bool(is_anew and is_other and new.turns[0] - old.turns[-1] > _MUCH_LATER)


def _replaces(new: _Attempt, old: _Attempt, kind: Kind) -> bool:
    """After "sorry" or "no", other words that the reader marks for the field are a correction of it."""
    is_like = kind.register and kind.resembles(identity(old.best), identity(new.best))
    is_other = old.best and new.best and not identity(old.best).startswith(identity(new.best))
    is_near = new.turns[0] - old.turns[-1] <= (2 if kind.register else 0)
    return bool(is_other and (is_like or (is_near and new.claims[0].passage.giving > 0.5)))


def _give_way(old: _Attempt, new: _Attempt) -> str:
    new.claims[0].belief += old.belief
    for claim in old.claims:
        claim.belief = 0.0
    return old.best


def _at_one_value(attempts: list[_Attempt], kind: Kind, in_row: bool) -> list[_Attempt]:
    """The most believed, and the other tries at it. Those at other values are only rivals.

    The values of a group's rows are alike without being misheard: claim numbers, or days of one month.
    """
    if len(attempts) < 2:
        return attempts
    lead = max(attempts, key=lambda attempt: attempt.belief)
    wanted = list(_values(lead.heard))[:3]

    def is_another_try(attempt: _Attempt) -> bool:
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


def _add(
    attempts: list[_Attempt], new: _Attempt, turns: list[Turn], evidence: FieldEvidence, least: float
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
    last: _Attempt, new: _Attempt, turns: list[Turn], evidence: FieldEvidence, least: float
) -> str | None:
    """The words that join two parts of one value; None if the second is no further part."""
    before, after = last.claims[-1].passage, new.claims[0].passage
    is_initial = evidence.kind.is_name and len(new.best) == 1 and len(last.best.rpartition(" ")[2]) > 1
    if (
        is_initial
        and before.giving > _GIVING
        and (after.giving > _GIVING or "initial" in new.asking.question)
    ):
        return ", last initial "
    is_overlapping = last.heard[0].reading.span[1] > new.heard[0].reading.span[0]
    if evidence.kind.register == "code" and last.turns == new.turns and is_overlapping:
        return ", "  # the same words are no second attempt
    # A speaker who goes straight on is more likely to finish a value than to say it again.
    goes_on = after.turn == before.turn + 1 and turns[before.turn].speaker == turns[after.turn].speaker
    goes_on = goes_on or _is_beside(*sorted((before, after), key=lambda p: p.belief), evidence.kind, turns)
    goes_on = goes_on and not evidence.kind.is_name
    least = min(_PART, least) if goes_on else least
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


def _complete_names(attempts: list[_Attempt], withdrawn: list[str]) -> None:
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
    evidence: FieldEvidence, attempts: list[_Attempt], withdrawn: list[str], turns: list[Turn]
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
