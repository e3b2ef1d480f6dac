"""A value that a model suggests from another call goes when that call does, wherever it was shown."""

import json
from importlib import import_module

import pytest
from django.apps import apps

from autoreview.schema.verdicts import Suggestion
from reviewer.models import Item, Recollection, StoredVerdict, Webhook
from reviewer.services.retention import erasure
from reviewer.services.scoring import scorer
from tests.reviewer.data.helpers import erase, retrain, table_texts
from tests.reviewer.factories import explain, make_call, queue, store
from tests.reviewer.outside import settle

SECRET, CLIPPED = "C8F1HD", "C8F1H"


def history(id, client="Alder"):
    fields = {"group_number": {"value": SECRET, "gold": SECRET}}
    store(make_call(id, fields, said="C 8 F 1 H D", client=client), fair=True)


def scored(id, client="Alder"):
    (item,) = store(make_call(id, {"group_number": CLIPPED}, said="C 8 F 1 H", client=client))
    scorer.score_all()
    return Item.objects.get(pk=item.pk)


def offered(item):
    return SECRET in [one.value for one in StoredVerdict.objects.get(item=item).verdict.suggestions]


def tables_with_secret():
    return {table for table, rows in table_texts().items() if SECRET in str(rows)}


@pytest.fixture
def trained(form):
    Webhook.objects.create(name="crm", url="https://crm.invalid/")
    history("first"), history("second")
    store(make_call("other", {"group_number": {"value": "AD0156", "gold": "AD0156"}}), fair=True)
    retrain()
    yield
    scorer._model.cache_clear()


def test_it_goes_with_the_last_call_that_holds_it_even_before_a_retrain(trained, reviewer):
    settled, waiting = scored("settled"), scored("waiting")
    assert (settled.suggestion, offered(waiting)) == (SECRET, True)
    settle(settled, reviewer, CLIPPED)
    erase("second")
    assert (offered(settled), offered(waiting)) == (True, True)
    assert {"reviewer_feedentry", "reviewer_delivery"} < tables_with_secret()
    erase("first")
    assert not offered(scored("later"))
    assert tables_with_secret() == {"reviewer_modelfile"}
    retrain()
    assert tables_with_secret() == set()


def test_a_suggestion_that_a_reviewer_took_is_that_calls_own(trained, reviewer):
    settle(item := scored("taken"), reviewer, SECRET)
    erase("first"), erase("second")
    assert Item.objects.values_list("value", "suggestion").get(pk=item.pk) == (SECRET, SECRET)


def test_another_client_is_shown_nothing_of_it(trained, api, client, make_user):
    item = scored("theirs", client="Birch")
    client.force_login(make_user("bo", clients=["Birch"]))
    for reply in (client.get(f"/review/?item={item.pk}"), api.get("/api/calls/theirs")):
        assert (CLIPPED in reply.text, SECRET in reply.text) == (True, False)


def test_an_upgrade_clears_what_was_suggested_across_clients_before(form):
    history("first")
    ours, theirs = queue(*(make_call(id, {"group_number": CLIPPED}, client=id) for id in ("Alder", "Birch")))
    lines = (
        f"No alternative reads {SECRET}; the nearest is {CLIPPED}",
        "Confirmed once before for this payer",
    )
    for item in (ours, theirs):
        verdict = json.loads(explain(item, reasons=lines[:1]).evidence.content)
        verdict["suggestions"] = [{"value": SECRET, "probability": 0.9, "evidence": lines}]
        StoredVerdict.objects.filter(item=item).update(content=json.dumps(verdict))
    import_module("reviewer.migrations.0009_trace_stored_calls").trace_suggestions(apps, None)
    erasure.erasures_finish()
    assert (offered(ours), Recollection.objects.get().source.external_id) == (True, "first")
    assert SECRET not in StoredVerdict.objects.get(item=theirs).content


@pytest.mark.parametrize(
    ("name", "said", "stays"),
    [
        ("Zyxwyn K", "Zixwyn K", {"Alder"}),
        ("Zyxwyn Qorvath", "Zixwyn Korvath", set()),  # each client holds one of its parts
        ("Zyxwyn K", "Zyxwyn J", {"Alder", "Birch"}),  # the call itself has the rare part
        ("Karen K", "Karrn K", {"Alder", "Birch"}),  # the census does
        ("Jalyxa K", "Jalixa K", {"Alder", "Birch"}),  # no call does
    ],
)
def test_an_upgrade_clears_names_that_were_built_from_another_clients(form, name, said, stays):
    for gold, client in [("Zyxwyn T", "Alder"), ("Karen Qorvath", "Birch")]:
        store(make_call(gold, {"agent_name": {"value": gold, "gold": gold}}, client=client))
    line = f"No alternative reads {name}; the nearest is {said}"
    for client in ("Alder", "Birch"):
        fields = {"agent_name": said, "reference_number": f"{said} 06302026"}
        named, built = queue(make_call(client, fields, said=said, client=client))
        explain(named, suggestions=(Suggestion(name, 0.9, (line,)),), reasons=(line,))
        explain(built, f"{name} 06302026", derives_from=("agent_name",))
        Item.objects.filter(pk=named.pk).update(suggestion=name)
    import_module("reviewer.migrations.0009_trace_stored_calls").trace_name_parts(apps, None)
    erasure.erasures_finish()
    assert set(Item.objects.filter(suggestion=name).values_list("client", flat=True)) == stays
    shown = StoredVerdict.objects.filter(content__contains=name).values_list("item__client", flat=True)
    assert sorted(shown) == sorted(2 * [*stays])
