"""Calls that give a group number and a name, and ways to follow what becomes of them."""

from autoreview.schema.calls import Call
from reviewer.models import Item
from reviewer.services.intake import importing
from reviewer.services.scoring import scorer
from tests.reviewer.supervising.helpers import GOOD

SAID, OTHER_SAID = "A D zero one five six", "K T four eight two one"
OTHER = "KT4821"


def revision(number=1, value=GOOD, *, id="c1", said=SAID, greeting="Hello", client="Alder", **more):
    talk = [greeting, "What is your name?", "Maria Lopez", "What is the group number?", said]
    turns = [{"speaker": "bot" if text.startswith("What") else "human", "text": text} for text in talk]
    fields = {"group_number": value, "agent_name": "Maria Lopez"}
    content = {"id": id, "revision": number, "turns": turns, "fields": fields}
    return Call.model_validate(content | {"metadata": {"client": client} if client else {}} | more)


def send(*calls, score=True):
    results = [outcome.result for outcome in importing.calls_import(calls)]
    if score:
        scorer.score_all()
    return results[0] if len(results) == 1 else results


def group(id="c1"):
    return Item.objects.get(call__external_id=id, field="group_number")


def name():
    return Item.objects.get(field="agent_name")


def state(item):
    return item.status, item.value, item.decided_by and item.decided_by.username
