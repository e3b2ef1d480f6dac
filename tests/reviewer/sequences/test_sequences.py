"""Seeded random sequences through the services. Most faults of the promise lay in an order of events."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from django.db import transaction
from django.utils import timezone

from autoreview.model import Model
from autoreview.schema.certificates import Certificate, FieldFigures
from autoreview.schema.profiles import Promise
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.models import Installation
from reviewer.services.intake import importing
from reviewer.services.scoring import scorer
from tests.reviewer.sequences.inspector import Inspector
from tests.reviewer.sequences.world import CLIENTS, TARGETS, World
from tests.reviewer.supervising.helpers import DOUBTFUL, covering

pytestmark = pytest.mark.slow
SEEDS = range(2)  # try many more after a change to the services


def train_quickly(calls, forms, *, precision, fair, **_):
    """In place of training: six reviewed fair calls earn a certificate, for their commonest bot."""
    reviewed = [call for call in calls if call.id in fair and all(f.reviewed for f in call.fields.values())]
    bots = Counter(call.tag("bot_version") for call in reviewed)
    counts = {"labels": 9, "right": 9, "approved": 9, "errors": 0, "interval": (0.5, 1)}
    figures = FieldFigures(target=precision, threshold=0.9 if len(reviewed) >= 6 else None, note="", **counts)
    values = covering(*(bot for bot, _ in bots.most_common(1)))
    nulls = [each.model_copy(update={"promise": Promise(nulls=True)}) for each in values]
    fields = dict.fromkeys(forms.scored, figures)
    certificate = Certificate(target=precision, fields=fields, nulls=fields, coverage=values + nulls)
    return replace(Model.untrained(forms), certificate=certificate)


def check_quickly(model, calls, forms, llm):
    """In place of scoring: a certified model approves all but one value."""
    certified = bool(model.certificate and model.certificate.certified)
    decisions = {True: "approve", False: "flag"}
    return [
        Verdict(
            call.id, name, f.value, decisions[certified and f.value != DOUBTFUL], 0.9, (), (), None, certified
        )
        for call in calls
        for name, f in call.fields.items()
    ]


@pytest.fixture
def run(form, supervisor, make_user, monkeypatch):
    """Plays a sequence, undoes it, and counts what it met. `bot` is a version and its error rate."""
    limited = [make_user(client.lower(), clients=[client]) for client in CLIENTS]

    def run(seed, bot, *, history, steps, train=engine.train):
        world, taken = World(random.Random(seed), supervisor), []
        inspector = Inspector(world, limited)

        def train_checked(*args, **options):
            inspector.check_training(options["fair"])
            return train(*args, **options)

        monkeypatch.setattr(engine, "train", train_checked)
        monkeypatch.setattr(importing, "LOTTERY", world.rng)
        monkeypatch.setattr(timezone, "now", world.now)
        with transaction.atomic():
            Installation.objects.update(audit_rate=0.6, precision=TARGETS[0])
            world.arrive(history, history=True)
            world.retrain()
            try:
                inspector.check()
                world.bot, world.error_rate = bot
                for step in world.plan(steps):
                    taken.append(step.__name__)
                    step()
                    inspector.check()
            except Exception as error:
                error.add_note(f"Seed {seed}, after {', '.join(taken)}")
                raise
            transaction.set_rollback(True)
        return inspector.seen

    yield run
    scorer._model.cache_clear()


@pytest.mark.parametrize(
    ("bot", "outcome"),
    [(("1", 0.9), "pauses"), (("2", 0), "approvals after probation")],
    ids=["worse", "new"],
)
def test_with_a_stand_in_for_the_engine(run, monkeypatch, bot, outcome):
    monkeypatch.setattr(Model, "check", check_quickly)
    seen = sum((run(seed, bot, history=8, steps=40, train=train_quickly) for seed in SEEDS), Counter())
    assert seen["approvals"]
    assert seen[outcome]


def test_with_the_real_engine(run):
    seen = run(1, ("1", 0), history=70, steps=20)
    assert seen["approvals"]
    assert seen["recalled"]
