"""Taking results out."""

from typing import Any

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import BaseModel
from pydantic_core import to_json

from reviewer.api import bodies
from reviewer.api.auth import READ, Request
from reviewer.api.bodies import errors
from reviewer.models import Access, FeedEntry
from reviewer.services.access import access_log, calls_of, via_token
from reviewer.services.delivery import feed
from reviewer.services.delivery.results import Result, results_of

router = Router(auth=READ, tags=["Results out"])


class CallResults(BaseModel):
    id: str
    results: list[Result]


class Page(BaseModel):
    results: list[Result]
    next: str


@router.get("/results", response={200: Page, **errors(422)})
def follow_results(
    request: Request,
    after: str = Query("", pattern="^[0-9]{0,18}$", description="The last page's `next`"),
    limit: int = Query(1000, ge=1, le=feed.MAX_PAGE),
) -> HttpResponse:
    """Each settling, change and reopening, once and in order. An empty page means that you are up to date."""
    if after:
        feed.feed_acknowledge(request.auth, int(after))
    results, cursor = feed.feed_read(int(after or 0), limit)
    if results:
        page = FeedEntry.objects.filter(position__gt=int(after or 0), position__lte=cursor)
        access_log(Access.Kind.EXPORT, via=via_token(request.auth), detail="Results feed", **calls_of(page))
    return _json({"results": results, "next": str(cursor)})


@router.get("/calls/{path:id}", response={200: CallResults, **errors(404, 410)})
def get_call(request: Request, id: str) -> HttpResponse:
    """The current result of each field."""
    call = bodies.stored_call(id)
    access_log(Access.Kind.VIEW, via=via_token(request.auth), call_pk=call.pk)
    return _json({"id": id, "results": list(results_of(call.items.order_by("pk")))})


def _json(content: Any) -> HttpResponse:
    return HttpResponse(to_json(content), content_type="application/json")
