"""Where django-allauth's login meets the lock-out and the access log."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme

from reviewer.models import Access, User
from reviewer.runtime import idle
from reviewer.services.access import access_log
from reviewer.services.accounts import logins, second_factors
from reviewer.services.accounts.browsers import Browser

LAST_STEPS = {
    "password": "By password",
    "totp": "By password and code",
    "recovery_codes": "By password and recovery code",
    "socialaccount": "By single sign-on",
}


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "Please enter a correct username and password. "
        "Note that both fields may be case-sensitive.",
        "incorrect_password": "That password is not right.",
    }

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        return logins.password_check(credentials["username"], credentials["password"], Browser.of(request))

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse:
        """Every login ends here, once all its steps are passed."""
        response: HttpResponse = super().post_login(request, user, **options)
        record = get_authentication_records(request, user)[-1]
        step = record.get("type", record["method"])
        access_log(Access.Kind.LOGIN, user=user, detail=LAST_STEPS[step])
        if step == "recovery_codes":
            left = second_factors.recovery_codes_left(user)
            messages.warning(request, f"Recovery codes left: {left}. Click your name to make new ones.")
        if user.is_local:
            Browser.of(request).remember(user, response)
        else:
            idle.login_limit(request, settings.SINGLE_SIGN_ON.login_minutes)
        return response

    def is_reauthentication_required(self, **options: Any) -> bool:
        """Not of somebody who has only just logged in."""
        since = time.time() - settings.ACCOUNT_REAUTHENTICATION_TIMEOUT
        return all(step["at"] < since for step in get_authentication_records(self.request, self.request.user))

    def is_safe_url(self, url: str) -> bool:
        """allauth would also lead on to any port of localhost."""
        return url_has_allowed_host_and_scheme(url, self.request.get_host(), self.request.is_secure())

    def is_ajax(self, request: HttpRequest) -> bool:
        """Its answers to scripts would repeat the password."""
        return False

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """The views say what happened, in the app's own words."""
