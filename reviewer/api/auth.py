"""Who may call the API."""

from django.http import HttpRequest
from ninja.security import APIKeyHeader, HttpBearer

from reviewer.api.bodies import Refusal, read_body
from reviewer.models import Token, VendorKey
from reviewer.services.accounts import tokens


class Request(HttpRequest):
    auth: Token


def _token_with(scope: Token.Scope, secret: str) -> Token | None:
    token = tokens.token_find(secret)
    if token and scope not in token.scopes:
        raise Refusal(403, f"this token lacks the {scope.value} scope")
    return token


class Bearer(HttpBearer):
    def __init__(self, scope: Token.Scope) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        return _token_with(self.scope, token)


class VapiSecret(APIKeyHeader):
    param_name = "X-Vapi-Secret"

    def authenticate(self, request: HttpRequest, key: str | None) -> Token | None:
        return _token_with(Token.Scope.INGEST, key) if key else None


class VapiSignature(APIKeyHeader):
    param_name = "X-Signature"

    def authenticate(self, request: HttpRequest, key: str | None) -> VendorKey | None:
        stamp = request.headers.get("X-Timestamp", "")
        return tokens.vapi_signer(key, stamp, read_body(request)) if key else None


class RetellSignature(APIKeyHeader):
    param_name = "X-Retell-Signature"

    def authenticate(self, request: HttpRequest, key: str | None) -> VendorKey | None:
        return tokens.retell_signer(key, read_body(request)) if key else None


class ElevenLabsSignature(APIKeyHeader):
    param_name = "ElevenLabs-Signature"

    def authenticate(self, request: HttpRequest, key: str | None) -> VendorKey | None:
        return tokens.elevenlabs_signer(key, read_body(request)) if key else None


class BlandSignature(APIKeyHeader):
    param_name = "X-Webhook-Signature"

    def authenticate(self, request: HttpRequest, key: str | None) -> VendorKey | None:
        return tokens.bland_signer(key, read_body(request)) if key else None


INGEST, READ = Bearer(Token.Scope.INGEST), Bearer(Token.Scope.READ)
