"""Passwords and codes."""

from typing import Any

from allauth.account import forms as account_forms
from allauth.core import context
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from django import forms
from django.contrib.auth.forms import AdminPasswordChangeForm, PasswordChangeForm, UsernameField
from django.core.exceptions import ValidationError

from reviewer.services.accounts import logins, second_factors
from reviewer.services.accounts.browsers import Browser

UNCHANGED = "The new password is the same as the old one. Choose another."


def _code_field() -> forms.CharField:
    attributes = {"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True, "class": "mono"}
    return forms.CharField(label="Code", max_length=40, widget=forms.TextInput(attributes))


class LoginForm(account_forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        name = forms.TextInput({"autofocus": True})
        self.fields["login"] = UsernameField(label="Username", max_length=150, widget=name)
        del self.fields["password"].widget.attrs["placeholder"]

    def add_prefix(self, field_name: str) -> str:
        """Scripts and password managers know the box as `username`."""
        return "username" if field_name == "login" else field_name


class CodeForm(AuthenticateForm):
    code = _code_field()

    def clean_code(self) -> str:
        if not logins.code_check(self.user, self._is_right, Browser.of(context.request)):
            raise ValidationError("That code is wrong, or has been used. Try the next one.")
        return str(self.cleaned_data["code"])

    def _is_right(self) -> bool:
        try:
            code = super().clean_code()
        except ValidationError:
            return False
        is_recovery_code = self.authenticator.type == Authenticator.Type.RECOVERY_CODES
        return is_recovery_code or second_factors.code_spend(self.user, code)


class EnrolmentForm(ActivateTOTPForm):
    code = _code_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Keeps the key that may have been scanned already, where allauth makes one for each page view."""
        shown = context.request.session.get(SECRET_SESSION_KEY)
        super().__init__(*args, **kwargs)
        if shown:
            self.secret = context.request.session[SECRET_SESSION_KEY] = shown

    def clean_code(self) -> str:
        try:
            return str(super().clean_code())
        except ValidationError:
            advice = "Check that the app has the key shown here, and that the phone's clock is right."
            raise ValidationError(f"That code is wrong or too old. {advice}") from None


class PasswordForm(PasswordChangeForm):
    def __init__(self, *args: Any, browser: Browser, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.browser = browser

    def clean_old_password(self) -> str:
        """Under the lock-out too, or an open screen would allow guesses without end."""
        password = self.cleaned_data["old_password"]
        if not logins.password_check(self.user.get_username(), password, self.browser):
            raise ValidationError(self.error_messages["password_incorrect"])
        return password

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not self.errors and self.cleaned_data["new_password1"] == self.cleaned_data["old_password"]:
            self.add_error("new_password1", UNCHANGED)
        return self.cleaned_data


class AdminPasswordForm(AdminPasswordChangeForm):
    def clean(self) -> dict[str, Any]:
        """Compared last, so that it is no way to guess: any other password is set at once."""
        super().clean()
        password = self.cleaned_data.get("password1")
        if password and not self.errors and self.user.check_password(password):
            self.add_error("password1", UNCHANGED)
        return self.cleaned_data
