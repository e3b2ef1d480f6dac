"""Everything that a call says about one field, read without any model, gold value or reference."""

import dataclasses
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from rapidfuzz.distance import Indel

from autoreview.budget import Budget
from autoreview.caches import make_room
from autoreview.forms.slots import slots_of
from autoreview.kinds import kind_of
from autoreview.kinds.audible import identity, read, to_audible
from autoreview.kinds.base import Kind
from autoreview.link import dialogue
from autoreview.link.answers import Answer, AnswerFinder, Attempt
from autoreview.link.selection import MAX_ALTERNATIVES, READING_WORK, closest, read_tagged, within_budget
from autoreview.schema.calls import Alternative, Call, Turn
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.schema.reasons import Reason
from autoreview.spoken import derived
from autoreview.spoken.name_parts import assemble
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.sounds import bare
from autoreview.spoken.tokens import PAUSE, tokenize
from autoreview.spoken.words import FRAME
from autoreview.transcript.lexicon import Cue, cues
from autoreview.transcript.utterances import confidences

MAX_ATTEMPTS = 6


Wording = tuple[str, float, int]  # an alternative's text, weight and rank


@dataclass(slots=True)
class Heard:
    """One distinct alternative of an attempt."""

    reading: Reading
    weight: float  # the weights of an attempt sum to 1
    rank: int
    text: str


@dataclass(slots=True)
class FieldEvidence:
    call: str
    name: str  # of the value: `claims.0.paid`
    field: str  # in its form: `claims.paid`
    field_id: str  # what history and certificates know it by
    definition: FieldDefinition
    locale: Locale
    payer: str
    client: str
    day: date | None
    live: str | None
    live_audible: str  # empty for a null value
    position: int = 0  # among the fields of its call
    expected: str | None = None  # this and the next three are as in `FieldSlot`
    row: int | None = None
    keys: tuple[str | None, ...] = ()
    broken_rules: tuple[str, ...] = ()
    questions: tuple[int, ...] = ()
    turns: list[tuple[int, ...]] = dataclasses.field(default_factory=list)  # of each attempt in `attempts`
    shown: tuple[tuple[int, ...], ...] = ()  # of every attempt, with those that gave nothing or were replaced
    attempts: list[list[Heard]] = dataclasses.field(default_factory=list)
    support: dict[str, list[float]] = dataclasses.field(
        default_factory=dict
    )  # identity to its share of each attempt
    audible: dict[str, str] = dataclasses.field(
        default_factory=dict
    )  # identity to audible value, best supported first
    taken_back: set[str] = dataclasses.field(default_factory=set)  # identities, like the next two
    elsewhere: set[str] = dataclasses.field(default_factory=set)
    confirmed: set[str] = dataclasses.field(default_factory=set)
    doubt: Reason | None = None
    confidences: tuple[float, float, float] = (
        float("nan"),
    ) * 3  # of the answer, its weakest word, its mean word
    words: list[Cue] = dataclasses.field(
        default_factory=list
    )  # of the last answer, for the word-error lexicon
    source: str | None = None  # the name field that this value is built from
    unread: Reason | None = None  # why some of the evidence was not read; then nothing can approve it

    @property
    def kind(self) -> Kind:
        return kind_of(self.definition)


def gather(call: Call, finder: AnswerFinder) -> list[FieldEvidence]:
    """Evidence for each defined field of the call; a call without fields gets one for each trigger."""
    form = finder.form
    slots = {slot.name: slot for slot in slots_of(call, form) if slot.given or not call.fields}
    names = list(slots) if call.fields else [name for name in finder.asked(call) if name in slots]
    payer, client, day = call.tag("payer"), call.tag("client"), derived.call_day(call.started_at, form.locale)
    answers = finder.find(call, list(dict.fromkeys(slots[name].field for name in names)))
    budget, tagging = Budget(), Budget()
    gathered = [
        FieldEvidence(
            call.id,
            slot.name,
            slot.field,
            slot.field_id,
            slot.definition,
            form.locale,
            payer,
            client,
            day,
            slot.live,
            to_audible(slot.live, slot.definition, form.locale) if slot.live else "",
            position,
            slot.expected,
            slot.row,
            slot.keys,
            slot.broken_rules,
        )
        for position, slot in enumerate(slots[name] for name in names)
    ]
    # A search through the whole call approves nothing, so it gets what the other fields leave.
    for evidence in sorted(gathered, key=lambda evidence: answers[evidence.field].untied):
        siblings = len(finder.wanted[evidence.field].siblings)
        answer = within_budget(answers[evidence.field], call.turns, budget, READING_WORK + siblings)
        evidence.unread = Reason.UNREAD if answer.unread else None
        _listen(evidence, answer, call.turns, finder, budget, tagging)
        if evidence.kind.alphanumeric and (words := _name_and_date(answer, call.turns, evidence)):
            evidence.source = derived.source_field(form, [name for name in names if slots[name].row is None])
            is_plain = evidence.source and derived.is_plain(words, evidence.live or "")
            evidence.doubt = None if is_plain else Reason.ODDLY_DERIVED
    return gathered


