"""Logging in and out. There is no sign-up: admins make accounts."""

from typing import Any

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from reviewer.services import queue

login = views.LoginView.as_view(template_name="reviewer/login.html")


def admin_login(request: HttpRequest) -> HttpResponseBase:
    """The admin site sends here everyone whom it turns away, logged in or not."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied
    return login(request)


class Logout(views.LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated:
            queue.leases_release(request.user)
        return super().post(request, *args, **kwargs)


class PasswordChange(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "reviewer/password.html"
    success_url = "/review/"
    success_message = "Your password is changed."


logout = Logout.as_view()
password_change = PasswordChange.as_view()
