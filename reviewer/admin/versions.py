"""Models: retraining, each version's certificate, activation, rollback and retirement."""

from collections.abc import Callable
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.html import format_html_join
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from autoreview.schema.certificates import Certificate, FieldFigures
from autoreview.schema.errors import InputError
from reviewer import engine
from reviewer.admin.site import ReadOnlyAdmin
from reviewer.display import dashboard_plots
from reviewer.forms.inputs import precision_field
from reviewer.models import ModelVersion, User
from reviewer.services.promise import approval
from reviewer.services.scoring import language, retirement, training
from reviewer.services.scoring.fair_reviews import fair_reviews
from reviewer.services.supervision import alerts
from reviewer.templatetags.supervising import percent

State = ModelVersion.State
BADGES = {State.QUEUED: "info", State.TRAINING: "info", State.FAILED: "error"}


class RetrainForm(forms.Form):
    precision = precision_field(required=False)
    extras = forms.MultipleChoiceField(
        choices=[(extra.value, extra.value) for extra in engine.Extra], required=False
    )


def _tables(certificate: Certificate) -> list[tuple[str, bool, list[tuple[str, FieldFigures]]]]:
    """Each one's heading, whether it is of corrections, and its rows."""
    return [
        ("By field", False, [*certificate.fields.items()]),
        ("Nulls by field", False, [row for row in certificate.nulls.items() if row[1].labels]),
        ("Corrections by field", True, [*(certificate.corrections or {}).items()]),
    ]


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "status", "target", "outcome", "label_count", "requested_at", "requested_by"]
    list_select_related = ["requested_by"]
    list_per_page = 20

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        due = retirement.models_to_retire().filter(pk=OuterRef("pk"))
        return super().get_queryset(request).defer("form_json").annotate(is_due=Exists(due))

    @admin.display(description="Status")
    def status(self, version: ModelVersion) -> str:
        tone = "success" if version.active else BADGES.get(State(version.state), "")
        label = "Active" if version.active else version.get_state_display()
        badges = [(tone, label), *[("warning", "Holds erased calls")] * getattr(version, "is_due", False)]
        badges += [("warning", "Outdated")] * (version.state == State.READY and version.outdated)
        return format_html_join(" ", '<span class="badge {}">{}</span>', badges)

    @admin.display(description="Target")
    def target(self, version: ModelVersion) -> str:
        return f"{version.precision * 100:g}%"

    @admin.display(description="Certificate")
    def outcome(self, version: ModelVersion) -> str:
        certificate = version.certificate
        if not certificate or not certificate.certified:
            return version.error or ("" if version.is_running else "None")
        figures = certificate.fields.values()
        automation = sum(field.approved for field in figures) / sum(field.labels for field in figures)
        return f"Approves {percent(min(automation, 1))} of values"

    def get_urls(self) -> list[URLPattern]:
        views: dict[str, tuple[str, Any]] = {
            "retrain": ("retrain/", self.retrain_view),
            "progress": ("<int:pk>/progress/", self.progress_view),
            "activate": ("<int:pk>/activate/", self.activate_view),
            "retire": ("<int:pk>/retire/", self.retire_view),
        }
        return [
            path(route, self.admin_site.admin_view(view), name=f"reviewer_modelversion_{name}")
            for name, (route, view) in views.items()
        ] + super().get_urls()

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        pk = int(object_id) if object_id.isdecimal() else 0
        version = get_object_or_404(self.get_queryset(request), pk=pk)
        certificate, active = version.certificate, ModelVersion.current()
        context = {
            **self.admin_site.each_context(request),
            "title": str(version),
            "status": self.status(version),
            **language.recent_use(),
            "version": version,
            "certificate": certificate,
            "tables": _tables(certificate) if certificate else (),
            "correction_notice": approval.correction_notice(version) if version.active else "",
            "is_rollback": active and version.pk < active.pk and version.state == State.READY,
            "advice": fair_reviews().advice if version.active and not version.certified else (),
            "is_paused": version.active and approval.current_pause(),
            "suspended": approval.suspended_fields(version),
            "curve": dashboard_plots.automation_curve(certificate)
            if certificate and certificate.curve
            else None,
        }
        return render(request, "admin/reviewer/modelversion/detail.html", context)

    @method_decorator(require_POST)
    def retrain_view(self, request: HttpRequest) -> HttpResponseBase:
        form = RetrainForm(request.POST)
        try:
            if "extras" in form.errors:
                raise InputError("The extras to choose from are audio, llm and lora.")
            if not form.is_valid():
                raise InputError("The precision target is a percentage from 50 to 99.99, such as 99.")
            precision, user = form.cleaned_data["precision"], cast(User, request.user)
            version = training.retrain_request(
                precision=precision, user=user, extras=form.cleaned_data["extras"]
            )
        except InputError as error:
            messages.error(request, str(error))
            return redirect("admin:reviewer_modelversion_changelist")
        self.log_change(request, version, f"Retrain requested, at a target of {self.target(version)}")
        return redirect("admin:reviewer_modelversion_change", version.pk)

    def progress_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(ModelVersion, pk=pk)
        if not version.is_running:
            return HttpResponseClientRefresh()
        return render(request, "admin/reviewer/modelversion/progress.html", {"version": version})

    @method_decorator(require_POST)
    def activate_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        state = f"active, and the precision target is {self.target(get_object_or_404(ModelVersion, pk=pk))}"
        return self._act(request, pk, training.model_activate, "Activated", state)

    @method_decorator(require_POST)
    def retire_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        return self._act(request, pk, retirement.model_retire, "Retired", "retired")

    def _act(
        self, request: HttpRequest, pk: int, service: Callable[[ModelVersion], None], deed: str, state: str
    ) -> HttpResponseBase:
        version = get_object_or_404(ModelVersion, pk=pk)
        try:
            service(version)
        except InputError as error:
            messages.error(request, str(error))
        else:
            self.log_change(request, version, deed)
            alerts.alerts_update()
            messages.success(request, f"{version} is {state}.")
        return redirect("admin:reviewer_modelversion_change", pk)
