"""Finds what the admins should hear about, and tells them once for each occurrence."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.mail import send_mass_mail
from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from reviewer import engine
from reviewer.models import (
    Alert,
    Call,
    Delivery,
    Installation,
    Item,
    ModelVersion,
    Outage,
    Role,
    Scan,
    User,
    Webhook,
)
from reviewer.runtime import disk
from reviewer.services.promise import approval, probation
from reviewer.services.retention import expiry, loose_recordings
from reviewer.services.scoring import listening, retirement
from reviewer.services.supervision import work_alerts

Kind = Alert.Kind
Finding = tuple[str, str, str]  # kind, subject and message

RECENT_CALLS = 100
EARLIER_CALLS = 1000
ENOUGH_VALUES = 20
ENOUGH_CALLS = 3  # a stray call on probation is listed, but raises no alert
LINGER = timedelta(hours=1)  # a rate that hovers at its limit must not send an email at each crossing
DISK_MESSAGES = {
    disk.Room.LOW: "Little room is left. Once it is gone, calls are refused and no decision can be saved.",
    disk.Room.FULL: "Calls are refused, and no decision can be saved, until there is room again.",
}

logger = logging.getLogger(__name__)


def banners() -> QuerySet[Alert]:
    return Alert.objects.filter(resolved_at=None, dismissed_at=None).order_by("raised_at")


def alert_dismiss(pk: int) -> None:
    """Hide a banner. A pause's stays until the pause is lifted."""
    Alert.objects.filter(pk=pk, dismissed_at=None).exclude(kind=Kind.PAUSE).update(
        dismissed_at=timezone.now()
    )


def alerts_update() -> None:
    """Open an alert for each new finding, and close those whose cause has gone."""
    findings = [
        *_pause(),
        *_probations(),
        *_outdated(),
        *_failed_retrain(),
        *_outages(),
        *_unheard(),
        *_shifts(),
        *_remains(),
    ]
    findings += [*_disk(), *_webhooks(), *work_alerts.findings()]
    found = [
        Alert.objects.get_or_create(kind=kind, subject=subject, resolved_at=None, defaults={"message": text})[
            0
        ]
        for kind, subject, text in findings
    ]
    now = timezone.now()
    lingering = Q(kind__in=[Kind.TRIGGER, Kind.FLAG_RATE], raised_at__gt=now - LINGER)
    gone = Alert.objects.filter(resolved_at=None).exclude(pk__in=[alert.pk for alert in found])
    gone.exclude(lingering).update(resolved_at=now)


@transaction.atomic
def alerts_email() -> None:
    """Email the open alerts to the admins. If the mail server fails, the next run tries again."""
    due = Alert.objects.filter(resolved_at=None, emailed_at=None).select_for_update(skip_locked=True)
    for alert in due.exclude(work_alerts.emails_resting()) if _admins_addresses() else ():
        with transaction.atomic():
            alert.emailed_at = timezone.now()
            alert.save(update_fields=["emailed_at"])  # first: on a full disk, every run would send it
            if not _email(alert):
                transaction.set_rollback(True)
                return


def full_disk_email() -> None:
    """For when the database has no room even for the alert."""
    if disk.is_news():
        _email(Alert(kind=Kind.DISK, message=DISK_MESSAGES[disk.Room.FULL]))


def _admins_addresses() -> list[str]:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True).exclude(email="")
    return list(admins.values_list("email", flat=True))


def _email(alert: Alert) -> bool:
    link = f"\n\n{settings.PUBLIC_URL}{reverse('approval')}" if settings.PUBLIC_URL else ""
    try:
        return bool(
            send_mass_mail([(f"Auto Review: {alert}", alert.message + link, None, _admins_addresses())])
        )
    except (OSError, ValueError) as error:
        logger.warning("Alert %s was not emailed: %s", alert.pk, type(error).__name__)
        return False


def _pause() -> Iterator[Finding]:
    if pause := approval.current_pause():
        advice = "Every value goes to review until a retrain earns a certificate on later calls."
        yield Kind.PAUSE, str(pause.pk), f"{pause} {advice}"


def _probations() -> Iterator[Finding]:
    """One for each profile, while such calls keep coming."""
    gate, told = probation.Gate(), set()
    running, since = gate.running(), approval.last_call_pk() - EARLIER_CALLS
    recent = Item.objects.filter(probation__in=running, call_id__gt=since)
    calls = dict(recent.values_list("probation").annotate(Count("call", distinct=True)))
    advice = "They go to review until their audits prove the target; Approval shows the progress."
    for row in running:
        if calls.get(row.pk, 0) >= ENOUGH_CALLS and row.profile not in told:
            told.add(row.profile)
            reason = gate.reason(row.profile, row.promise)
            yield Kind.PROBATION, str(row.pk), f"They are unlike the certified ones: {reason}. {advice}"


def _outdated() -> Iterator[Finding]:
    if (version := ModelVersion.current()) and version.outdated:
        yield Kind.OUTDATED, str(version.pk), approval.outdated_notice(version)


def _failed_retrain() -> Iterator[Finding]:
    last = ModelVersion.objects.filter(finished_at__isnull=False).order_by("-pk").first()
    if last and last.state == ModelVersion.State.FAILED:
        yield Kind.RETRAIN, str(last.pk), f"{last}: {last.error}"


