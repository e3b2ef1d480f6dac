"""What becomes of each value when its call changes.

A model's decision rests on the whole call, so it goes with any change to what the model read. A person's
rests on the words that give the value, and stands until those change.
"""

import logging
from collections.abc import Sequence
from functools import cached_property

from autoreview.schema.calls import SIMULATED, FieldValue, Turn
from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.forms import Form
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.models import Action, Call, Item, Mode, Source, Status, StoredVerdict, Transcript
from reviewer.models.bulk import insert_rows, update_rows
from reviewer.services.decisions import Change, gold_status, is_same
from reviewer.services.intake.amending import UNJUDGED, Conflict, canonical, item_define, item_new
from reviewer.services.promise import approval

SCORED_TAGS = ("bot_version", "recognizer", SIMULATED)
UNSCORED = (Status.PENDING, Status.UNDEFINED)
COLUMNS = (
    *("form", "payer", "client", "priority", "due_at", "field_id", "row", "revised", "first_value"),
    *("live_value", "live_given", "expected", "added", "imported_gold", "suggestion", "proposal"),
    *("touched", *UNJUDGED),
)

logger = logging.getLogger(__name__)


class Succession:
    """A stored call as it was, and as it is to be. Make it before `row` changes."""

    def __init__(self, row: Call, old: EngineCall, new: EngineCall, form: Form) -> None:
        self.row, self.old, self.new, self.form = row, old, new, form
        self.items = list(Item.objects.filter(call=row).select_related("decided_by").order_by("pk"))
        self.was_scored = any(item.status not in UNSCORED or item.version for item in self.items)
        self.is_counted = self.was_scored and bool(row.audit or row.fairness)  # in audits or certificates
        self.is_moved = form.name != row.form_id
        self.is_retold = Transcript.encode(old.turns) != Transcript.encode(new.turns)
        self.is_redated = _local_time(old) != _local_time(new)
        # To fill in a blank contradicts nothing that the model read.
        known = [name for name in ("client", "payer") if old.tag(name)]
        self.reads_otherwise = (
            self.is_moved
            or self.is_retold
            or (self.is_redated and old.started_at is not None)
            or any(old.tag(name) != new.tag(name) for name in (*known, *SCORED_TAGS))
        )

    @property
    def needs_scoring(self) -> bool:
        is_filled = self.is_redated or any(self.old.tag(n) != self.new.tag(n) for n in ("client", "payer"))
        return self.reads_otherwise or is_filled or self.old.fields != self.new.fields

    def golds_check(self) -> None:
        for item in self.items:
            if self._has_new_gold(item) and item.source == Source.PERSON and not self._gold_agrees(item):
                raise Conflict(f"fields.{item.field}: a reviewer has settled it with another value")

    def values_carry_over(self) -> list[Change]:
        """Once `row` is saved: bring the items in line, and return the changes to their outcomes."""
        names = self.new.fields.keys() - {item.field for item in self.items}
        added = [
            item_new(self.row, name, field, self.form)
            for name, field in self.new.fields.items()
            if name in names
        ]
        for item in added:
            item.revised = item.touched = self.is_counted
        insert_rows(added)
        rule = approval.approval_rule()
        rekeyed = {
            self._row_of(item) for item in self.items if self._is_key(item) and self._is_revalued(item)
        }
        changes, stale, defined = [], [], []
        for item in self.items:
            is_rekeyed, was_undefined = self._row_of(item) in rekeyed, item.status == Status.UNDEFINED
            is_held = item.source == Source.MODEL and self._is_newly_held(rule)
            if is_stale := self.reads_otherwise or is_rekeyed or is_held or self._is_revalued(item):
                stale.append(item)
            is_void = is_stale and (not item.is_labelled or self._is_unsupported(item, is_rekeyed))
            if change := self._change_for(item, is_void):
                changes.append(change)
            if was_undefined and self.form.place(item.field):
                item_define(item, self.form)
                defined.append(item)
        # Postgres holds an approval to its live value, so the one must go before the other changes.
        Item.objects.filter(pk__in=[change.item.pk for change in changes]).update(status=Status.PENDING)
        update_rows(self.items, COLUMNS)
        update_rows(defined, ["status", "value", "source", "decided_at", "historical"])
        self._verdicts_replace(stale)
        return changes

    def _change_for(self, item: Item, is_void: bool) -> Change | None:
        """Also gives the item its new columns. `is_void`: what has been decided about it no longer holds."""
        sent, has_new_gold = self._sent(item), self._has_new_gold(item)
        has_new_value = sent.value != item.live_value
        if is_void or has_new_value:
            self._judgement_withdraw(item, sent.value)
        self._columns_set(item, sent)
        if item.status == Status.UNDEFINED:
            return None
        if has_new_gold and item.source != Source.PERSON and self.form.place(item.field):
            return Change(item, gold_status(item, sent.gold, self.form), sent.gold)
        if is_void:
            status = Status.NEEDS_REVIEW if item.escalated_at else Status.PENDING
            reopening = Change(item, status, action=Action.REVISE, escalated_at=item.escalated_at)
            return reopening if self.was_scored or self.is_moved else None
        has_new_metadata = self.old.metadata != self.new.metadata and not item.historical
        if not (item.is_settled and (has_new_value or has_new_metadata)):
            return None
        status = gold_status(item, item.value, self.form) if item.is_labelled else Status(item.status)
        credit = (Source(item.source), item.decided_by)
        return Change(item, status, item.value, Action.REVISE, item.reason, credit=credit)

    def _columns_set(self, item: Item, sent: FieldValue) -> None:
        vars(item).update(Item.copied(self.row))
        vars(item).update(Item.placing(item.field, self.form) if self.is_moved else {})
        item.live_value, item.expected = sent.value, sent.expected
        item.live_given = "value" in sent.model_fields_set
        item.added = item.added and item.field not in self.new.fields
        if sent.reviewed:
            item.imported_gold = sent.gold or ""

    def _sent(self, item: Item) -> FieldValue:
        """A field that is left out has lost its value. One that is named keeps its unmentioned parts."""
        if (sent := self.new.fields.get(item.field)) is None:
            return FieldValue()
        stored = {"expected": item.expected} | ({"value": item.live_value} if item.live_given else {})
        return FieldValue(**stored | sent.model_dump(exclude_unset=True))

    def _is_revalued(self, item: Item) -> bool:
        sent = self._sent(item)
        is_supplied = item.added and item.field in self.new.fields
        return (
            is_supplied or sent.value != item.live_value or not self._same(item, sent.expected, item.expected)
        )

    def _is_newly_held(self, rule: approval.Rule) -> bool:
        """The payer or client, filled in just now, is switched to review."""
        places = [(name, self.new.tag(name)) for name in ("client", "payer") if not self.old.tag(name)]
        return any(rule.modes.get(place, Mode.ON) != Mode.ON for place in places)

    def _judgement_withdraw(self, item: Item, new_value: str | None) -> None:
        """One that counts for audits is kept instead, so that a corrected value hides no error."""
        if self.is_counted or item.probation_id or item.revised:
            first = item.first_value if item.revised else item.live_value
            is_kept = self._same(item, first, new_value)
            item.first_value = (
                new_value if is_kept else first and (canonical(first, item.field, self.form) or first)
            )
            item.revised = item.touched = True
        else:
            for name, value in UNJUDGED.items():
                setattr(item, name, value)
            item.touched = item.is_labelled or (item.touched and item.source != Source.RULE)
        item.probability = item.suggestion = item.proposal = None

    def _is_unsupported(self, item: Item, is_rekeyed: bool) -> bool:
        """Whether the evidence for a gold value has changed."""
        if item.added and self._is_key(item):  # a person named that row, and keys are never reviewed
            return False
        sent = self._sent(item)
        if sent.reviewed and self._gold_agrees(item) and self.form.place(item.field):
            return False
        is_disputed = sent.expected not in (None, item.expected) and not self._same(
            item, sent.expected, item.value
        )
        if self.is_moved or is_rekeyed or is_disputed:
            return True
        if not (self.is_retold or self.is_redated):
            return False
        before, after = self._read_before.get(item.field), self._read_after.get(item.field)
        if _words(self.old.turns, before) != _words(self.new.turns, after):
            return True
        was, now = (verdict.proposal if verdict else None for verdict in (before, after))
        return was != now and not self._same(item, now, item.value)

    def _verdicts_replace(self, stale: Sequence[Item]) -> None:
        """They point into the old turns. Scoring renews those of open values, and not of settled ones."""
        StoredVerdict.objects.filter(item__in=stale).delete()
        decided = [item for item in stale if item.source == Source.PERSON]
        found = [(item, self._read_after.get(item.field)) for item in decided]
        insert_rows(
            [StoredVerdict(item=item, content=StoredVerdict.encode(one)) for item, one in found if one]
        )

    @cached_property
    def _read_before(self) -> dict[str, Verdict]:
        return self._read(self.old)

    @cached_property
    def _read_after(self) -> dict[str, Verdict]:
        return self._read(self.new)

    def _read(self, call: EngineCall) -> dict[str, Verdict]:
        """With the same values for both, and no model, so that only the calls make the difference."""
        given = {name: FieldValue(value=field.value) for name, field in self.new.fields.items()}
        fields = {item.field: FieldValue() for item in self.items} | given
        try:
            verdicts = engine.untrained_model(self.form).check(
                [call.model_copy(update={"fields": fields})], self.form
            )
        except Exception:
            logger.exception("Call %s could not be read, so any change to its words counts", self.row.pk)
            return {}
        return {verdict.field: verdict for verdict in verdicts}

    def _has_new_gold(self, item: Item) -> bool:
        sent = self._sent(item)
        is_known = item.imported_gold is not None and self._same(item, sent.gold, item.imported_gold or None)
        return sent.reviewed and not is_known

    def _gold_agrees(self, item: Item) -> bool:
        return self._same(item, self._sent(item).gold, item.value)

    def _same(self, item: Item, one: str | None, other: str | None) -> bool:
        return is_same(one, other, item.field, self.form)

    def _is_key(self, item: Item) -> bool:
        return bool((place := self.form.place(item.field)) and self.form.is_key(place.field))

    def _row_of(self, item: Item) -> tuple[str | None, int | None] | None:
        place = self.form.place(item.field)
        return place and (self.form.group_of(place.field), place.row)


def _local_time(call: EngineCall) -> str | None:
    return call.started_at.isoformat() if call.started_at else None


def _words(turns: Sequence[Turn], verdict: Verdict | None) -> list[tuple[str, list[str]]]:
    """The question and its answers. Where none was found, a person has had to read the whole call."""
    if verdict and verdict.attempts:
        answers = {index for attempt in verdict.attempts for index in attempt}
        turns = [turns[index] for index in sorted({*verdict.questions, *answers})]
    return [(turn.speaker, turn.best.casefold().split()) for turn in turns]
