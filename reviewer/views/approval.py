"""The supervisors' controls: the switches, sending values back, and dismissing banners."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from reviewer.forms.approval import SendBackForm, SwitchForm
from reviewer.models import Installation, Item, Mode, ModelVersion, Role, Switch, SwitchScope, User
from reviewer.services.access import change_log, listed
from reviewer.services.dashboard.figures import names_seen
from reviewer.services.decisions import items_send_back, without_definition
from reviewer.services.promise import approval, probation
from reviewer.services.supervision import alerts
from reviewer.templatetags.supervising import switch_name
from reviewer.views.roles import Request, requires

HISTORY_ROWS = 15
TYPED = (SwitchScope.PAYER.value, SwitchScope.CLIENT.value)  # fields are picked from a list
MEANINGS = {
    Mode.ON: "Values that the model approves skip review.",
    Mode.SHADOW: "The model's decisions are recorded and measured, but people review everything.",
    Mode.OFF: "The model only suggests, and people review everything.",
}


def _may_switch(user: User, scope: str, key: str) -> bool:
    """Any other switch would reach the calls of clients that a limited supervisor cannot see."""
    return not user.is_limited or (scope == SwitchScope.CLIENT and key in user.clients)


def _visible(switches: QuerySet[Switch], user: User) -> QuerySet[Switch]:
    if not user.is_limited:
        return switches
    return switches.filter(scope__in=[SwitchScope.ALL, SwitchScope.FIELD]) | switches.filter(
        scope=SwitchScope.CLIENT, key__in=user.clients
    )


def _probations(user: User) -> list[probation.Standing]:
    """A limited supervisor learns only of those that hold their clients' calls."""
    standings = probation.standings()
    held = Item.objects.visible_to(user).filter(probation__in=[each.probation for each in standings])
    visible = set(held.values_list("probation", flat=True).distinct())
    return [each for each in standings if each.probation.pk in visible]


def _doubts(user: User, typed: dict[str, Any]) -> list[str]:
    """Only warnings: a payer or client may be too new to have been counted."""
    seen = names_seen(user)
    return [
        f"No call has had a {scope} with exactly this name yet. Check its spelling."
        for scope in TYPED
        if typed.get(scope) and typed[scope] not in seen[scope]
    ]


def _warn(request: Request, typed: dict[str, Any]) -> None:
    for doubt in _doubts(request.user, typed):
        messages.warning(request, doubt)


def _report_errors(request: Request, form: forms.Form) -> None:
    for name, errors in form.errors.items():
        label = f"{form[name].label}: " if name in form.fields else ""
        messages.error(request, label + " ".join(map(str, errors)))


@requires(Role.SUPERVISOR)
@require_GET
def controls(request: Request) -> HttpResponse:
    user = request.user
    standing = list(_visible(approval.switches(), user).select_related("set_by").order_by("scope", "key"))
    history = _visible(Switch.objects.all(), user).select_related("set_by").order_by("-pk")
    definitions, names = Installation.load().forms(), names_seen(user)
    pause = approval.current_pause()
    usable = ModelVersion.objects.filter(certified=True, state=ModelVersion.State.READY)
    context = {
        "pause": pause,
        "lifting": pause and usable.filter(after_pause=pause.pk).first(),
        "state": approval.describe_state(),
        "modes": MEANINGS.items(),
        "overall": next((switch.mode for switch in standing if switch.scope == SwitchScope.ALL), Mode.ON),
        "exceptions": [
            (s, _may_switch(user, s.scope, s.key)) for s in standing if s.scope != SwitchScope.ALL
        ],
        "history": history[:HISTORY_ROWS],
        "definitions": definitions,
        "field_names": list(dict.fromkeys([*definitions.scored, *names[SwitchScope.FIELD]])),
        "typed_names": {scope: names[scope] for scope in TYPED},
        "probations": _probations(user),
        "suspended": approval.suspended_fields(),
        "audit_rate": Installation.load().audit_rate,
        "time_zone": timezone.get_current_timezone_name(),
    }
    return render(request, "reviewer/supervising/approval.html", context)


@requires(Role.SUPERVISOR)
@require_POST
def switch(request: Request) -> HttpResponse:
    form = SwitchForm(request.POST, request.user)
    if not form.is_valid():
        _report_errors(request, form)
        return redirect("approval")
    scope, key, mode = (form.cleaned_data[name] for name in ("scope", "key", "mode"))
    if not _may_switch(request.user, scope, key):
        raise PermissionDenied
    changed = approval.switch_set(scope, key, mode, user=request.user)
    change_log(f"Approval for {changed}: {mode}", request.user)
    messages.success(
        request, f"Approval for {switch_name(changed, Installation.load().forms())} is set to {mode}."
    )
    if mode != Mode.ON:
        _warn(request, {scope: key})
    return redirect("approval")


@requires(Role.SUPERVISOR)
@require_GET
def send_back_count(request: Request) -> HttpResponse:
    form = SendBackForm(request.GET, request.user)
    count = form.items().count() if form.is_valid() else None
    doubts = _doubts(request.user, form.cleaned_data) if count == 0 else []
    return render(request, "reviewer/supervising/approval.html#count", {"count": count, "doubts": doubts})


@requires(Role.SUPERVISOR)
@require_POST
def send_back(request: Request) -> HttpResponse:
    form = SendBackForm(request.POST, request.user)
    if form.is_valid():
        if orphans := without_definition(form.items()).count():
            messages.warning(
                request, f"Of a deleted field, so withdrawn until it is defined again: {orphans:,}."
            )
        count = items_send_back(form.items(), user=request.user)
        change_log(f"Sent back to review: {count:,}. {listed(form.cleaned_data)}", request.user)
        messages.success(request, f"{count:,} value{pluralize(count)} sent back to review.")
        if not count:
            _warn(request, form.cleaned_data)
    else:
        _report_errors(request, form)
    return redirect("approval")


@requires(Role.ADMIN)
@require_POST
def alert_dismiss(request: Request, pk: int) -> HttpResponse:
    alerts.alert_dismiss(pk)
    change_log(f"Dismissed alert {pk}", request.user)
    back = request.headers.get("Referer", "")
    return redirect(back if url_has_allowed_host_and_scheme(back, request.get_host()) else "dashboard")
