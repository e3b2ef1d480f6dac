"""Logging in with a password, logging out, and how long a login has left."""

from typing import Any

from allauth.account.views import LoginView
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from reviewer.forms.accounts import LoginForm
from reviewer.models import Access, Role
from reviewer.runtime import idle
from reviewer.services.access import access_log
from reviewer.services.review import leases
from reviewer.views.accounts.guards import UnderLockOut
from reviewer.views.roles import Request, requires


class Login(UnderLockOut, LoginView):
    template_name = "reviewer/accounts/login.html"
    form_class = LoginForm

    def form_valid(self, form: LoginForm) -> HttpResponse:
        auth.logout(self.request)  # allauth asks for no code while anybody is logged in
        return super().form_valid(form)


class Logout(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated:
            leases.leases_release(request.user)
            access_log(Access.Kind.LOGOUT, user=request.user)
        return super().post(request, *args, **kwargs)


login = login_not_required(Login.as_view())
logout = login_not_required(Logout.as_view())


@requires(Role.REVIEWER, enrolling=True)
@require_http_methods(["GET", "POST"])
def login_state(request: Request) -> HttpResponse:
    """How long the login has left. Posting says that the person is still there."""
    return JsonResponse(idle.login_state(request))


@requires(Role.REVIEWER)
def login_done(request: Request) -> HttpResponse:
    """The end of a login that the review screen has opened another tab for."""
    return render(request, "reviewer/accounts/done.html")
