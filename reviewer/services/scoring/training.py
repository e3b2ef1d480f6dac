"""Retraining: from the request, through the gold values, to an active model."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Prefetch
from django.utils import timezone

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Forms
from autoreview.schema.hearings import listening_outcome
from reviewer import engine
from reviewer.models import Call, EarlierRevision, Installation, Item, ModelFile, ModelVersion, User
from reviewer.services.enqueuing import Job, enqueue
from reviewer.services.promise import approval
from reviewer.services.scoring import fair_reviews, hearings, inputs, language, listening, retirement
from reviewer.services.scoring.scorer import calls_rescan

State = ModelVersion.State
TRAINING_LOCK = (2, 0)
READ_BATCH = 500
HEARING_SHARE = 0.5  # of the progress bar, in a retrain that listens

logger = logging.getLogger(__name__)


@transaction.atomic
def retrain_request(
    *, precision: float | None = None, user: User | None = None, extras: Sequence[str] | None = None
) -> ModelVersion:
    """Queue a retrain, or return the one that is already queued. `precision` becomes the standing target.

    `extras` are what `--with` would name; None keeps those of the active model. Raises `InputError` if
    there is nothing to learn from, the target is out of range, or an extra is not set up.
    """
    language.extras_named(extras or ())
    if extras is None:
        extras = active.extras if (active := ModelVersion.current()) else []
    if precision is not None and not 0.5 <= precision <= 0.9999:
        raise InputError("The precision target is a share from 0.5 to 0.9999, such as 0.99.")
    if not Item.objects.labelled().exists():
        raise InputError("There is nothing to learn from yet: review some fields or import gold values.")
    installation = Installation.lock()
    if precision is not None:
        installation.precision = precision
        installation.save(update_fields=["precision"])
    version, _ = ModelVersion.objects.update_or_create(
        state=State.QUEUED,
        defaults={"precision": installation.precision, "requested_by": user, "extras": sorted(set(extras))},
    )
    enqueue(Job.RETRAIN, version.pk)
    return version


def retrain_run(version_pk: int, report: Callable[[str, float], None] | None = None) -> bool:
    """Train, certify and activate a queued version. A failure is recorded on it, and the active model stays.

    Either way, the inactive models that learned from erased calls are retired.
    Returns False at once if the version is not queued, or another retrain is running.
    """
    version = ModelVersion.objects.filter(pk=version_pk)
    with _training_lock() as locked:
        if not locked:
            return False
        _fail_dead()
        if not version.filter(state=State.QUEUED).update(state=State.TRAINING, started_at=timezone.now()):
            return False
        try:
            _train(version.get(), report)
        except InputError as error:
            _fail(version_pk, str(error))
        except Exception as error:
            logger.exception("Training model %s failed", version_pk)
            _fail(version_pk, f"Training stopped with {type(error).__name__}; the log has the traceback.")
    return True


@transaction.atomic
def model_activate(version: ModelVersion) -> None:
    """Roll back, or forward, to `version` and its target. No retrain keeps the target that this undoes."""
    _activate(version)
    Installation.objects.update(precision=version.precision)
    others = ModelVersion.objects.exclude(precision=version.precision)
    others.filter(state=State.QUEUED).update(precision=version.precision)
    others.filter(state=State.TRAINING).update(
        state=State.FAILED,
        error=f"It was abandoned when {version}, with another target, was activated.",
        finished_at=timezone.now(),
    )


def _activate(version: ModelVersion) -> None:
    """Also rescans the waiting fields."""
    Installation.lock()
    if ModelVersion.objects.filter(pk=version.pk, state=State.RETIRED).exists():
        raise InputError(f"{version} is retired and its file is deleted, so it cannot be activated.")
    ready = ModelVersion.objects.filter(pk=version.pk, state=State.READY)
    if not ready.exists():
        raise InputError(f"{version} is not a finished model, so it cannot be activated.")
    ModelVersion.objects.filter(active=True).update(active=False)
    ready.update(active=True, activated_at=timezone.now())
    version.refresh_from_db()
    calls_rescan()


def retrains_fail_dead() -> None:
    """Fail the retrains whose process has died."""
    if ModelVersion.objects.filter(state=State.TRAINING).exists():
        with _training_lock() as locked:
            if locked:
                _fail_dead()


@contextmanager
def _training_lock() -> Iterator[bool]:
    """Held while training. Postgres frees it when its holder dies, however that happens."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", TRAINING_LOCK)
        (locked,) = cursor.fetchone()
    try:
        yield locked
    finally:
        if locked:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s, %s)", TRAINING_LOCK)