def _listen(
    evidence: FieldEvidence,
    answer: Answer,
    turns: list[Turn],
    finder: AnswerFinder,
    budget: Budget,
    tagging: Budget,
) -> None:
    def asking(question: str) -> Asking:
        return Asking(
            evidence.definition, evidence.locale, finder.wanted[evidence.field], question, evidence.day
        )

    attempts = answer.attempts
    if answer.untied:
        found = Answer(attempts=closest(attempts, turns, asking(""), evidence.live_audible, tagging))
        attempts = within_budget(found, turns, budget, READING_WORK).attempts
    evidence.questions = tuple(answer.questions)
    for attempt in attempts:
        heard = _hear(attempt, turns, asking(attempt.question))
        if heard and heard[0].reading.doubt == Reason.TOO_LONG:  # its end may overrule the other attempts
            evidence.unread = evidence.unread or Reason.TOO_LONG
        if not attempt.unnamed or _is_like_the_answer(heard, evidence):
            evidence.shown += (tuple(attempt.turns),)
            _add(evidence, attempt, heard, turns)
    if (
        evidence.elsewhere and not evidence.attempts
    ):  # a reviewer may still find that it was meant for this field
        for attempt in attempts:
            anyones = replace(
                asking(""), wanted=replace(finder.wanted[evidence.field], facets=frozenset(), siblings=())
            )
            _add(evidence, attempt, _hear(attempt, turns, anyones), turns)
        evidence.doubt = Reason.ELSEWHERE
    del evidence.attempts[:-MAX_ATTEMPTS], evidence.turns[:-MAX_ATTEMPTS]
    if evidence.kind.is_name:
        _join_spellings(evidence.attempts)
    _tally(evidence)
    for index in answer.confirmed:
        evidence.confirmed.update(map(identity, read(turns[index].best, asking("")).values))
    for index in answer.denied:
        evidence.taken_back.add(identity(read(turns[index].best, asking("")).best or ""))
    if evidence.attempts:
        last = turns[evidence.turns[-1][-1]]
        evidence.confidences, evidence.words = _confidences(last), cues(last.best.split(), confidences(last))
        doubts = [heard[0].reading.doubt for heard in evidence.attempts]
        evidence.doubt = (
            Reason.UNTIED if answer.untied else evidence.doubt or (doubts[-1] if all(doubts) else None)
        )
        # What the speaker settles on in the end stands, even if it was once denied or given for a sibling
        # too.
        final = identity(evidence.attempts[-1][0].reading.best or "")
        if final not in map(identity, evidence.attempts[-1][0].reading.taken_back) or _repeats(
            evidence, final
        ):
            evidence.taken_back.discard(final)
        evidence.elsewhere -= {
            identity(value) for heard in evidence.attempts for value in heard[0].reading.values
        }


def _is_like_the_answer(heard: list[Heard], evidence: FieldEvidence) -> bool:
    earlier = evidence.attempts[-1][0].reading.best if evidence.attempts else None
    later = heard[0].reading.best
    return bool(earlier and later and Indel.normalized_similarity(earlier, later) >= 0.6)


def _repeats(evidence: FieldEvidence, value: str) -> bool:
    return evidence.support.get(value, [0.0])[-1] > 0.5


def _add(evidence: FieldEvidence, attempt: Attempt, heard: list[Heard], turns: list[Turn]) -> None:
    gives_value = any(entry.reading.values for entry in heard)
    if attempt.denies or (attempt.replaces and gives_value):
        earlier = [entry.reading.best or "" for entries in evidence.attempts for entry in entries[:1]]
        evidence.taken_back.update(map(identity, earlier))
        evidence.attempts, evidence.turns, evidence.doubt = [], [], None
        if gives_value and earlier and evidence.kind.register:
            _note_fragment(evidence, earlier[-1], heard[0].reading)
    if heard:
        lead = heard[0].reading
        evidence.taken_back.update(map(identity, lead.taken_back))
        evidence.elsewhere.update(map(identity, lead.elsewhere))
        if lead.taken_back and evidence.kind.register:
            _note_fragment(evidence, lead.taken_back[0], lead)
    if gives_value:
        evidence.attempts.append(heard)
        evidence.turns.append(tuple(attempt.turns))


def _note_fragment(evidence: FieldEvidence, earlier: str, later: Reading) -> None:
    """After "…7 3 1 6, sorry, 1 8" the whole value is a guess, and the fragment is not it."""
    fragment = later.best or ""
    if fragment and len(fragment) <= len(earlier) / 2:
        evidence.doubt = Reason.FRAGMENT
        if not evidence.kind.is_name:
            whole = earlier[: -len(fragment)] + fragment
            later.values, later.sounds = {whole: 0.7, fragment: 0.3}, ((bare(whole), 1.0),)


