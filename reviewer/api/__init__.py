"""The HTTP API. Its reference is served at /api/docs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError
from ninja.openapi.schema import OpenAPISchema

from autoreview.schema.calls import Call
from reviewer.api import calls, results, vendors
from reviewer.api.bodies import Refusal


class Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Adds the schema of a call, since our own readers parse request bodies."""
        schema = super().get_openapi_schema(**options)
        call = Call.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= call.pop("$defs") | {"Call": call}
        return schema


api = Api(
    title="Auto Review",
    version="1",
    description="Calls in, verified values out. Make a token with `autoreview-web create_token`.",
    urls_namespace="api",
    auth=lambda request: None,  # a route that names no credential admits nobody
    docs=Swagger({"validatorUrl": None}),
)
# A call's id may hold slashes, so the route that ends in one comes last.
for router in (calls.router, vendors.router, results.router):
    api.add_router("", router)


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return api.create_response(request, {"detail": str(refusal)}, status=refusal.status)


@api.exception_handler(AuthenticationError)
def _unknown(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _refused(request, Refusal(401, "the token or signature is missing, wrong, stale or revoked"))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = (f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors)
    return _refused(request, Refusal(422, "; ".join(causes)))
