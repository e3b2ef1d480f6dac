"""Who may open a view. One that does not say is for admins alone."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django_htmx.middleware import HtmxDetails

from reviewer.models import Role, User
from reviewer.runtime import idle

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that `Gate` has let in."""

    user: User
    htmx: HtmxDetails


def requires(role: Role, *, enrolling: bool = False) -> Callable[[View], View]:
    """Have `Gate` admit this role and those above it; with `enrolling`, even if they owe a second factor."""

    def decorate(view: Any) -> View:
        view.role, view.enrolling = role, enrolling
        return view

    return decorate


class Gate(MiddlewareMixin):
    """Stands before every view but the API's, which take tokens, and those marked `login_not_required`."""

    def process_view(self, request: Any, view: View, args: Any, kwargs: Any) -> HttpResponse | None:
        if request.resolver_match.namespace == "api":
            return None
        idle.login_expire(request)
        if not getattr(view, "login_required", True):
            return None
        if not request.user.is_authenticated:
            return _send_to("account_login", request)
        if request.user.owes_second_factor and not getattr(view, "enrolling", False):
            return _send_to("mfa_activate_totp", request)
        if not request.user.has_role(getattr(view, "role", Role.ADMIN)):
            raise PermissionDenied
        idle.login_extend(request)
        return None


def _send_to(url_name: str, request: Request) -> HttpResponse:
    """A script must not take that page for the answer to its request."""
    return HttpResponse(status=401) if request.htmx else redirect_to_login(request.get_full_path(), url_name)
