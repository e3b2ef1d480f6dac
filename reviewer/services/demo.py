"""Fills the demo with the synthetic sample calls. Every step can be repeated after an interruption."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from autoreview.formats.records import Entry, Options
from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.calls import FieldValue
from autoreview.schema.errors import InputError
from autoreview.schema.forms import load_forms
from reviewer import engine
from reviewer.models import OPEN, Call, Installation, Item, ModelVersion, Role, Source, User
from reviewer.services import clock
from reviewer.services.accounts.second_factors import second_factor_reset
from reviewer.services.dashboard import tallies
from reviewer.services.decisions import Change, gold_status, items_change
from reviewer.services.intake import fields, importing, recordings
from reviewer.services.scoring import scorer, training

SAMPLE = Path(str(files("autoreview"))) / "sample" / "benefits"
TALK = SAMPLE.with_name("talk")
TALK_FORMS = ("benefits", "claims")
PRECISION = 0.98
AUDIT_RATE = 0.1  # more than the usual, so that a few hundred calls give the dashboard something to show
REPLAYED = timedelta(days=14)
SCORED_AFTER = timedelta(seconds=2)
REVIEWED_AFTER = timedelta(minutes=20)
REPLAY_USER = "replay"
BATCH = 100

Report = Callable[[str, float], None]


def demo_fill(report: Report) -> None:
    """Train on the earlier calls, replay later ones as the past fortnight, and queue the last as new work."""
    form_files = [SAMPLE / "fields.toml", *(TALK / f"{name}.toml" for name in TALK_FORMS)]
    fields.fields_load(load_forms(form_files), replace=True)
    Installation.objects.update(audit_rate=AUDIT_RATE)
    history = _read(SAMPLE / "train.jsonl.gz") + _talk("train")
    for batch in _batches(history, "Importing the reviewed history", report):
        importing.calls_import(batch, fair=True)
    _train(report)

    later = _read(SAMPLE / "dev.jsonl.gz")
    past, new = [call for call in later if not call.audio], [call for call in later if call.audio]
    scorer.calls_rescan()  # frees the calls that an interrupted run had claimed
    _replay(past, report)
    importing.calls_import([_without_gold(call) for call in _in_turn(new, _talk("dev"))])
    scorer.score_all()
    for call in new:
        with (SAMPLE / str(call.audio)).open("rb") as audio:
            recordings.recording_attach(Call.objects.get(external_id=call.id), audio, audio.name)
    tallies.tallies_expire()


def demo_logins() -> dict[str, str]:
    """One user for each role, by name, with a new password and no second factor."""
    passwords = {role.value: secrets.token_hex(8) for role in reversed(Role)}
    for role, password in passwords.items():
        user, _ = User.objects.get_or_create(username=role)
        user.role, user.is_active = role, True
        user.set_password(password)
        user.save()
        second_factor_reset(user)
    return passwords


def _read(path: Path) -> list[EngineCall]:
    with path.open("rb") as file:
        records = engine.read_stream(file, path.name, Options())
        return [record.call for record in records if isinstance(record, Entry)]


def _talk(split: str) -> list[EngineCall]:
    return _in_turn(*(_read(TALK / f"{name}-{split}.jsonl.gz") for name in TALK_FORMS))


def _in_turn(*lists: Sequence[EngineCall]) -> list[EngineCall]:
    """So that a visitor meets every form within the first few calls."""
    return [call for calls in zip_longest(*lists) for call in calls if call]


def _batches(calls: Sequence[EngineCall], stage: str, report: Report) -> Iterator[Sequence[EngineCall]]:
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
        raise InputError(f"The demo's model was not trained. {version.error}")


def _without_gold(call: EngineCall) -> EngineCall:
    live = {name: FieldValue(value=field.value) for name, field in call.fields.items()}
    return call.model_copy(update={"fields": live})


def _replay(calls: Sequence[EngineCall], report: Report) -> None:
    """Have them arrive, be scored and be reviewed over the past days."""
    start = timezone.now() - REPLAYED
    arrivals = {call.id: start + REPLAYED * index / len(calls) for index, call in enumerate(calls)}
    for batch in _batches(calls, "Verifying the latest calls", report):
        _arrive(batch, arrivals)
        with clock.replaying(SCORED_AFTER):
            scorer.score_all()
    with clock.replaying(REVIEWED_AFTER):
        _review(calls)


@transaction.atomic
def _arrive(calls: Sequence[EngineCall], times: Mapping[str, datetime]) -> None:
    for outcome in importing.calls_import([_without_gold(call) for call in calls]):
        if outcome.result == importing.Result.CREATED:
            Call.objects.filter(external_id=outcome.id).update(arrived_at=times[outcome.id])
            Item.objects.filter(call=outcome.call).update(arrived_at=times[outcome.id])


def _review(calls: Sequence[EngineCall]) -> None:
    """Settle what the model left from the sample's gold values, as a user who cannot log in."""
    user, _ = User.objects.get_or_create(username=REPLAY_USER, defaults={"is_active": False})
    forms = Installation.load().forms()
    golds = {(call.id, name): field.gold for call in calls for name, field in call.fields.items()}
    waiting = Item.objects.filter(status__in=OPEN, call__external_id__in=[call.id for call in calls])
    changes = []
    for item in waiting.select_related("call"):
        gold = golds.get((item.call.external_id, item.field))
        changes.append(Change(item, gold_status(item, gold, forms.named(item.form_id)), gold))
    items_change(changes, source=Source.PERSON, user=user)
