"""The account page, setting up an authenticator app, recovery codes, and the code asked for at a login."""

from typing import Any

from allauth.account.utils import get_next_redirect_url, passthrough_next_redirect_url
from allauth.mfa.base.views import AuthenticateView
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView, ViewRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from reviewer.forms.accounts import CodeForm, EnrolmentForm
from reviewer.models import Installation, Role, User
from reviewer.services.access import change_log
from reviewer.services.accounts import second_factors
from reviewer.views.accounts.guards import LocalOnly, UnderLockOut
from reviewer.views.roles import Request, requires


@requires(Role.REVIEWER)
def account(request: Request) -> HttpResponse:
    context = {
        "has_second_factor": second_factors.has_second_factor(request.user),
        "codes_left": second_factors.recovery_codes_left(request.user),
    }
    return render(request, "reviewer/accounts/account.html", context)


class LoginCode(UnderLockOut, AuthenticateView):
    template_name = "reviewer/accounts/code.html"
    form_class = CodeForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "code" not in request.POST:  # allauth would take it for a security key's answer
            return redirect("mfa_authenticate")
        return super().post(request, *args, **kwargs)


class Enrol(LocalOnly, ActivateTOTPView):
    template_name = "reviewer/accounts/enrol.html"
    form_class = EnrolmentForm

    def dispatch(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if second_factors.has_second_factor(request.user):  # allauth would offer to remove it
            return redirect(get_next_redirect_url(request) or "mfa_index")
        return super().dispatch(request, *args, **kwargs)

    @transaction.atomic
    def form_valid(self, form: EnrolmentForm) -> HttpResponse:
        user = User.objects.select_for_update().get(pk=form.user.pk)
        if second_factors.has_second_factor(user):  # a double click
            return redirect("mfa_view_recovery_codes")
        response: HttpResponse = super().form_valid(form)
        second_factors.code_spend(user, form.cleaned_data["code"])
        user.end_logins(but=self.request.session.session_key)  # they were opened by the password alone
        change_log("Set up their second factor", user)
        messages.success(self.request, "Your authenticator app is set up.")
        return response

    def get_success_url(self) -> str:
        return passthrough_next_redirect_url(self.request, super().get_success_url(), "next")


class EnrolledOnly:
    def dispatch(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        if not second_factors.has_second_factor(request.user):  # as after its removal in another tab
            return redirect("mfa_index")
        return super().dispatch(request, *args, **kwargs)  # type: ignore[misc]


class Remove(EnrolledOnly, DeactivateTOTPView):
    template_name = "reviewer/accounts/remove.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(required=Installation.load().second_factor_required, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        change_log("Removed their second factor", self.request.user)
        messages.success(self.request, "Your authenticator app and recovery codes are removed.")
        return response


class RecoveryCodes(EnrolledOnly, ViewRecoveryCodesView):
    template_name = "reviewer/accounts/recovery_codes.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(next=get_next_redirect_url(self.request), **kwargs)


class NewRecoveryCodes(EnrolledOnly, GenerateRecoveryCodesView):
    template_name = "reviewer/accounts/new_recovery_codes.html"

    def form_valid(self, form: Any) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        change_log("Made new recovery codes", self.request.user)
        return response


login_code = login_not_required(LoginCode.as_view())
enrol = requires(Role.REVIEWER, enrolling=True)(Enrol.as_view())
remove = requires(Role.REVIEWER)(Remove.as_view())
recovery_codes = requires(Role.REVIEWER)(RecoveryCodes.as_view())
new_recovery_codes = requires(Role.REVIEWER)(NewRecoveryCodes.as_view())
