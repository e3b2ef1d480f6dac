"""Logging in and out. There is no sign-up: admins make accounts."""

from typing import Any

from django.conf import settings
from django.contrib.auth import forms, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from reviewer.models import Access, Role
from reviewer.runtime import idle
from reviewer.services.access import access_log, change_log
from reviewer.services.accounts import logins
from reviewer.services.review import leases
from reviewer.views.roles import Request, requires


class LoginForm(forms.AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if not self.errors:
            name, password = self.cleaned_data["username"], self.cleaned_data["password"]
            self.user_cache = logins.password_check(name, password)
            if self.user_cache is None:
                raise self.get_invalid_login_error()
        return self.cleaned_data


class PasswordForm(forms.PasswordChangeForm):
    def clean_old_password(self) -> str:
        """Under the lock-out too, or an open screen would allow guesses without end."""
        password = self.cleaned_data["old_password"]
        if not logins.password_check(self.user.get_username(), password):
            raise ValidationError(self.error_messages["password_incorrect"])
        return password


class ChecksPassword:
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)  # type: ignore[misc]
        except logins.LockedOut:
            wait_s = int(settings.AXES_COOLOFF_TIME.total_seconds())
            response = render(request, "reviewer/locked.html", {"minutes": wait_s // 60}, status=429)
            response["Retry-After"] = wait_s
            return response


class Login(ChecksPassword, views.LoginView):
    template_name = "reviewer/login.html"
    form_class = LoginForm

    def form_valid(self, form: Any) -> HttpResponse:
        access_log(Access.Kind.LOGIN, user=form.get_user())
        return super().form_valid(form)


class Logout(views.LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated:
            leases.leases_release(request.user)
            access_log(Access.Kind.LOGOUT, user=request.user)
        return super().post(request, *args, **kwargs)


class PasswordChange(ChecksPassword, SuccessMessageMixin, views.PasswordChangeView):
    template_name = "reviewer/password.html"
    form_class = PasswordForm
    success_url = "/review/"
    success_message = "Your password is changed."

    def form_valid(self, form: Any) -> HttpResponse:
        change_log("Changed their own password", form.user)
        return super().form_valid(form)


login = Login.as_view()
logout = login_not_required(Logout.as_view())
password_change = requires(Role.REVIEWER)(PasswordChange.as_view())


@requires(Role.REVIEWER)
@require_http_methods(["GET", "POST"])
def login_state(request: Request) -> HttpResponse:
    """How long the login has left. Posting says that the person is still there."""
    return JsonResponse(idle.login_state(request))
