from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import RedirectView

from reviewer.api import api, metrics
from reviewer.views import calls, desk, errors, files, recordings, review, second_reviews

handler500 = errors.server_error
urlpatterns = [
    path("", login_not_required(RedirectView.as_view(pattern_name="review"))),
    path("review/", desk.review, name="review"),
    path("review/settle/", review.settle, name="review_settle"),
    path("review/not-given/", review.not_given, name="review_not_given"),
    path("review/dismiss/", review.dismiss, name="review_dismiss"),
    path("review/escalate/", review.escalate, name="review_escalate"),
    path("review/skip/", review.skip, name="review_skip"),
    path("review/unskip/", review.unskip, name="review_unskip"),
    path("review/undo/", review.undo, name="review_undo"),
    path("review/add-row/", review.add_row, name="review_add_row"),
    path("review/remove-row/", review.remove_row, name="review_remove_row"),
    path("review/read/", review.read, name="review_read"),
    path("review/next/", desk.next_call, name="review_next"),
    path("review/hold/", desk.hold, name="review_hold"),
    path("review/second/settle/", second_reviews.settle),
    path("review/second/not-given/", second_reviews.not_given),
    path("review/second/skip/", second_reviews.skip),
    path("review/second/unskip/", second_reviews.unskip),
    path("review/second/undo/", second_reviews.undo),
    path("escalations/", calls.escalations, name="escalations"),
    path("calls/", calls.search, name="calls"),
    path("calls/<int:pk>/", calls.detail, name="call"),
    path("calls/<int:pk>/erase/", calls.erase, name="call_erase"),
    path("calls/<int:pk>/recording/", recordings.recording, name="call_recording"),
    path("import/", files.upload, name="upload"),
    path("export/", files.export, name="export"),
    path("api/", api.urls),
    path("metrics", metrics.metrics),
    path("", include("reviewer.views.supervising_urls")),
    path(
        "", include("reviewer.views.accounts.urls")
    ),  # before the admin site, some of whose pages it replaces
    path("admin/", admin.site.urls),
]
