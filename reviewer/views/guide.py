"""The page that takes a new installation's admin from the first calls to the first certificate."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form
from reviewer.forms.drafts import MAX_DRAFTS, Drafts
from reviewer.models import Access, Call, Field, Installation, Role
from reviewer.services.access import access_log
from reviewer.services.intake import fields
from reviewer.services.supervision import guide
from reviewer.views.roles import Request, requires


def _draft_forms(drafts: dict[str, FieldDefinition], ticked: bool) -> Any:
    rows = [{"use": ticked, "name": name, **draft.model_dump(mode="json")} for name, draft in drafts.items()]
    return Drafts(initial=rows)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def setup(request: Request) -> HttpResponse:
    current, calls = Installation.load().form(), guide.sample_calls()
    if request.method == "GET":
        chosen = dict(list(guide.drafts(calls, current).items())[:MAX_DRAFTS])
        # Without values from the bot, the drafts are all of its questions, and few will be wanted.
        formset = _draft_forms(chosen, ticked=any(call.fields for call in calls))
    else:
        formset = Drafts(request.POST)
        rows = formset.cleaned_data if formset.is_valid() else []
        chosen = {row["name"]: row["definition"] for row in rows if "definition" in row}
        if "save" in request.POST and formset.is_valid():
            return _save(request, chosen)
    previews = guide.previews(calls, Form(locale=current.locale, fields={**current.fields, **chosen}))
    if calls:
        pks = Call.objects.filter(external_id__in=[call.id for call in calls]).values_list("pk", flat=True)
        access_log(Access.Kind.VIEW, user=request.user, via="set-up", call_pks=pks, count=len(calls))
    context = {
        "has_calls": bool(calls),
        "formset": formset,
        "drafts": [(form, previews.get(form["name"].value())) for form in formset],
        "defined": [(field, previews.get(field.name)) for field in Field.objects.all()],
        "outlook": guide.outlook(),
    }
    return render(request, "reviewer/supervising/setup.html", context)


def _save(request: Request, chosen: dict[str, FieldDefinition]) -> HttpResponse:
    try:
        loaded = fields.fields_load(Form(fields=chosen), user=request.user)
    except InputError:
        messages.error(request, "One of these fields has been defined meanwhile, so nothing was saved.")
    else:
        messages.success(request, str(loaded))
    return redirect("setup")
