"""Changing one's password, and giving it again before a change to one's second factor."""

from typing import Any

from allauth.account.views import ReauthenticateView
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse

from reviewer.forms.accounts import PasswordForm
from reviewer.models import Role
from reviewer.services.access import change_log
from reviewer.services.accounts.browsers import Browser
from reviewer.views.accounts.guards import LocalOnly, UnderLockOut
from reviewer.views.roles import requires


class PasswordChange(LocalOnly, UnderLockOut, SuccessMessageMixin, PasswordChangeView):
    template_name = "reviewer/accounts/password.html"
    form_class = PasswordForm
    success_url = "/review/"
    success_message = "Your password is changed."

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"browser": Browser.of(self.request)}

    def form_valid(self, form: Any) -> HttpResponse:
        change_log("Changed their own password", form.user)
        return super().form_valid(form)


class PasswordConfirm(LocalOnly, UnderLockOut, ReauthenticateView):
    template_name = "reviewer/accounts/confirm.html"


change = requires(Role.REVIEWER)(PasswordChange.as_view())
confirm = requires(Role.REVIEWER, enrolling=True)(PasswordConfirm.as_view())
