"""What the supervisors' pages, the admin site and the top of every page need."""

import math
from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse

from autoreview.schema.forms import Forms
from reviewer.forms.inputs import precision_field
from reviewer.models import Alert, Installation, ModelVersion, Switch, SwitchScope
from reviewer.services.promise import approval
from reviewer.services.scoring import language
from reviewer.services.supervision import alerts

register = template.Library()

ADMIN_SECTIONS = {
    "Verification": ("ModelVersion", "Form", "Field", "FieldGroup", "FormRule", "DueTime", "Installation"),
    "People and logs": ("User", "SignOnGroup", "Decision", "Access", "Alert"),
}


@register.filter
def admin_sections(apps: list[dict[str, Any]]) -> list[tuple[str, list[Any]]]:
    """The admin site's pages under headings. Those not named above connect to other systems."""
    pages = {page["object_name"]: page for app in apps for page in app["models"]}
    sections = [
        (heading, [pages.pop(name) for name in names if name in pages])
        for heading, names in ADMIN_SECTIONS.items()
    ]
    return [*sections, ("Integration", list(pages.values()))]


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    """A dash for no figure. A share short of 1 is never rounded up to 100%."""
    if share is None:
        return "–"
    rounded = round(share * 100, decimals)
    if rounded == 100 and share < 1:
        rounded = math.floor(share * 100 * 10**decimals) / 10**decimals
    return f"{rounded:.{decimals}f}%"


@register.filter
def target(share: float) -> str:
    return f"{share * 100:g}%"


@register.filter
def highest_error_rate(rows: list[tuple[str, Any]]) -> float:
    return max((counts.error_rate or 0 for _, counts in rows), default=0)


@register.simple_tag
def current_forms() -> Forms:
    return Installation.load().forms()


@register.filter
def field_label(field_id: str, forms: Forms | None) -> str:
    return forms.label(field_id) if forms else field_id


@register.filter
def field_labels(field_ids: list[str], forms: Forms) -> str:
    return ", ".join(map(forms.label, field_ids))


@register.filter
def switch_name(switch: Switch, forms: Forms) -> str:
    return f"field {forms.label(switch.key)}" if switch.scope == SwitchScope.FIELD else str(switch)


@register.simple_tag
def is_demo() -> bool:
    return settings.DEMO


@register.inclusion_tag("reviewer/supervising/banners.html", takes_context=True)
def alert_banners(context: template.RequestContext) -> dict[str, Any]:
    user: Any = context.get("user")
    if not getattr(user, "is_supervisor", False):
        return {}
    unguided = user.is_admin and context.request.path != reverse("setup")
    return {
        # Alerts count all clients' calls. Of a pause, a limited supervisor needs to know the fact.
        "alerts": alerts.banners().filter(kind=Alert.Kind.PAUSE) if user.is_limited else alerts.banners(),
        "is_limited": user.is_limited,
        "may_dismiss": user.is_admin,
        "needs_setup": unguided and not ModelVersion.objects.filter(certified=True).exists(),
        "csrf_token": context.get("csrf_token"),
    }


@register.inclusion_tag("admin/reviewer/modelversion/retrain.html", takes_context=True)
def retrain_panel(context: template.RequestContext) -> dict[str, Any]:
    State, active = ModelVersion.State, ModelVersion.current()
    return {
        "active": active,
        "correction_notice": approval.correction_notice(active),
        "is_paused": approval.current_pause(),
        "running": ModelVersion.objects.filter(state__in=[State.QUEUED, State.TRAINING]).last(),
        "unavailable": language.extras_unavailable(),
        "precision": precision_field().prepare_value(Installation.load().precision),
        "csrf_token": context.get("csrf_token"),
    }
