"""Talking to the OpenID Connect provider.

django-allauth runs the code flow, with its state and PKCE. It sends no nonce, skips the ID token's signature
and accepts a reply without such a token, so those checks are here.
"""

import secrets
import time
from functools import cached_property
from typing import Any

import jwt
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess, ProviderException
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from reviewer.models import User
from reviewer.runtime import idle
from reviewer.services.accounts.sign_on import Identity

PROVIDER_ID = "sso"
CLOCK_DRIFT_S = 60
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
TOKEN_FAULTS: dict[type, str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is dated in the future; check the clocks",
    jwt.InvalidSignatureError: "is not signed by the provider",
    jwt.InvalidAudienceError: "is for another client",
    jwt.InvalidIssuerError: "is from another issuer",
}


class BadResponse(ProviderException):
    """Its message is ours, and quotes nothing that was sent."""

    def __str__(self) -> str:
        return str(self.args[0])


class Exchange(OpenIDConnectOAuth2Adapter):
    def __init__(self, request: HttpRequest, provider_id: str = PROVIDER_ID) -> None:
        super().__init__(request, provider_id)

    def get_provider(self) -> "Provider":
        return Provider(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return request.build_absolute_uri(reverse("sign_on_callback"))

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        config = _fetch(f"{settings.SINGLE_SIGN_ON.issuer}/.well-known/openid-configuration")
        if str(config.get("issuer")).rstrip("/") != settings.SINGLE_SIGN_ON.issuer:
            raise BadResponse("The provider calls itself by another address than AUTOREVIEW_OIDC_ISSUER.")
        if missing := [name for name in ENDPOINTS if not config.get(name)]:
            raise BadResponse(f"The provider's configuration has no {missing[0]}.")
        return config

    def complete_login(self, request: HttpRequest, app: SocialApp, token: Any, **kwargs: Any) -> SocialLogin:
        """A login with `claims`, which are not stored. Pass it to `identity_of` once it has its state."""
        claims = self._id_token_claims(kwargs["response"].get("id_token"), app.client_id)
        if address := self.openid_config.get("userinfo_endpoint"):
            profile = _fetch(address, Authorization=f"Bearer {token.token}")
            if profile.get("sub") != claims["sub"]:
                raise BadResponse("The profile is of another person than the ID token.")
            claims = profile | claims
        account = SocialAccount(provider=settings.SINGLE_SIGN_ON.issuer, uid=claims["sub"])
        login = SocialLogin(account=account, provider=self.get_provider())
        login.claims = claims
        return login

    def _id_token_claims(self, id_token: Any, client_id: str) -> dict[str, Any]:
        try:
            key_id = jwt.get_unverified_header(id_token).get("kid")
            keys = jwt.PyJWKSet.from_dict(_fetch(self.openid_config["jwks_uri"])).keys
            if not (key := next((key for key in keys if key_id in (None, key.key_id)), None)):
                raise jwt.InvalidSignatureError
            claims = jwt.decode(
                id_token,
                key,
                algorithms=[key.algorithm_name],
                audience=client_id,
                issuer=self.openid_config["issuer"],
                leeway=CLOCK_DRIFT_S,
                options={"require": ["exp", "sub"]},
            )
        except jwt.PyJWTError as error:
            fault = TOKEN_FAULTS.get(type(error), "is missing or cannot be checked")
            raise BadResponse(f"The ID token {fault}.") from None
        if not 0 < len(claims["sub"]) <= SocialAccount.uid.field.max_length or "\0" in claims["sub"]:
            raise BadResponse("The ID token's subject is empty, too long or not text.")
        return claims


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = Exchange
    pkce_enabled_default = True

    def __init__(self, request: HttpRequest) -> None:
        given = settings.SINGLE_SIGN_ON
        scopes = ["openid", *given.scopes.replace(",", " ").split()]
        app = SocialApp(
            provider=self.id,
            provider_id=PROVIDER_ID,
            client_id=given.client_id,
            secret=given.client_secret,
            settings={"scope": scopes},
        )
        super().__init__(request, app)


def login_begin(request: HttpRequest, next_url: str | None) -> HttpResponse:
    """Send the browser to the provider.

    `max_age` has it ask afresh who is there. Otherwise one click would reopen a screen that had timed out.
    """
    nonce, max_age_s = secrets.token_urlsafe(24), settings.SESSION_COOKIE_AGE - idle.RESTAMP_S
    return Provider(request).redirect(
        request,
        AuthProcess.LOGIN,
        next_url,
        data={"nonce": nonce, "earliest": time.time() - max_age_s - CLOCK_DRIFT_S},
        auth_params={"nonce": nonce, "max_age": max_age_s},
    )


def identity_of(login: SocialLogin) -> Identity:
    """Raises `BadResponse` unless it answers what `login_begin` asked in this browser."""
    claims, asked = login.claims, login.state["data"]
    if claims.get("nonce") != asked["nonce"]:
        raise BadResponse("The ID token was made for another login.")
    if isinstance(at := claims.get("auth_time"), int | float) and at < asked["earliest"]:
        raise BadResponse("The provider did not ask afresh who is there; it must honour max_age.")
    name, *_ = _texts([claims.get(claim) for claim in ("preferred_username", "email", "name", "sub")])
    return Identity(login.account.provider, login.account.uid, name, _email(claims), _groups(claims))


def _email(claims: dict[str, Any]) -> str:
    """Alerts go there, so not one that the provider says it has not checked."""
    if claims.get("email_verified") in (False, "false"):
        return ""
    try:
        return str(User._meta.get_field("email").clean(claims.get("email") or "", None))
    except ValidationError:
        return ""


def _groups(claims: dict[str, Any]) -> list[str]:
    """The claim's name is tried whole, and then as a path such as `realm_access.roles`."""
    name = settings.SINGLE_SIGN_ON.groups_claim
    found: Any = claims
    for step in [name] if name in claims else name.split("."):
        found = found.get(step) if isinstance(found, dict) else None
    return _texts(found if isinstance(found, list) else [found])


def _texts(values: list[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str) and value and "\0" not in value]


def _fetch(url: str, **headers: str) -> dict[str, Any]:
    with get_adapter().get_requests_session() as session:
        response = session.get(url, headers=headers)
    response.raise_for_status()
    if not isinstance(document := response.json(), dict):
        raise BadResponse("The provider's answer is not a JSON object.")
    return document
