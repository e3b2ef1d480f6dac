"""Fills the demo with the synthetic sample calls. Every step can be repeated after an interruption."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from importlib.resources import files
from pathlib import Path

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from reviewer import engine
from reviewer.models import OPEN, Call, Installation, Item, ModelVersion, Role, User
from reviewer.services import fields, importing, recordings, scoring, tallies, training

SAMPLE = Path(str(files("autoreview"))) / "sample" / "benefits"
PRECISION = 0.98
AUDIT_RATE = 0.1  # more than the usual, so that a few hundred calls give the dashboard something to show
REPLAYED = timedelta(days=14)
BATCH = 100

Report = Callable[[str, float], None]


def demo_fill(report: Report) -> None:
    """Train on the earlier calls, replay later ones as the past fortnight, and queue the last as new work."""
    fields.fields_load(engine.load_form(SAMPLE / "fields.toml"))
    Installation.objects.update(audit_rate=AUDIT_RATE)
    for batch in _batches(_read("train.jsonl.gz"), "Importing the reviewed history", report):
        importing.calls_import(batch, fair=True)
    _train(report)

    later = _read("dev.jsonl.gz")
    past, new = [call for call in later if not call.audio], [call for call in later if call.audio]
    scoring.calls_rescan()  # frees the calls that an interrupted run had claimed
    for batch in _batches(past + new, "Verifying the latest calls", report):
        importing.calls_import([_without_gold(call) for call in batch])
        scoring.score_all()
    _replay(past)
    for call in new:
        with (SAMPLE / str(call.audio)).open("rb") as audio:
            recordings.recording_attach(Call.objects.get(external_id=call.id), audio, audio.name)
    tallies.tallies_expire()


def demo_logins() -> dict[str, str]:
    """One user for each role, by name, with a new password."""
    passwords = {role.value: secrets.token_hex(8) for role in reversed(Role)}
    for role, password in passwords.items():
        user, _ = User.objects.get_or_create(username=role)
        user.role, user.is_active = role, True
        user.set_password(password)
        user.save()
    return passwords


def _read(name: str) -> list[engine.Call]:
    return [call for call in engine.read_calls(SAMPLE / name) if isinstance(call, engine.Call)]


def _batches(calls: Sequence[engine.Call], stage: str, report: Report) -> Iterator[Sequence[engine.Call]]:
    for start in range(0, len(calls), BATCH):
        report(stage, start / len(calls))
        yield calls[start : start + BATCH]


def _train(report: Report) -> None:
    if ModelVersion.current():
        return
    version = training.retrain_request(precision=PRECISION)
    training.retrain_run(version.pk, lambda stage, share: report("Training and certifying a model", share))
    version.refresh_from_db()
    if not version.active:
        raise engine.InputError(f"The demo's model was not trained. {version.error}")


def _without_gold(call: engine.Call) -> engine.Call:
    live = {name: engine.FieldValue(value=field.value) for name, field in call.fields.items()}
    return call.model_copy(update={"fields": live})


@transaction.atomic
def _replay(calls: Sequence[engine.Call]) -> None:
    """Spread their arrivals over the past days, and settle what the model left from the sample's gold."""
    items = Item.objects.filter(call__external_id__in=[call.id for call in calls])
    flagged = set(items.filter(status__in=OPEN).values_list("call__external_id", "field"))
    importing.calls_amend(
        [
            (call.id, {name: field for name, field in call.fields.items() if (call.id, name) in flagged})
            for call in calls
        ]
    )
    start = timezone.now() - REPLAYED
    for index, call in enumerate(calls):
        Call.objects.filter(external_id=call.id).update(arrived_at=start + REPLAYED * index / len(calls))
    items.update(arrived_at=Subquery(Call.objects.filter(pk=OuterRef("call_id")).values("arrived_at")))
