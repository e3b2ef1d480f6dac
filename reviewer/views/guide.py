"""The page that takes a new installation's admin from the first calls to the first certificate."""

from itertools import islice
from typing import cast

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods

from autoreview.schema.errors import InputError
from autoreview.schema.forms import OneOrMoreForms
from reviewer import engine
from reviewer.forms.drafts import MAX_DRAFTS, DraftForm, Drafts, DraftSet
from reviewer.models import Access, Call, Field, Installation, Role
from reviewer.services.access import access_log
from reviewer.services.intake import fields
from reviewer.services.promise import approval
from reviewer.services.supervision import drafts, guide
from reviewer.views.roles import Request, requires


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def setup(request: Request) -> HttpResponse:
    if "ready" in request.POST or "ready" in request.GET:
        return _ready_form(request)
    installation = Installation.load()
    current, calls = installation.forms(), guide.sample_calls()
    by_form = drafts.calls_by_form(calls, current)
    if request.method == "GET":
        chosen = list(islice(drafts.drafts(by_form, current), MAX_DRAFTS))
        formset = Drafts(initial=[DraftForm.initial_for(one, installation.declined_drafts) for one in chosen])
    else:
        formset = cast(DraftSet, Drafts(request.POST))
        if not formset.is_valid():
            messages.error(request, "Nothing was saved. Mend what is marked below.")
        chosen = formset.chosen
    try:
        drafted = drafts.with_drafts(chosen, current)
    except InputError as error:
        messages.error(request, str(error))
        drafted = current
    else:
        if "save" in request.POST and formset.is_valid():
            drafts.drafts_decline(cast(DraftSet, formset).declined)
            touched = [form for form in drafted if any(draft.form == form.name for draft in chosen)]
            return _save(
                request, touched, "One of these fields has been defined meanwhile, so nothing was saved."
            )
    previews = guide.previews(by_form, drafted)
    if calls:
        pks = Call.objects.filter(external_id__in=[call.id for call in calls]).values_list("pk", flat=True)
        access_log(Access.Kind.VIEW, user=request.user, via="set-up", call_pks=pks, count=len(calls))
    context = {
        "has_calls": bool(calls),
        "formset": formset,
        "drafts": [(form, previews.get(form.field_id)) for form in formset],
        "has_ticked": any(form["use"].value() for form in formset),
        "defined": [(field, previews.get(field.field_id)) for field in Field.objects.order_by("form", "pk")],
        "ready": [
            (engine.ready_form(name), title, name in current.by_name)
            for name, title in engine.READY_FORMS.items()
        ],
        "is_paused": approval.current_pause(),
        "outlook": guide.outlook(),
    }
    return render(request, "reviewer/supervising/setup.html", context)


def _ready_form(request: Request) -> HttpResponse:
    """Added on a POST, and otherwise given as a file to edit."""
    name = request.POST.get("ready") or request.GET.get("ready", "")
    if name not in engine.READY_FORMS:
        raise Http404
    if request.method == "POST":
        return _save(request, engine.ready_form(name), f"A different form called {name} exists already.")
    disposition = str(content_disposition_header(True, f"{name}.toml"))
    return HttpResponse(
        engine.ready_text(name), "application/toml", headers={"Content-Disposition": disposition}
    )


def _save(request: Request, forms: OneOrMoreForms, if_differs: str) -> HttpResponse:
    try:
        messages.success(request, fields.fields_load(forms, user=request.user) or "No field was ticked.")
    except InputError as error:
        messages.error(request, if_differs if isinstance(error, fields.Differs) else str(error))
    return redirect("setup")
