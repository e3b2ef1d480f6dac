"""Stores what the readers yield. The command, the API and the upload page all come through here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from django.db import transaction
from django.template.defaultfilters import pluralize

from autoreview.formats.records import Entry, Notice, Problem, Record, Remark
from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.calls import FieldValue
from reviewer.models import Access, Call, ModelVersion, User
from reviewer.services.access import COMMAND, access_log
from reviewer.services.intake import importing, revisions
from reviewer.services.intake.amending import STORED_WITH
from reviewer.services.scoring.fair_reviews import UNFAIR_HISTORY

BATCH_CHARS = 16 << 20  # so that a batch of long calls takes no more memory than a usual one
PART_CHARS = 30  # what a turn or an alternative weighs without any text
UNSET_GOLD = "a null gold beside a live value counts as not reviewed."
SEND_TO_GOLD = "If a person found that the call never gave it, send null to /api/calls/{id}/gold."
# What a call may conflict with, by what an earlier entry of the same request did to it.
EARLIER = {
    importing.Result.CREATED: "the call comes earlier in this request with",
    importing.Result.UPDATED: "the call is stored, or comes earlier in this request, with",
    importing.Result.REVISED: "the call comes earlier in this request with",
}


@dataclass(frozen=True)
class Stored:
    entry: Entry
    outcome: importing.Outcome
    unset_golds: tuple[str, ...] = ()  # its fields whose null gold was taken to mean "not reviewed"

    @property
    def warnings(self) -> list[str]:
        unset = f"call {self.outcome.id}: {', '.join(self.unset_golds)}: {UNSET_GOLD} {SEND_TO_GOLD}"
        return [*self.outcome.warnings, *([unset] if self.unset_golds else [])]

    @property
    def fields(self) -> list[tuple[str, FieldValue]]:
        """For templates, where `fields.items` would find a field named "items"."""
        return list(self.entry.call.fields.items())

    @property
    def is_unfair_history(self) -> bool:
        """Whether it brought gold values that cannot certify, and that an import as a fair sample would."""
        sent, row = self.entry.call, self.outcome.call
        has_gold = any(given.reviewed for given in sent.fields.values())
        return bool(row and not row.fairness and has_gold and not (sent.simulated or self.entry.values_only))

    @property
    def problem(self) -> Problem | None:
        if not self.outcome.problem:
            return None
        return Problem(self.entry.source, self.entry.line, f"call {self.outcome.id}: {self.outcome.problem}")


def records_store(
    records: Iterable[Record], *, fair: bool = False, dry_run: bool = False, user: User | None = None
) -> Iterator[Stored | Remark]:
    """Store the calls batch by batch, each in its own transaction; remarks pass through."""
    batch: list[Entry] = []
    size = 0
    for record in records:
        if not isinstance(record, Entry):
            yield record
            continue
        batch.append(record)
        size += record.size + PART_CHARS * (record.call.parts + 3 * len(record.call.fields))
        if len(batch) == importing.BATCH_SIZE or size > BATCH_CHARS:
            yield from _store_batch(batch, fair, dry_run, user)
            batch, size = [], 0
    yield from _store_batch(batch, fair, dry_run, user)


def _store_batch(
    entries: Sequence[Entry], fair: bool, dry_run: bool, user: User | None
) -> Iterator[Stored | Notice]:
    with transaction.atomic():
        stored = entries_store(entries, fair=fair, user=user, via="" if user else COMMAND)
        transaction.set_rollback(dry_run)
    for one in stored:
        yield one
        if one.outcome.misfits:
            yield from (Notice(one.entry.source, one.entry.line, text) for text in one.outcome.warnings)


@transaction.atomic
def entries_store_all(entries: Sequence[Entry], *, via: str) -> list[Stored]:
    """All or nothing: if any has a problem, none is stored."""
    stored = entries_store(entries, via=via)
    transaction.set_rollback(any(one.problem for one in stored))
    return list(_name_repeats(stored))


def _name_repeats(stored: Iterable[Stored]) -> Iterator[Stored]:
    """A refused request is rolled back, so its conflicts must not speak of its own calls as stored."""
    wordings: dict[str, str] = {}
    for one in stored:
        outcome = one.outcome
        if outcome.result in EARLIER:
            wordings.setdefault(outcome.id, EARLIER[outcome.result])
        elif outcome.problem and outcome.id in wordings:
            outcome = replace(outcome, problem=outcome.problem.replace(STORED_WITH, wordings[outcome.id]))
        yield replace(one, outcome=outcome)


@transaction.atomic(savepoint=False)
def entries_store(
    entries: Sequence[Entry], *, via: str, fair: bool = False, user: User | None = None
) -> list[Stored]:
    """Store those that have no problem. The access log gets the calls that were created or added to."""
    unset = [() if fair else _unset_golds(entry) for entry in entries]
    entries = list(map(_without_golds, entries, unset))
    outcomes = []
    for values_only, run in groupby(entries, key=lambda entry: entry.values_only):
        alike = list(run)
        calls = [entry.call for entry in alike]
        if values_only:
            outcomes += importing.calls_amend([(call.id, call.fields) for call in calls], calls)
        else:
            outcomes += importing.calls_import(calls, fair=fair, packed=[entry.packed for entry in alike])
    if pks := {outcome.call.pk for outcome in outcomes if outcome.call and outcome.is_change}:
        access_log(Access.Kind.IMPORT, user=user, via=via, call_pks=pks, count=len(pks))
    return [Stored(*parts) for parts in zip(entries, outcomes, unset, strict=True)]


def _unset_golds(entry: Entry) -> tuple[str, ...]:
    """Serialisers write null for a member that was never set, so beside a live value it proves no review."""
    return tuple(
        name
        for name, given in entry.call.fields.items()
        if given.gold is None and {"value", "gold"} <= given.model_fields_set and name not in entry.not_given
    )


def _without_golds(entry: Entry, names: Sequence[str]) -> Entry:
    if not names:
        return entry
    fields = dict(entry.call.fields)
    for name in names:
        fields[name] = FieldValue(**fields[name].model_dump(exclude_unset=True, exclude={"gold"}))
    return replace(entry, call=entry.call.model_copy(update={"fields": fields}))


@dataclass
class Summary:
    """Counts for the end of an import."""

    results: Counter[str] = field(default_factory=Counter)
    undefined: Counter[str] = field(default_factory=Counter)
    unset_golds: int = 0
    unfair_history: bool = False
    problems: int = 0
    details_unused: bool = False

    def count(self, step: Stored | Remark) -> Remark | None:
        """Returns what the user should be told of this step."""
        remark = step.problem if isinstance(step, Stored) else step
        self.problems += isinstance(remark, Problem)
        if isinstance(step, Stored) and step.outcome.call and remark is None:
            self.results[step.outcome.result] += 1
            self.undefined.update(step.outcome.undefined)
            self.unset_golds += len(step.unset_golds)
            self.unfair_history |= step.is_unfair_history
            self.details_unused |= step.entry.values_only and _adds_details(
                step.entry.call, step.outcome.call
            )
        return remark

    def warnings(self) -> list[str]:
        lines = [
            f"No definition for {name}: kept in {count:,} call{pluralize(count)}, but not reviewed."
            for name, count in self.undefined.most_common(50)
        ]
        if count := self.unset_golds:
            lines.append(f"In {count:,} field{pluralize(count)}, {UNSET_GOLD} {SEND_TO_GOLD}")
        if self.unfair_history and not ModelVersion.objects.filter(certified=True).exists():
            lines.append(UNFAIR_HISTORY)
        if self.details_unused:
            lines.append(
                "A stored call takes only values, and a client, payer or time that it lacks. "
                "To change anything else, give its row a higher number in a column called revision."
            )
        return lines

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {result}" for result, count in self.results.items()) or "none stored"


def _adds_details(sent: EngineCall, stored: Call) -> bool:
    times = [
        (sent.started_at, stored.started_at),
        (sent.due_at, stored.due_at),
        (sent.priority, stored.priority),
    ]
    tags = [(value, stored.metadata.get(name)) for name, value in sent.metadata.items()]
    return not revisions.is_outdated(sent, stored) and any(new and new != old for new, old in times + tags)
