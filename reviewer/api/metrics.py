"""`/metrics`, where Prometheus looks for it: beside the API, and with its tokens."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from prometheus_client import generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from reviewer.api.auth import Bearer
from reviewer.api.bodies import Refusal
from reviewer.models import Token
from reviewer.services.supervision.metrics import Gauges

METRICS = Bearer(Token.Scope.METRICS)
TEXT = "text/plain; charset=utf-8"


@csrf_exempt
@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        token = METRICS(request)
    except Refusal as refusal:
        return HttpResponse(f"{refusal}\n", TEXT, refusal.status)
    if not token:
        advice = "give a token with the metrics scope, as Authorization: Bearer TOKEN\n"
        return HttpResponse(advice, TEXT, 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Gauges()), CONTENT_TYPE_PLAIN_0_0_4)
