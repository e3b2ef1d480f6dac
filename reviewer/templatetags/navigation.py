from django import template
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, url_name: str, label: str) -> str:
    """A link in the top bar, marked as current on its page and those below it."""
    url = reverse(url_name)
    current = "page" if context.request.path.startswith(url) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)
