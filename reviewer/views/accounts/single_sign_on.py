"""The way to the OpenID Connect provider, and back."""

from typing import Any, NoReturn

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.helpers import render_authentication_error
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthError
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from reviewer.services.accounts import logins, openid, sign_on

NO_ACCESS = (
    "None of your groups gives access to Auto Review, or your account here is deactivated. Ask an admin."
)


@login_not_required
@require_GET  # by a link, since the content security policy lets no form lead to another site
def begin(request: HttpRequest) -> HttpResponse:
    _require_provider()
    try:
        return openid.login_begin(request, get_next_redirect_url(request))
    except openid.BadResponse as error:
        return render_authentication_error(request, None, exception=error)


@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    _require_provider()
    return OAuth2CallbackView.adapter_view(openid.Exchange)(request)


def _require_provider() -> None:
    if not settings.SINGLE_SIGN_ON.issuer:
        raise Http404


class SignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Settles whose account it is, so that allauth never signs anybody up."""
        sociallogin.user = sign_on.account_admit(openid.identity_of(sociallogin))
        if sociallogin.user is None:
            _refuse(request, NO_ACCESS, sociallogin.state, status=403)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: str, exception: Any, extra_context: dict[str, Any]
    ) -> None:
        state = extra_context.get("state")
        cause = _cause(error, exception, state)
        logins.stranger_log(sign_on.VIA, cause)
        _refuse(request, cause, state or {}, status=400)


def _cause(error: str, exception: Exception | None, state: dict[str, Any] | None) -> str:
    """In our words only: anybody can write the provider's into an address."""
    if isinstance(exception, openid.BadResponse):
        return str(exception)
    if isinstance(exception, OAuth2Error):
        return "The provider refused the code. It is wrong, used or too old, or the client secret is wrong."
    if exception:
        return "The provider could not be reached, or its answer could not be read."
    if state is None:
        return "This answer is too old, has been used already, or belongs to another browser."
    if error == AuthError.CANCELLED:
        return "The login was cancelled or denied at the provider."
    return "The provider reported an error. It may not allow the scopes that were asked for."


def _refuse(request: HttpRequest, cause: str, state: dict[str, Any], *, status: int) -> NoReturn:
    context = {"cause": cause, "next": state.get("next")}
    raise ImmediateHttpResponse(render(request, "reviewer/accounts/refused.html", context, status=status))