def _fail_dead() -> None:
    for pk in ModelVersion.objects.filter(state=State.TRAINING).values_list("pk", flat=True):
        _fail(pk, "The process that was training it stopped. Retrain to try again.")


def _fail(version_pk: int, error: str) -> None:
    ModelVersion.objects.filter(pk=version_pk).update(
        state=State.FAILED, error=error, finished_at=timezone.now()
    )
    retirement.models_retire_inactive()


def _train(version: ModelVersion, report: Callable[[str, float], None] | None) -> None:
    progress = _progress_writer(version, report)
    progress("Reading the reviewed calls", 0)
    installation = Installation.load()
    forms = installation.forms()
    calls, pause = fair_reviews.training_calls(), approval.last_pause()
    version.after_pause = pause.pk if pause else 0
    fair_ids = set(calls.filter(fair_reviews.may_certify(pause)).values_list("external_id", flat=True))
    pks = list(calls.values_list("pk", flat=True))
    hearing_share = HEARING_SHARE if (listens := engine.Extra.AUDIO in version.extras) else 0
    if listens:
        listening.hear_for_training(pks, forms, lambda stage, done: progress(stage, hearing_share * done))
    model = engine.train(
        calls_with_gold(pks, forms, heard=listens),
        forms,
        precision=version.precision,
        fair=fair_ids,
        progress=lambda stage, done: progress(stage, hearing_share + (1 - hearing_share) * done),
        extras=language.extras_named(version.extras),
        auto_correct=installation.auto_correct,
    )
    _save(version, model, pks)


def calls_with_gold(pks: Sequence[int], forms: Forms, heard: bool = False) -> Iterator[EngineCall]:
    """A few at a time: the engine keeps only what it needs of each."""
    items = Item.objects.defined().only(*inputs.COLUMNS)
    first = EarlierRevision.objects.filter(first_scored=True).exclude(call__fairness="")
    calls = (
        Call.objects.filter(crashed=False)
        .select_related("transcript")
        .prefetch_related(Prefetch("items", items.order_by("pk")), Prefetch("earlier_revisions", first))
    )
    for start in range(0, len(pks), READ_BATCH):
        batch = pks[start : start + READ_BATCH]
        stored = hearings.hearings_stored(batch) if heard else {}
        for call in calls.filter(pk__in=batch).order_by("pk"):
            if fields := inputs.fields_to_learn(call.items.all(), forms.named(call.form_id)):
                given = inputs.as_first_scored(call.for_engine(fields), call.earlier_revisions.all())
                yield hearings.as_heard(given, stored.get(call.pk))


def _progress_writer(
    version: ModelVersion, report: Callable[[str, float], None] | None
) -> Callable[[str, float], None]:
    written_at = 0.0

    def write(stage: str, share: float) -> None:
        nonlocal written_at
        if stage != version.stage or time.monotonic() - written_at > 0.5:
            version.stage, version.progress, written_at = stage, share, time.monotonic()
            version.save(update_fields=["stage", "progress"])
            if report:
                report(stage, share)

    return write


@transaction.atomic
def _save(version: ModelVersion, model: "engine.Model", call_pks: list[int]) -> None:
    Installation.lock()
    if not ModelVersion.objects.filter(pk=version.pk, state=State.TRAINING).exists():  # abandoned meanwhile
        return
    format_version, content = engine.model_file(model)
    ModelFile.objects.create(
        version=version, format_version=format_version, content=content, trained_on=call_pks
    )
    certificate = model.certificate
    version.state, version.stage, version.progress, version.finished_at = State.READY, "", 1, timezone.now()
    version.call_count, version.label_count = len(call_pks), model.label_count
    version.pseudo_label_count = model.pseudo_label_count
    version.policy, version.listener = model.policy, model.listener
    version.certified = bool(certificate and certificate.certified)
    version.certificate_json = certificate.model_dump(mode="json") if certificate else None
    version.findings = model.cascade.summary() if model.cascade else []
    if engine.Extra.AUDIO in version.extras:
        version.findings.append(listening_outcome(model.listener, certificate))
    version.form_json = [form.model_dump(mode="json") for form in model.forms]
    version.save()
    _activate(version)
    retirement.models_retire_inactive()
    retirement.certificates_forget_erased()  # a call may have been erased since it was read
