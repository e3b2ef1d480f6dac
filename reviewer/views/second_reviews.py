"""The review screen's actions in a second review. No answer says whether the first reviewer agreed."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpResponse

from autoreview.schema.errors import InputError
from reviewer.display.blind_sheet import blind_state
from reviewer.display.notices import Notice
from reviewer.forms.review import DecisionForm
from reviewer.models import SecondReview
from reviewer.services.review import queue, second_answers, second_sample
from reviewer.services.review.objections import OddValue
from reviewer.views.roles import Request, View
from reviewer.views.sheets import answer, blind_sheet_of, desk_action, form_of

NOT_NEEDED = Notice("Nothing was changed: that second review is no longer yours to give.", "warning")


def second_action(view: Callable[[Request, SecondReview], HttpResponse]) -> View:
    @wraps(view)
    def found(request: Request) -> HttpResponse:
        data = DecisionForm.read(request.POST)
        named = second_sample.blind_for(request.user).filter(pk=data["version"], item=data["item"])
        try:
            if review := named.select_related("item").first():
                return view(request, review)
        except second_answers.Gone:
            pass
        return answer(409, notice=NOT_NEEDED, item=data["item"], state={"status": "aside"})

    return desk_action(found)


@second_action
def settle(request: Request, review: SecondReview) -> HttpResponse:
    return _give(request, review, request.POST.get("value", ""))


@second_action
def not_given(request: Request, review: SecondReview) -> HttpResponse:
    return _give(request, review, None)


@second_action
def skip(request: Request, review: SecondReview) -> HttpResponse:
    queue.rows_skip(SecondReview.objects.filter(pk=review.pk), request.user)
    notice = Notice(f"{_label(review)}: skipped.", "info")
    return answer(notice=notice, item=review.item_id, state={"is_skipped": True})


@second_action
def unskip(request: Request, review: SecondReview) -> HttpResponse:
    queue.rows_unskip(SecondReview.objects.filter(pk=review.pk), request.user)
    notice = Notice("Back in your queue.", "info")
    return answer(notice=notice, item=review.item_id, state={"is_skipped": False})


@second_action
def undo(request: Request, review: SecondReview) -> HttpResponse:
    second_answers.second_review_undo(review, request.user)
    notice = Notice(f"Undone. Your second review of {_label(review)} is open again.", "info")
    return answer(notice=notice, item=review.item_id, sheet=blind_sheet_of(review.call_id, request.user))


def _give(request: Request, review: SecondReview, text: str | None) -> HttpResponse:
    user, insist = request.user, request.POST.getlist("insist")
    try:
        given = second_answers.second_review_give(review, text, user, form_of(review.item), insist=insist)
    except InputError as error:
        return answer(422, problem=str(error), insist=error.keys if isinstance(error, OddValue) else [])
    notice = Notice(f"{_label(review)}: your second review is saved, as {given.second_value or 'not given'}.")
    return answer(notice=notice, item=review.item_id, state=blind_state(given, user))


def _label(review: SecondReview) -> str:
    return form_of(review.item).value_label(review.item.field)
