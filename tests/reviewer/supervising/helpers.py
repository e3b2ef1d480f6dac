"""A stand-in for a trained model, so that a test decides what gets approved."""

from datetime import timedelta
from itertools import count

from django.db.models import F
from django.utils import timezone

from autoreview.schema.certificates import Certificate, CurvePoint, FieldFigures
from autoreview.schema.profiles import Coverage, Profile, Promise
from autoreview.schema.verdicts import Suggestion, Verdict
from reviewer import engine
from reviewer.models import Call, Installation, Item, ModelVersion, Source
from reviewer.services.dashboard import tallies
from reviewer.services.decisions import Change, gold_status, items_change
from reviewer.services.promise import approval
from reviewer.services.review import reviewing, second_answers
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import FORM, make_call, store

GOOD, DOUBTFUL = "AD0156", "ZZ9999"
_ids = count()


class Judge:
    """Approves every live value but `DOUBTFUL`, and finds the question in calls that hold its trigger."""

    cascade = None
    trained_on = frozenset()

    def check(self, calls, forms, llm):
        return [self.judge(call, name, forms.for_call(call)) for call in calls for name in call.fields]

    def judge(self, call, name, form):
        value = call.fields[name].value
        return Verdict(
            call=call.id,
            field=name,
            value=value,
            decision="flag" if value in (None, DOUBTFUL) else "approve",
            probability=0.5,
            suggestions=(Suggestion(GOOD, 0.5),),
            reasons=(),
            certified=True,
            questions=(0,) if name in engine.asked_fields(call, form) else (),
        )


def install_judge(monkeypatch):
    monkeypatch.setattr(scorer, "_model", lambda version: Judge())
    return activate_model()


def activate_model(certified=True, form=FORM, reviews_needed=None, target=0.99, coverage=None):
    figures = {
        name: FieldFigures(
            target=definition.precision or target,
            threshold=0.9 if certified else None,
            note="" if certified else "too few labels",
            labels=500,
            right=450,
            approved=400 * certified,
            errors=1 * certified,
            interval=(0.986, 0.9999),
        )
        for name, definition in form.fields.items()
    }
    curve = [CurvePoint(target=t, automation=a, precision=0.997) for t, a in [(0.98, 0.85), (0.99, 0.8)]]
    certificate = Certificate(
        target=target, fields=figures, curve=curve, reviews_needed=reviews_needed, coverage=coverage
    )
    version = ModelVersion.objects.create(
        state="ready",
        precision=target,
        started_at=timezone.now(),
        finished_at=timezone.now(),
        certified=certified,
        after_pause=pause.pk if (pause := approval.last_pause()) else 0,
        certificate_json=certificate.model_dump(mode="json"),
        form_json=form.model_dump(mode="json"),
    )
    training.model_activate(version)
    return version


def arrive(number=1, value=GOOD, *, audit=False, fields=None, **more):
    """Import and score calls, all drawn by the lottery or none. Returns their items."""
    Installation.objects.update(audit_rate=int(audit))
    fields = {"group_number": value} if fields is None else fields
    items = store(*(make_call(f"call-{next(_ids)}", fields, **more) for _ in range(number)))
    scorer.score_all()
    return list(Item.objects.filter(pk__in=[item.pk for item in items]).order_by("pk"))


def review(items, user, gold=None, duration_s=None):
    """A person settles these as `gold`, or by default as their live values."""
    golds = [(item, gold or item.live_value) for item in items]
    changes = [Change(i, gold_status(i, value, FORM), value, duration_s=duration_s) for i, value in golds]
    items_change(changes, source=Source.PERSON, user=user)


def review_twice(items, first, second):
    """Each of the two is a person and their value, None for not given. Returns the items afterwards."""
    Installation.objects.update(second_review_rate=1)
    for item in items:
        seen = reviewing.Sighting(item, item.version, first[0])
        reviewing.item_settle(seen, first[1], FORM) if first[1] else reviewing.item_mark_not_given(
            seen, "not_said"
        )
        second_answers.second_review_give(item.second_reviews.get(), second[1], second[0], FORM)
    return list(Item.objects.filter(pk__in=[item.pk for item in items]).order_by("pk"))


def age(days):
    """Move everything stored so far into the past."""
    for model in (Call, Item):
        model.objects.update(arrived_at=F("arrived_at") - timedelta(days=days))
    tallies.tallies_expire()


def statuses(items):
    return [item.status for item in items]


def covering(*bots, proven=True):
    """A certificate's coverage, for the factories' calls from these bots."""
    figures = {"approved": 400, "errors": 1, "covered": True, "missed": False, "proven": proven}
    return [Coverage(profile=Profile(bot_version=bot), promise=Promise(), **figures) for bot in bots]
