"""Keeps stored calls and their values tied to the forms, as those are loaded, changed and deleted."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.db.models.fields.json import KT

from autoreview.schema.forms import Form, Forms
from reviewer.models import DEFAULT_FORM, OPEN, SETTLED, Call, Decision, Item, Status
from reviewer.models.bulk import update_rows
from reviewer.services.decisions import items_set_aside, without_definition
from reviewer.services.delivery.webhooks import webhooks_queue
from reviewer.services.intake.amending import UNJUDGED, item_define


def items_place(forms: Forms) -> None:
    """Call it inside a transaction."""
    _calls_move(forms)
    _items_retie(forms)
    _orphans_set_aside()
    for form in forms:
        _newcomers_define(form)


def _calls_move(forms: Forms) -> None:
    """A call that came before its form did was filed under the default one."""
    if not forms.by_name.keys() - {DEFAULT_FORM}:
        return
    strays: QuerySet = Call.objects.filter(form=DEFAULT_FORM).annotate(named=KT("metadata__form"))
    for named in set(strays.values_list("named", flat=True).distinct()):
        name = forms.named("" if named in (None, "null") else named.strip()).name
        # One that names no form stays with the default one's values, if it has any that were defined.
        own = strays.filter(named=named) if named else strays.exclude(items__status__in=[*OPEN, *SETTLED])
        own = own if named else own.filter(Q(named__isnull=True) | Q(named=""))
        for pks in _locked_batches(own if name != DEFAULT_FORM else own.none(), "pk"):
            Call.objects.filter(pk__in=pks).update(form=name)
            Item.objects.filter(call__in=pks).update(form=name)
            Item.objects.filter(call__in=pks, status__in=OPEN).update(**UNJUDGED)


def _items_retie(forms: Forms) -> None:
    """A value whose definition was deleted keeps its field's id, for the figures."""
    for form_id, name, field_id, row in set(
        Item.objects.values_list("form", "field", "field_id", "row").distinct()
    ):
        form = forms.by_name.get(form_id) or Form(form=form_id, fields={})
        placing = Item.placing(name, form)
        if placing != {"field_id": field_id, "row": row} and (form.place(name) or field_id in forms.fields):
            Item.objects.filter(form=form_id, field=name, field_id=field_id).update(**placing)


def _orphans_set_aside() -> None:
    """A call that waited only for a deleted field is now complete, and its other results are due."""
    for call_pks in _locked_batches(without_definition(Item.objects.filter(status__in=OPEN)), "call_id"):
        items_set_aside(Item.objects.filter(call__in=call_pks))
        settlings = Decision.objects.filter(
            call__in=call_pks, previous_status__in=OPEN, item__status__in=SETTLED
        )
        webhooks_queue(list(settlings.select_related("item").order_by("pk")))


def _newcomers_define(form: Form) -> None:
    undefined = Item.objects.filter(status=Status.UNDEFINED, form=form.name)
    names = [name for name in undefined.values_list("field", flat=True).distinct() if form.place(name)]
    newcomers = undefined.filter(field__in=names)
    for call_pks in _locked_batches(newcomers, "call_id"):
        items = list(newcomers.filter(call_id__in=call_pks))
        for item in items:
            item_define(item, form)
        update_rows(items, ["status", "value", "imported_gold", "source", "decided_at", "historical"])


def _locked_batches(rows: QuerySet, column: str) -> Iterator[list[int]]:
    """The keys of their calls, locked. The caller must take each batch out of `rows`."""
    while call_pks := list(rows.values_list(column, flat=True)[:2000]):
        Call.objects.filter(pk__in=call_pks).only("pk").lock()
        yield call_pks