def _outages() -> Iterator[Finding]:
    recent = Outage.objects.filter(last_at__gt=timezone.now() - LINGER)
    for reason in recent.values_list("reason", flat=True).distinct():
        yield Kind.OUTAGE, reason, f"{reason.rstrip('.')}. The fields that needed it went to review."


def _unheard() -> Iterator[Finding]:
    if listening.lacks_speech_model():
        message = "The speech model cannot be opened, so calls are judged without their recordings."
        yield Kind.UNHEARD, "", f"{message} The server's log says why."


def _remains() -> Iterator[Finding]:
    """Health data that should be gone, and is not."""
    if latest := retirement.models_to_retire().order_by("-pk").values_list("pk", flat=True).first():
        message = f"Model {latest} learned from calls since erased, and holds their values until a retrain."
        yield Kind.RETIRE, str(latest), message
    if notice := loose_recordings.undeleted_notice():
        yield Kind.UNDELETED, "", notice
    if (days := Installation.load().retention_days) and (notice := expiry.overdue_notice(days)):
        yield Kind.RETENTION, "", notice


def _disk() -> Iterator[Finding]:
    if (room := disk.room()) in DISK_MESSAGES:
        yield Kind.DISK, room, DISK_MESSAGES[room]


def _webhooks() -> Iterator[Finding]:
    for webhook in Webhook.objects.filter(active=False, gone_at__isnull=False):
        message = f"“{webhook}” answered 410. Its deliveries wait until an admin turns it on again."
        yield Kind.WEBHOOK_OFF, str(webhook.pk), message
    failed = Delivery.objects.filter(state=Delivery.State.FAILED).values_list("webhook_id", "webhook__name")
    for pk, name, last_at in failed.annotate(Max("due_at")):
        message = (
            f"Some results never reached “{name}”. An admin can send them again under Webhook deliveries."
        )
        yield Kind.UNDELIVERED, f"{pk} {last_at.date()}", message  # raised anew on each day with a failure


def _shifts() -> Iterator[Finding]:
    """Compare the latest calls with those before them."""
    latest = Call.objects.filter(scan=Scan.DONE).order_by("-pk").values_list("pk", flat=True)
    pks = list(latest[: RECENT_CALLS + EARLIER_CALLS])
    now, before = _Window(pks[:RECENT_CALLS]), _Window(pks[RECENT_CALLS:])
    forms = Installation.load().forms()
    labels = {name: forms.label(name) for name in forms.fields}
    for name in (name for name, definition in forms.scored.items() if definition.triggers):
        was, is_now = (window.asked(name, forms.fields[name][0].name) for window in (before, now))
        advice = "Compare its triggers with the bot's current wording."
        filled = now.share("filled_and_asked", "filled", name)
        if filled.total >= ENOUGH_VALUES and filled.rate < 0.5:
            message = f"The bot gave {labels[name]} in {filled.total} recent calls"
            message += f", but a trigger matched in {filled.hits}."
            yield Kind.TRIGGER, name, f"{message} {advice}"
        elif engine.shift(was, is_now) < 0:
            rates = f"{is_now.rate:.0%} of recent calls, down from {was.rate:.0%}"
            yield Kind.TRIGGER, name, f"A trigger of {labels[name]} matched in {rates}. {advice}"
    for name in ["", *now.fields]:
        earlier, recent = (window.share("flagged", "judged", name) for window in (before, now))
        if engine.shift(earlier, recent) > 0:
            values = f"recent {labels.get(name, name)} values" if name else "recent values"
            message = f"The model flagged {recent.rate:.0%} of {values}, up from {earlier.rate:.0%}."
            yield Kind.FLAG_RATE, name, f"{message} The bot, the recogniser or the payers may have changed."
            if not name:
                return


class _Window:
    """What scoring made of some calls, counted by field."""

    def __init__(self, call_pks: list[int]) -> None:
        items = Item.objects.defined().filter(call_id__in=call_pks, asked__isnull=False)
        filled = Q(live_value__isnull=False)
        rows = items.values("field_id").annotate(
            matched=Count("call", distinct=True, filter=Q(asked=True)),
            filled=Count("pk", filter=filled),
            filled_and_asked=Count("pk", filter=filled & Q(asked=True)),
            judged=Count("pk", filter=Q(certified=True)),
            flagged=Count("pk", filter=Q(certified=True, model_approved=False)),
        )
        self.fields: dict[str, dict[str, Any]] = {row["field_id"]: dict(row) for row in rows}
        # A call that came without fields and matched no trigger has no items, yet it was scored.
        scored = Q(bare=True) | Q(pk__in=items.values("call_id"))
        by_form = Call.objects.filter(scored, pk__in=call_pks).values_list("form").annotate(Count("pk"))
        self.calls: dict[str, int] = dict(by_form)

    def count(self, column: str, field: str) -> int:
        """An empty `field` stands for all of them."""
        return sum(row[column] for name, row in self.fields.items() if field in ("", name))

    def share(self, hits: str, total: str, field: str) -> engine.Share:
        return engine.Share(self.count(hits, field), self.count(total, field))

    def asked(self, field: str, form: str) -> engine.Share:
        return engine.Share(self.count("matched", field), self.calls.get(form, 0))
