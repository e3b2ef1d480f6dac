"""Turning a sender's fields into items, and adding to those of a stored call."""

from collections.abc import Mapping

from django.db.models import prefetch_related_objects

from autoreview.schema.calls import FieldValue
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form, Forms
from reviewer import engine
from reviewer.models import OPEN, Action, Call, Item, Scan, Source, Status
from reviewer.models.bulk import insert_rows, update_rows
from reviewer.services.decisions import Change, gold_status, is_same, items_change

UNJUDGED = {
    "model": None,
    "certified": False,
    "model_approved": False,
    "correction": None,
    "probability": None,
}
STORED_WITH = "the call is stored with"


class Conflict(Exception):
    """What was sent contradicts what is stored."""


Fields = Mapping[str, FieldValue]


def golds_normalize(fields: Fields, form: Form) -> tuple[Fields, tuple[str, ...]]:
    """The fields with their gold values in canonical form, and the names of those that do not fit."""
    changed, misfits = {}, []
    for name, field in fields.items():
        if field.gold and form.place(name):
            gold = canonical(field.gold, name, form)
            if gold is None:
                misfits.append(name)
            elif gold != field.gold:
                changed[name] = field.model_copy(update={"gold": gold})
    return {**fields, **changed} if changed else fields, tuple(misfits)


def canonical(gold: str, name: str, form: Form) -> str | None:
    definition = form.definition(name)
    try:
        return engine.normalize(gold, definition, form.locale) if definition else None
    except InputError:
        return None


def item_define(item: Item, form: Form) -> None:
    """Begin an item whose field has just been defined, so that its gold value can be read at last."""
    if item.imported_gold:
        item.imported_gold = canonical(item.imported_gold, item.field, form) or item.imported_gold
    _begin(item, form)


def item_new(call: Call, name: str, field: FieldValue, form: Form) -> Item:
    """An unsaved item. One that comes with a gold value is history: settled, and not delivered."""
    item = Item.of(
        call,
        name,
        form,
        live_value=field.value,
        expected=field.expected,
        live_given="value" in field.model_fields_set,
        imported_gold=(field.gold or "") if field.reviewed else None,
    )
    _begin(item, form)
    return item


def _begin(item: Item, form: Form) -> None:
    """Give a new item, or one that had no definition so far, its first status."""
    if not form.place(item.field):
        item.status = Status.UNDEFINED
    elif item.imported_gold is None or item.version:
        item.status = Status.PENDING
    else:
        item.value = item.imported_gold or None
        item.status = gold_status(item, item.value, form)
        item.source, item.decided_at, item.historical = Source.IMPORT, item.arrived_at, True


class Merger:
    """Adds to locked calls what they lack. It gathers the rows, to `write` many calls' at once."""

    def __init__(self, forms: Forms) -> None:
        self.forms = forms
        self._clear()

    def merge(self, call: Call, fields: Fields) -> bool:
        """Returns whether anything was new. On `Conflict`, nothing of these fields is kept."""
        if call.pk in self._calls:
            self.write()
        prefetch_related_objects([call], "items")
        form = self.forms.named(call.form_id)
        items = {item.field: item for item in call.items.all()}
        known = [(items[name], field) for name, field in fields.items() if name in items]
        for item, field in known:
            _check(item, field, form)
        added = [item_new(call, name, field, form) for name, field in fields.items() if name not in items]
        filled = [item for item, field in known if _fill_live(item, field) | _fill_expected(item, field)]
        labelled = [item for item, field in known if _fill_gold(item, field)]
        if not (added or filled or labelled):
            return False
        self._calls[call.pk] = call
        self._added += added
        self._filled += filled
        self._labelled += labelled
        return True

    def write(self) -> None:
        if not self._calls:
            return
        insert_rows(self._added)
        amended = list(dict.fromkeys(self._filled + self._labelled))
        update_rows(amended, ["live_value", "live_given", "expected", "added", "imported_gold", *UNJUDGED])
        _settle(amended, self.forms)
        # A new value may break a rule with one that the model has settled, or differ from it.
        news = self._added + self._filled
        to_score = {item.call_id for item in news if item.status in OPEN or item.source == Source.MODEL}
        Call.objects.filter(pk__in=to_score).update(scan=Scan.NEW, attempts=0, scoring_until=None)
        for call in self._calls.values():
            call.scan = Scan.NEW if call.pk in to_score else call.scan
            call.refresh_from_db(fields=["items"])
        self._clear()

    def _clear(self) -> None:
        self._calls: dict[int, Call] = {}
        self._added: list[Item] = []
        self._filled: list[Item] = []
        self._labelled: list[Item] = []


def _check(item: Item, field: FieldValue, form: Form) -> None:
    def differs(sent: str | None, stored: str | None) -> bool:
        return not is_same(sent, stored, item.field, form)

    if item.live_given and "value" in field.model_fields_set and differs(field.value, item.live_value):
        raise Conflict(f"fields.{item.field}: {STORED_WITH} another live value")
    if field.expected and item.expected and differs(field.expected, item.expected):
        raise Conflict(f"fields.{item.field}: {STORED_WITH} another expected value")
    if field.reviewed and item.imported_gold is not None:
        if differs(field.gold, item.imported_gold or None):
            raise Conflict(f"fields.{item.field}: {STORED_WITH} another gold value")
    elif field.reviewed and item.is_labelled and differs(field.gold, item.value):
        raise Conflict(f"fields.{item.field}: a reviewer has settled it with another value")


def _fill_live(item: Item, field: FieldValue) -> bool:
    if item.live_given or "value" not in field.model_fields_set:
        return False
    item.live_value, item.live_given, item.added = field.value, True, False
    for name, value in UNJUDGED.items():
        setattr(item, name, value)
    return True


def _fill_expected(item: Item, field: FieldValue) -> bool:
    if item.expected or not field.expected:
        return False
    item.expected = field.expected
    return True


def _fill_gold(item: Item, field: FieldValue) -> bool:
    if not field.reviewed or item.imported_gold is not None:
        return False
    item.imported_gold = field.gold or ""
    return True


def _settle(items: list[Item], forms: Forms) -> None:
    """Bring each status in line with the gold or live value that has just arrived."""
    imported, reopened, relabelled = [], [], []
    for item in items:
        form = forms.named(item.form_id)
        if not form.place(item.field):
            continue
        if item.is_labelled:  # its gold value stands, and only what that says of the live value may differ
            item.status = gold_status(item, item.value, form)
            relabelled.append(item)
        elif item.imported_gold is not None:
            gold = item.imported_gold or None
            imported.append(Change(item, gold_status(item, gold, form), gold))
        elif item.status == Status.NOT_GIVEN and (item.live_value or item.expected):  # nobody looked
            reopened.append(Change(item, Status.NEEDS_REVIEW, action=Action.SEND_BACK))
    update_rows(relabelled, ["status"])
    items_change(imported, source=Source.IMPORT)
    items_change(reopened, source=Source.IMPORT)
