"""Reads a call once, and gathers the evidence for each of its fields."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, starmap

from autoreview.budget import Budget, Exhausted
from autoreview.forms.slots import FieldSlot, slots_of
from autoreview.kinds.audible import identity, to_audible
from autoreview.link.attempts import listen
from autoreview.link.evidence import FieldEvidence
from autoreview.link.passages import passages_of, weigh_hints, with_continuations
from autoreview.link.pieces import Pieces
from autoreview.link.queries import Query, description_of
from autoreview.link.reader import Pointing, Request, point
from autoreview.link.reservations import note_reservations
from autoreview.link.rows import in_spoken_order
from autoreview.link.triggers import first_questions, triggers_of
from autoreview.schema.calls import Call, Turn
from autoreview.schema.forms import Form
from autoreview.schema.hearings import Hearings
from autoreview.schema.reasons import Reason
from autoreview.spoken import derived
from autoreview.spoken.readings import Role
from autoreview.spoken.tokens import with_noughts

MAX_CHARS = 300_000  # of a call's best alternatives
_SURELY_GIVEN = 0.8
_GROUP_CALLS, _GROUP_SIZE = 16, 120_000  # of the calls that go through the reader together


@dataclass(frozen=True, slots=True)
class _Prepared:
    call: Call
    form: Form
    hearings: Hearings
    turns: list[Turn]  # those that are read
    asked: dict[str, int]  # the turn in which the bot first asks for each field
    fields: list[FieldEvidence]  # still blank
    request: Request

    @property
    def size(self) -> int:
        """Roughly the memory that it and the reader's replies take, in units of one field at one piece."""
        chars = sum([len(one.text) for turn in self.call.turns for one in turn.alternatives or ()])
        return len(self.request.call) * (len(self.fields) + 4) + chars // 20


def gather(call: Call, form: Form, hearings: Hearings | None = None) -> list[FieldEvidence]:
    """Evidence for each defined field of the call, and for any other that the call gives.

    A call without fields also gets one for each trigger that the bot says.
    """
    return next(gather_each([(call, form, hearings)]))[1]


def gather_each(
    calls: Iterable[tuple[Call, Form, Hearings | None]],
) -> Iterator[tuple[Call, list[FieldEvidence]]]:
    """As `gather`, and a tenth faster on short calls."""
    for group in _groups(starmap(_prepare, calls)):
        for prepared, pointings in zip(group, point([one.request for one in group]), strict=True):
            yield prepared.call, _gathered(prepared, pointings)


def _groups(calls: Iterable[_Prepared]) -> Iterator[list[_Prepared]]:
    """Only the last call of a group can be large."""
    group, size = [], 0
    for prepared in calls:
        group.append(prepared)
        size += prepared.size
        if size > _GROUP_SIZE or len(group) == _GROUP_CALLS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _prepare(call: Call, form: Form, hearings: Hearings | None) -> _Prepared:
    asked = first_questions(call, form)
    slots = slots_of(call, form)
    fields = [_blank(call, form, slot) for slot in slots]
    queries = [_query(slot, call, form, asked.get(slot.field)) for slot in slots]
    sizes = accumulate(len(turn.best) for turn in call.turns)
    turns = [turn for turn, size in zip(call.turns, sizes, strict=True) if size <= MAX_CHARS]
    pieces = Pieces.of([(turn.speaker, with_noughts(turn.best)) for turn in turns] or [("other", "")])
    questions = _questions(turns, {slot.field for slot in slots if slot.given}, form)
    request = Request(pieces, in_spoken_order(queries, pieces), questions)
    return _Prepared(call, form, hearings or Hearings(), turns, asked, fields, request)


def _gathered(prepared: _Prepared, pointings: Iterable[Pointing | None]) -> list[FieldEvidence]:
    call, form, turns, asked = prepared.call, prepared.form, prepared.turns, prepared.asked
    gathered, budget = list[FieldEvidence](), Budget()
    for evidence, query, pointing in zip(prepared.fields, prepared.request.queries, pointings, strict=True):
        if not query.expected and (pointing is None or pointing.not_given > 1 - _SURELY_GIVEN):
            continue
        _fill(evidence, pointing, turns, form, prepared.hearings, budget)
        if len(turns) < len(call.turns):
            evidence.unread = Reason.UNREAD
        if not evidence.questions and evidence.field in asked:
            evidence.questions = (asked[evidence.field],)
            evidence.shown = evidence.shown or _reply_to(asked[evidence.field], call.turns)
        if query.expected or evidence.attempts:
            evidence.position = len(gathered)
            gathered.append(evidence)
    _compare(gathered)
    note_reservations(gathered, turns)
    is_heard = any(evidence.reheard for evidence in gathered)
    for evidence in gathered:
        evidence.call_is_heard = is_heard
        if evidence.kind.alphanumeric and (words := _name_and_date(evidence, call.turns)):
            evidence.source = derived.source_field(
                form, [other.name for other in gathered if other.row is None]
            )
            is_plain = evidence.source and derived.is_plain(words, evidence.live or "")
            evidence.doubt = None if is_plain else Reason.ODDLY_DERIVED
    return gathered


