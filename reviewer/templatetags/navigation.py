import json

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

from reviewer.models import Item, User
from reviewer.runtime import idle

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, url_name: str, label: str, count: int = 0) -> str:
    """A link in the top bar, marked as current on its page and those below it."""
    url = reverse(url_name)
    current = "page" if context.request.path.startswith(url) else "false"
    badge = format_html(' <span class="badge warning">{}</span>', count) if count else ""
    return format_html('<a href="{}" aria-current="{}">{}{}</a>', url, current, label, badge)


@register.simple_tag(takes_context=True)
def login_state(context: template.RequestContext) -> str:
    return json.dumps(idle.login_state(context.request))


@register.simple_tag
def sign_on_name() -> str:
    """What people call the provider. Empty if there is none."""
    return settings.SINGLE_SIGN_ON.name if settings.SINGLE_SIGN_ON.issuer else ""


@register.filter
def escalation_count(user: User) -> int:
    return Item.objects.visible_to(user).escalated().count()
