"""Builds small calls, and reads them as a user of the engine would."""

import pytest

from autoreview.link.gathering import gather
from autoreview.model import Model
from autoreview.schema.calls import Call
from autoreview.schema.forms import FieldDefinition, Form

READERS_MISS = pytest.mark.xfail(reason="a known miss of the shipped reader", raises=AssertionError)
TRIGGERS = {
    "code": "group number",
    "name": "your name",
    "date": "effective date",
    "boolean": "prior authorization",
    "money": "amount",
    "percent": "coinsurance",
    "number": "visit limit",
    "phone": "phone number",
    "email": "email",
    "choice": "plan type",
    "text": "employer",
    "address": "mailing address",
}
LABELS = {"boolean": "Prior authorization is required", "name": "Representative's name"}
QUESTIONS = {"boolean": "Is prior authorization required?", "name": "May I have your name?"}
CHOICES = ("HMO", "PPO", "EPO", "Medicare Advantage")


def form_of(kind, locale="en-US", **options):
    options = {"label": LABELS.get(kind, TRIGGERS[kind].capitalize()), **options}
    options = {"triggers": [TRIGGERS[kind]], "choices": CHOICES if kind == "choice" else (), **options}
    return Form(locale=locale, fields={"value": FieldDefinition(kind=kind, **options)})


def turns_of(script):
    """` / ` separates turns, `Bot:` and `Other:` mark speakers, and ` | ` separates alternatives."""
    turns = []
    for line in script.split(" / "):
        speaker, _, text = line.partition(": ")
        if speaker in ("Bot", "Other"):
            turns.append({"speaker": speaker.lower(), "text": text})
        else:
            turns.append({"speaker": "human", "alternatives": [{"text": text} for text in line.split(" | ")]})
    return turns


def call_of(script, fields, **more):
    return Call.model_validate({"id": "c1", "turns": turns_of(script), "fields": fields, **more})


def answer(kind, script, live=None, **more):
    """A call in which the bot asks for a value of this kind."""
    question = QUESTIONS.get(kind, f"What is the {TRIGGERS[kind]}?")
    return call_of(
        script if script.startswith("Bot:") else f"Bot: {question} / {script}", {"value": live}, **more
    )


def first_suggestion(call, form, name="value"):
    verdict = next(v for v in Model.untrained(form).check([call]) if v.field == name)
    return verdict.suggestions[0].value if verdict.suggestions else None


def veto_of(call, form, name="value"):
    return next(entry for entry in Model.untrained(form).scores([call]) if entry.evidence.name == name).veto


def evidence_of(kind, script, live=None):
    return gather(answer(kind, script, live), form_of(kind))[0]