def _questions(turns: list[Turn], fields: set[str], form: Form) -> list[int]:
    """The bot's turns that hold a trigger of these fields, and a reply that comes after a hold."""
    found, is_waiting = [], False
    for index, turn in enumerate(turns):
        if turn.speaker == "bot" and turn.best.count(" ") > 1:
            is_waiting = not fields.isdisjoint(triggers_of(form).fields_in(turn.best))
            found += [index] * is_waiting
        elif is_waiting and turn.speaker == "human" and turns[index - 1].speaker == "other":
            found.append(index)
    return found


def _query(slot: FieldSlot, call: Call, form: Form, asked_at: int | None) -> Query:
    definition, keys = slot.definition, tuple(key or "" for key in slot.keys)
    asking = "" if asked_at is None else call.turns[asked_at].best
    description = description_of(slot.label, definition, triggers_of(form).own_question(asking, slot.field))
    expected = slot.given or (not call.fields and asked_at is not None)
    return Query(description, definition.kind, definition.choices, keys, slot.row or 0, expected)


def _blank(call: Call, form: Form, slot: FieldSlot) -> FieldEvidence:
    return FieldEvidence(
        call.id,
        slot.name,
        slot.field,
        slot.field_id,
        slot.definition,
        form.locale,
        call.tag("payer"),
        call.tag("client"),
        derived.call_day(call.started_at, form.locale),
        slot.live,
        to_audible(slot.live, slot.definition, form.locale) if slot.live else "",
        slot.label,
        expected=slot.expected,
        row=slot.row,
        keys=slot.keys,
        broken_rules=slot.broken_rules,
        left_out=not slot.given,
        is_ruled=any(slot.field in rule.fields for rule in form.parsed_rules),
    )


def _fill(
    evidence: FieldEvidence,
    pointing: Pointing | None,
    turns: list[Turn],
    form: Form,
    hearings: Hearings,
    budget: Budget,
) -> None:
    if pointing is None or not pointing.whole:
        evidence.unread = Reason.UNREAD
    if pointing is None:
        return
    evidence.not_given = pointing.not_given
    evidence.said_absent = float(pointing.roles[:, Role.ABSENT].max())
    passages = passages_of(pointing, evidence.kind)
    if evidence.kind.register == "code":
        passages = with_continuations(passages, turns)
    weigh_hints(passages, turns, partial(triggers_of(form).holds, field=evidence.field))
    try:
        listen(evidence, passages, turns, hearings, budget)
    except Exhausted:
        evidence.unread = Reason.UNREAD


def _reply_to(question: int, turns: list[Turn]) -> tuple[tuple[int, ...], ...]:
    is_answered = question + 1 < len(turns) and turns[question + 1].speaker == "human"
    return ((question + 1,),) if is_answered else ()


def _compare(fields: list[FieldEvidence]) -> None:
    """Note what other fields of the same kind lay claim to."""
    by_kind = defaultdict(list)
    for evidence in fields:
        by_kind[evidence.definition.kind].append(evidence)
    for alike in by_kind.values():
        beliefs: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
        offers: dict[tuple[str, int, int], float] = defaultdict(float)
        for evidence in alike:
            for passage in {id(claim.passage): claim.passage for claim in evidence.claims}.values():
                for start, _ in passage.fringe:
                    beliefs[passage.turn, start][evidence.name] = passage.belief
                    offers[evidence.field, passage.turn, start] += passage.giving
        for evidence in alike:
            others = [other for other in alike[:100] if other is not evidence]
            kin = (other for other in others if other.row == evidence.row)
            evidence.kin_given = max((1 - other.not_given for other in kin), default=0)
            evidence.siblings = {identity(other.live_audible) for other in others} - {""}
            for claim in evidence.claims:
                rivals = beliefs[claim.passage.turn, claim.passage.start].items()
                claim.contested = max((belief for name, belief in rivals if name != evidence.name), default=0)
                claim.offered = max(
                    claim.passage.giving, offers[evidence.field, claim.passage.turn, claim.passage.start]
                )


def _name_and_date(evidence: FieldEvidence, turns: list[Turn]) -> str | None:
    """The words in which the speaker says that the value is their name and the date, if they do."""
    if any(sum(map(str.isdigit, value)) > 2 for value in list(evidence.audible)[:1]):
        return None
    passages = (claim.passage for claim in evidence.claims if claim.belief > 0.05 or claim.passage.is_asked)
    believed = dict.fromkeys(passage.turn for passage in passages)
    texts = (option.text for index in reversed(believed) for option in turns[index].heard[:3])
    return next(filter(derived.says_name_and_date, texts), None)
