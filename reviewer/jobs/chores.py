"""What the clock repeats. The sweeps enqueue whatever Postgres says is unfinished."""

from collections.abc import Callable

from django.db import DatabaseError

from reviewer.models import ModelVersion, RecordingCopy
from reviewer.runtime import disk
from reviewer.services import retrying
from reviewer.services.accounts import users
from reviewer.services.dashboard import tallies
from reviewer.services.delivery import webhooks
from reviewer.services.enqueuing import Job, enqueue, is_waiting
from reviewer.services.promise import audits, probation
from reviewer.services.retention import expiry
from reviewer.services.scoring import auto_retrain, claims, hearings, listening, training
from reviewer.services.supervision import alerts, measuring, recognition


def sweep_scoring() -> None:
    """Also fails the retrains, and frees the calls, of workers that died."""
    training.retrains_fail_dead()
    claims.claims_free_abandoned()
    if not is_waiting(Job.SCORE):
        claims.scoring_request(claims.calls_due()[: claims.BATCH_SIZE * claims.MAX_JOBS].count())
    if not is_waiting(Job.RETRAIN):
        for version in ModelVersion.objects.filter(state=ModelVersion.State.QUEUED):
            enqueue(Job.RETRAIN, version.pk)


def sweep_listening() -> None:
    hearings.holds_release()
    if not is_waiting(Job.LISTEN) and listening.hearings_due().exists():
        enqueue(Job.LISTEN)


def sweep_measuring() -> None:
    recognition.recognition_prepare()
    if not is_waiting(Job.MEASURE) and measuring.measurements_due().exists():
        enqueue(Job.MEASURE)


def sweep_deliveries() -> None:
    """Also starts the retries that have come due."""
    if not is_waiting(Job.DELIVER) and webhooks.webhooks_due().exists():
        enqueue(Job.DELIVER)
    if not is_waiting(Job.COPY_RECORDINGS) and retrying.due(RecordingCopy.objects.all()).exists():
        enqueue(Job.COPY_RECORDINGS)


def monitor() -> None:
    """Check the promise, tell the admins what they should hear, and retrain if that is due."""
    try:
        audits.audits_check()
        probation.probations_check()
        alerts.alerts_update()
        alerts.alerts_email()
        auto_retrain.retrain_if_due()
    except DatabaseError as error:
        if disk.failure_note(error):
            alerts.full_disk_email()
        raise


CHORES: tuple[Callable[[], object], ...] = (
    sweep_scoring,
    sweep_listening,
    sweep_measuring,
    sweep_deliveries,
    monitor,
    tallies.tallies_refresh,
    expiry.retention_apply,
    users.logins_prune,
)
