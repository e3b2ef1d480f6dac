"""A sheet is one call's whole form, as the review screen is sent it.

It holds no score, and nothing of why a value waits: an audited value must look like a flagged one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from autoreview.schema.calls import Turn
from autoreview.schema.forms import FieldDefinition, Form
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.display.candidates import Candidate, Choices, candidates, led_by
from reviewer.display.conversation import Excerpt, ShownTurn, excerpt, transcript
from reviewer.display.sources import rebuilt_value, sources_of
from reviewer.models import Decision, Item, Status, User
from reviewer.services.decisions import is_same
from reviewer.services.derivation import Name
from reviewer.services.review.objections import rule_in_words
from reviewer.services.review.reviewing import one_line
from reviewer.services.review.undoing import Trails, standing


@dataclass(frozen=True)
class ValueState:
    """What a decision changes."""

    version: int
    status: str  # "pending", "open", "escalated", "settled", or in a second review "aside"
    value: str | None  # the settled one
    is_changed: bool  # settled, and not as the bot wrote it
    remark: str  # who settled it, or what brought it here
    is_skipped: bool


@dataclass(frozen=True)
class ShownValue:
    item: int
    field_id: str
    label: str
    row: str  # its row's name, if it is in a group
    kind: str
    help: str
    is_critical: bool
    live: str | None
    rebuilt: str | None
    expected: str | None
    is_unexpected: bool
    built_from: Sequence[int]
    candidates: Sequence[Candidate]
    excerpt: Excerpt
    state: ValueState


@dataclass(frozen=True)
class Row:
    name: str
    items: Sequence[int | None]  # by column; None where the call has no such value


@dataclass(frozen=True)
class Section:
    """Values that stand alone, or else a group's rows."""

    items: Sequence[int] = ()
    group: str = ""
    label: str = ""
    key_label: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Row] = ()


@dataclass(frozen=True)
class ShownRule:
    text: str
    items: Sequence[int]


@dataclass(frozen=True)
class Sheet:
    """What the values' display is made from. `items` are the call's that `form` defines, keys too."""

    form: Form
    items: Sequence[Item]
    verdicts: Mapping[int, Verdict]  # by item
    trails: Trails
    names: Sequence[Name]
    turns: Sequence[Turn]
    user: User
    choices: Mapping[int, Choices]  # by disputed item

    def shown(self) -> dict[str, object]:
        """Values come in the form's order, and a group's row by row."""
        turns, sections = transcript(self.turns, self.verdicts.values()), self._sections()
        by_pk = {item.pk: item for item in self.items}
        placed = [
            (pk, row.name)
            for each in sections
            for row in each.rows or [Row("", each.items)]
            for pk in row.items
        ]
        return {
            "stamp": stamp_of(self.items),
            "sections": sections,
            "values": [self._value(by_pk[pk], row, turns) for pk, row in placed if pk],
            "broken": rules_broken(self.items, self.form),
            "turns": list(turns.values()),
            "is_cut": len(turns) < len(self.turns),
            "is_second": False,
        }

    def _sections(self) -> list[Section]:
        by_name = {item.field: item for item in self.items}
        rows, sections = self.form.rows(by_name), []
        for group, fields in groupby(self.form.fields, self.form.group_of):
            if group in rows:
                sections.append(self._group(group, rows.pop(group), by_name))
            elif not group and (pks := [by_name[field].pk for field in fields if field in by_name]):
                sections.append(Section(pks))
        return sections

    def _group(self, group: str, numbers: Sequence[int], by_name: Mapping[str, Item]) -> Section:
        form, key = self.form, self.form.key_of(group)
        fields = [field for field in form.fields if form.group_of(field) == group and field != key]

        def row(number: int) -> Row:
            named = by_name.get(form.value_name(key, number)) if key else None
            items = [by_name.get(form.value_name(field, number)) for field in fields]
            name = one_line(named.value or named.live_value) if named else ""
            return Row(name or f"Row {number + 1}", [item.pk if item else None for item in items])

        label, key_label = group.replace("_", " ").capitalize(), form.label(key) if key else ""
        return Section((), group, label, key_label, [*map(form.label, fields)], [*map(row, numbers)])

    def _value(self, item: Item, row: str, turns: Mapping[int, ShownTurn]) -> ShownValue:
        form, place = self.form, self.form.place(item.field)
        assert place
        definition, verdict = form.fields[place.field], self.verdicts.get(item.pk)
        trail = self.trails.get(item.pk, [])
        sources = sources_of(item, verdict, trail, self.names)
        rebuilt = rebuilt_value(item, verdict, trail, sources)
        led = led_by(verdict, rebuilt, place.field, form) if verdict and rebuilt else verdict
        return ShownValue(
            item=item.pk,
            field_id=item.field_id,
            label=form.label(place.field),
            row=row,
            kind=definition.kind,
            help=_help(definition),
            is_critical=definition.critical,
            live=item.live_value and one_line(item.live_value),
            rebuilt=rebuilt,
            expected=item.expected and one_line(item.expected),
            is_unexpected=bool(item.expected)
            and not is_same(item.expected, item.live_value, item.field, form),
            built_from=[name.item.pk for name in sources],
            candidates=candidates(item.live_value, led, place.field, form, self.choices.get(item.pk, ())),
            excerpt=excerpt(self.turns, turns, verdict),
            state=self._state(item),
        )

    def _state(self, item: Item) -> ValueState:
        return state_of(item, standing(item, self.trails), self.user)


def state_of(item: Item, step: Decision | None, user: User) -> ValueState:
    """`step` is the one that gave the item this state."""
    waiting = "escalated" if item.escalated_at else "pending" if item.status == Status.PENDING else "open"
    return ValueState(
        item.version,
        "settled" if item.is_settled else waiting,
        item.value and one_line(item.value),
        item.is_settled and item.status != Status.APPROVED and item.value != item.live_value,
        _remark(item, step),
        user.pk in item.skipped_by,
    )


def stamp_of(items: Iterable[Item]) -> int:
    """Grows by one with each decision on a call, and with each value added or scored."""
    return sum(1 + item.version + (item.status != Status.PENDING) for item in items)


def rules_broken(items: Sequence[Item], form: Form) -> list[ShownRule]:
    """By the values as they stand: the settled ones, and the bot's where none is settled."""
    pks = {item.field: item.pk for item in items}
    values = {item.field: item.value if item.is_settled else item.live_value for item in items}
    return [
        ShownRule(rule_in_words(rule, form), [pks[name] for name in rule.names])
        for rule in engine.broken_rules(values, form)
    ]


def _remark(item: Item, step: Decision | None) -> str:
    if item.is_settled:
        reason = f" ({item.get_reason_display().lower()})" if item.reason else ""
        return f"{item.get_status_display()}{reason} by {item.decider}."
    if step is None:
        return ""
    who = f" by {step.user.username}" if step.user else ""
    return f"{step.get_action_display()}{who}{f': {step.text.note}' if step.text.note else '.'}"


def _help(definition: FieldDefinition) -> str:
    choices = f" One of: {', '.join(definition.choices)}." if definition.choices else ""
    return (definition.help + choices).strip()
