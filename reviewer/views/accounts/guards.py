"""What the views of passwords and codes share."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from reviewer.services.accounts import logins


class UnderLockOut:
    """For a view whose form checks a password or a code."""

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)  # type: ignore[misc]
        except logins.LockedOut:
            wait_s = int(settings.AXES_COOLOFF_TIME.total_seconds())
            response = render(request, "reviewer/accounts/locked.html", {"minutes": wait_s // 60}, status=429)
            response["Retry-After"] = wait_s
            return response


class LocalOnly:
    """With single sign-on, the password and the second factor are the provider's."""

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_local:
            return redirect("mfa_index")
        return super().dispatch(request, *args, **kwargs)  # type: ignore[misc]