def _hear(attempt: Attempt, turns: list[Turn], asking: Asking) -> list[Heard]:
    """Read each distinct alternative once. Those that differ only in punctuation pool their weight."""
    ignore_pauses = kind_of(asking.definition).register
    distinct: dict[tuple[str, ...], Heard] = {}
    alternatives = _alternatives(attempt, turns, asking)
    make_room([text for text, _, _ in alternatives])
    for text, weight, rank in alternatives:
        tokens = tokenize(text)
        key = tuple([token for token in tokens if token != PAUSE]) if ignore_pauses else tokens
        if key in distinct:
            distinct[key].weight += weight
        else:
            reading = read(text, asking, tokens)
            if attempt.tagged:
                reading = read_tagged(text, asking, reading) or reading
            distinct[key] = Heard(reading, weight, rank, text)
    total = sum(weight for _, weight, _ in alternatives)
    for heard in distinct.values():
        heard.weight /= total
    return list(distinct.values())


def _alternatives(attempt: Attempt, turns: list[Turn], asking: Asking) -> list[Wording]:
    """An answer split over turns is joined rank by rank; a shorter list starts over from its best."""
    indexes = attempt.turns
    if len(indexes) > 1:
        indexes = [i for i in indexes if not _is_chatter(turns[i].best, asking)] or indexes[-1:]
    joined = _weighted(turns[indexes[0]].heard)
    for previous, index in pairwise(indexes):
        more = _weighted(turns[index].heard)
        between = " ".join(turn.best for turn in turns[previous + 1 : index] if turn.speaker == "bot").lower()
        link = ", last initial " if "initial" in between else ", last name " if "name" in between else ", "
        joined = [
            (joined[n % len(joined)][0] + link + more[n % len(more)][0], _by_rank(n), rank)
            for n, (_, _, rank) in enumerate(more if len(more) > len(joined) else joined)
        ]
    return joined


def _is_chatter(text: str, asking: Asking) -> bool:
    if not dialogue.is_hold(text):
        return False
    reading = read(text, asking)
    is_no_name = kind_of(asking.definition).is_name and " is " not in text
    return reading.doubt != Reason.TOO_LONG and (not reading.values or is_no_name)


def _weighted(alternatives: list[Alternative]) -> list[Wording]:
    best = alternatives[0].confidence
    weighted = []
    for rank, alternative in enumerate(alternatives[:MAX_ALTERNATIVES]):
        weight = _by_rank(rank)
        if best and alternative.confidence:
            weight *= min(alternative.confidence / best, 1.0) ** 2
        if alternative.lexical:  # the words as spoken, before the vendor's formatting could spoil them
            weighted += [(alternative.lexical, weight * 0.8, rank), (alternative.text, weight * 0.2, rank)]
        else:
            weighted.append((alternative.text, weight, rank))
    return weighted


def _by_rank(rank: int) -> float:
    return float((rank + 1) ** -0.8)


def _join_spellings(attempts: list[list[Heard]]) -> None:
    """Letters given on their own spell the name that was spoken in another attempt."""
    readings = [heard.reading for attempt in attempts for heard in attempt]
    spoken = [reading for reading in readings if reading.said]
    lead = max(spoken, key=lambda reading: min(len((reading.best or "").split()), 2), default=None)
    for reading in readings:
        if lead and reading.spelled and not reading.said and not reading.doubt:
            initials = tuple(piece for piece in lead.spelled if len(piece) == 1)
            has_initial = len(reading.spelled[-1]) == 1
            reading.values = {
                " ".join(assemble(lead.said, reading.spelled + (() if has_initial else initials))): 1.0
            }


def _tally(evidence: FieldEvidence) -> None:
    support, audible = evidence.support, {}
    for index, attempt in enumerate(evidence.attempts):
        for heard in attempt:
            for value, share in heard.reading.values.items():
                key = identity(value)
                if key not in support:
                    support[key], audible[key] = [0.0] * len(evidence.attempts), value
                support[key][index] += share * heard.weight
    evidence.audible = {key: audible[key] for key in sorted(support, key=lambda key: -sum(support[key]))}


def _confidences(turn: Turn) -> tuple[float, float, float]:
    nan = float("nan")
    if not turn.alternatives:
        return nan, nan, nan
    best = turn.alternatives[0]
    words = [
        word.confidence
        for word in best.words or ()
        if word.confidence is not None and word.word.strip(" .,?").lower() not in FRAME
    ]
    overall = nan if best.confidence is None else best.confidence
    return (overall, min(words), sum(words) / len(words)) if words else (overall, nan, nan)


def _name_and_date(answer: Answer, turns: list[Turn], evidence: FieldEvidence) -> str | None:
    """The words in which the speaker says that the value is their name and the date, if they do."""
    if answer.untied or any(sum(map(str.isdigit, value)) > 2 for value in list(evidence.audible)[:1]):
        return None
    spoken = [turns[index] for attempt in answer.attempts for index in attempt.turns]
    texts = (option.text for turn in reversed(spoken) for option in turn.heard[:3])
    return next(filter(derived.says_name_and_date, texts), None)
