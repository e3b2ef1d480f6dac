"""Small calls, and the shortest ways to get them into the app."""

from autoreview.schema.calls import Call
from autoreview.schema.forms import parse_form
from autoreview.schema.verdicts import Suggestion, Verdict
from reviewer.models import Item, Status, StoredVerdict
from reviewer.services.intake import importing

PASSWORD = "correct horse battery"
FORM = parse_form(b"""
[fields.agent_name]
kind = "name"
triggers = ["your name"]

[fields.group_number]
kind = "code"
triggers = ["group number"]
pattern = "[A-Z0-9]{4,12}"
help = "Printed on the front of the member's card."

[fields.reference_number]
kind = "code"
triggers = ["reference number"]

[fields.effective_date]
kind = "date"
triggers = ["effective date"]
""")


def make_call(
    id="c1", fields=None, *, said="A D zero one five six", payer="Harborline", client="Alder", **more
):
    """A call in which the bot asks for the group number, and writes down AD0156 unless told otherwise."""
    turns = [
        {"speaker": "bot", "text": "What is the group number?"},
        {"speaker": "human", "text": said},
    ]
    return Call.model_validate(
        {
            "id": id,
            "turns": turns,
            "fields": {"group_number": "AD0156"} if fields is None else fields,
            "metadata": {"payer": payer, "client": client},
            **more,
        }
    )


def store(*calls, fair=False):
    """Import calls, leaving their fields pending. Returns their items in order."""
    outcomes = importing.calls_import(calls, fair=fair)
    assert not [outcome.problem for outcome in outcomes if outcome.problem]
    return list(Item.objects.filter(call__in=[outcome.call for outcome in outcomes]).order_by("pk"))


def queue(*calls):
    """Import calls and put their open fields in the review queue without running the engine."""
    items = Item.objects.filter(pk__in=[item.pk for item in store(*calls)])
    items.filter(status=Status.PENDING).update(status=Status.NEEDS_REVIEW)
    return list(items.order_by("pk"))


def explain(item, *suggestions, **more):
    """Give an item the evidence that scoring would: these suggestions, best first, from turns 0 and 1."""
    verdict = Verdict(
        **{
            "call": item.call.external_id,
            "field": item.field,
            "value": item.live_value,
            "decision": "flag",
            "probability": 0.4321,
            "suggestions": tuple(Suggestion(value, 0.4321, ("Heard so",)) for value in suggestions),
            "reasons": ("Alternative 2 reads it",),
            "held_back": "Below the threshold",
            "questions": (0,),
            "attempts": ((1,),),
            **more,
        }
    )
    StoredVerdict.objects.update_or_create(item=item, defaults={"content": StoredVerdict.encode(verdict)})
    return item
