"""The review screen's actions, through HTTP."""

import pytest
from django.contrib.messages import get_messages

from reviewer.models import Access, Call, Decision, Item, Source, Status
from reviewer.services.decisions import Change, items_change
from reviewer.services.delivery.feed import feed_read
from tests.reviewer.factories import explain, make_call, queue

HTMX = {"HX-Request": "true"}
ACTIONS = [
    ("settle", {"value": "AD0156"}),
    ("not-given", {"reason": "call_back"}),
    ("dismiss", {}),
    ("escalate", {"note": "Odd"}),
]


@pytest.fixture
def item(form, client, reviewer):
    client.force_login(reviewer)
    return explain(queue(make_call())[0], "8D0156", "AD0156")


def act(client, action, target, **data):
    data = {"item": target.pk, "version": target.version, **data}
    return client.post(f"/review/{action}/", data, headers=HTMX)


def stored(item):
    return Item.objects.get(pk=item.pk)


@pytest.mark.parametrize(
    ("typed", "status", "value"),
    [
        ("AD0156", "approved", "AD0156"),
        (" ad0156 ", "approved", "AD0156"),
        ("8d0156", "corrected", "8D0156"),
        ("00156", "corrected", "00156"),
    ],
)
def test_a_typed_value_becomes_the_gold_value(client, item, typed, status, value):
    assert "Nothing to review" in act(client, "settle", item, value=typed).text
    item = stored(item)
    assert (item.status, item.value, item.decider, item.is_labelled) == (status, value, "rita", True)


@pytest.mark.parametrize("insist", ["", "1"])
@pytest.mark.parametrize("typed", ["", "  ", "A\0B", "A" * 1001])
def test_what_cannot_be_a_value_is_refused_even_on_insisting(client, item, typed, insist):
    response = act(client, "settle", item, value=typed, insist=insist)
    assert response.status_code == 422
    assert "Save as typed" not in response.text
    assert not Decision.objects.exists()


@pytest.mark.parametrize("data", [{"version": "x"}, {"item": 10**30}, {"reason": "bored"}, {"reason": ""}])
def test_a_malformed_request_is_refused(client, item, data):
    assert act(client, "not-given", item, **{"reason": "call_back", **data}).status_code == 400


@pytest.mark.parametrize(("action", "data"), ACTIONS)
def test_a_repeated_submit_is_harmless_and_says_so(client, item, action, data):
    act(client, action, item, **data)
    assert "Already saved" in act(client, action, item, **data).text
    assert Decision.objects.count() == 1


@pytest.mark.parametrize(("action", "data"), ACTIONS)
def test_a_stale_submit_changes_nothing(client, item, supervisor, action, data):
    act(client, "settle", item, value="8D0156")
    client.force_login(supervisor)
    assert "was corrected to 8D0156 by rita" in act(client, action, item, **data).text
    assert stored(item).value == "8D0156"


@pytest.mark.parametrize(("action", "data"), [*ACTIONS, ("skip", {})])
def test_only_those_who_may_see_a_call_can_act_on_it(client, item, make_user, action, data):
    client.force_login(make_user("omar", clients=["Birch"]))
    response = act(client, action, item, **data)
    assert "Not saved" in response.text
    assert "AD0156" not in response.text
    client.logout()
    assert act(client, action, item, **data).status_code == 401
    assert (stored(item).version, stored(item).skipped_by) == (0, [])


def test_a_page_left_open_does_not_act_for_the_next_person_to_log_in(client, item, reviewer, supervisor):
    client.force_login(supervisor)
    assert act(client, "settle", item, value="AD0156", user=reviewer.pk).status_code == 401


def test_an_escalated_field_is_for_supervisors_only(client, item):
    act(client, "escalate", item, note="Odd")
    assert "Not saved" in act(client, "settle", stored(item), value="AD0156").text
    assert client.get(f"/review/?item={item.pk}").status_code == 302
    assert client.get("/review/?escalated=1").status_code == 403
    assert client.get("/escalations/").status_code == 403


def test_undo_reopens_once_and_only_ones_own_decision(client, item, reviewer, supervisor):
    act(client, "settle", item, value="8D0156")
    undo = {"decision": Decision.objects.get().pk}
    client.force_login(supervisor)
    assert "Nothing was undone" in act(client, "undo", item, **undo).text
    client.force_login(reviewer)
    assert "is open again" in act(client, "undo", item, **undo).text
    assert "Nothing was undone" in act(client, "undo", item, **undo).text
    item = stored(item)
    assert (item.status, item.value, item.is_labelled, item.version) == (Status.NEEDS_REVIEW, None, False, 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Karen T 0630", "Caren T 0630"),
        ("KARENT06302026", "CARENT06302026"),
        ("karen-t-06/30/26", "caren-t-06/30/26"),
        ("Karin T. 06302026", "Caren T. 06302026"),
        ("Karin T June 30, 2026", "Caren T June 30, 2026"),
        ("REF Karen T 06302026", "REF Caren T 06302026"),
        ("06302026 KAREN T", "06302026 CAREN T"),
    ],
)
def test_a_field_built_from_a_correction_comes_next_with_its_value_rebuilt(client, item, old, new):
    name, reference = queue(make_call("c2", {"agent_name": "Karen T", "reference_number": old}))
    explain(reference, old, derives_from=("agent_name",))
    items_change([Change(reference, Status.AUTO_APPROVED, old)], source=Source.MODEL)
    shown = act(client, "settle", name, value="Caren T").context
    assert (shown["item"], shown["typed"]) == (reference, new)
    assert [(each.value, each.is_best) for each in shown["candidates"]] == [(old, False), (new, True)]
    assert "Reference number is built from it, and is open again" in shown["notice"].text


def imported(reference):
    fields = {
        "agent_name": {"value": "Wryce A", "gold": "Bryce A"},
        "reference_number": {"value": "Wryce A 02032026", "gold": reference},
    }
    return queue(make_call("old", fields))


def undo_latest(client, item):
    return act(client, "undo", item, decision=item.decisions.latest("pk").pk)


@pytest.mark.parametrize(
    ("gold", "typed"),
    [
        ("Bryce A 02022026", "Brice A 02022026"),
        ("BRYCEA2026-02-02", "BRICEA2026-02-02"),
        ("Brice A 02022026", None),
        ("Bryce A 99887766", None),
        ("XY02022026", None),
    ],
)
def test_an_imported_value_reopens_if_it_is_the_old_name_and_a_date(client, item, gold, typed):
    name, reference = imported(gold)
    shown = act(client, "settle", name, value="Brice A").context
    assert stored(reference).is_settled == (typed is None)
    assert (shown["item"], shown["typed"]) == ((reference, typed) if typed else (item, "AD0156"))


def test_undo_restores_an_import_and_what_was_built_from_it(client, item):
    name, reference = imported("Bryce A 02022026")
    for _ in range(2):
        act(client, "settle", stored(name), value="Brice A")
        assert "Agent name is Bryce A again" in undo_latest(client, name).text
        assert [(each.status, each.value, each.decider) for each in map(stored, (name, reference))] == [
            ("corrected", "Bryce A", "import"),
            ("corrected", "Bryce A 02022026", "import"),
        ]
    delivered = [(each["field"], each["value"]) for each in feed_read(0, 100)[0]]
    assert delivered[-2:] == [("agent_name", "Bryce A"), ("reference_number", "Bryce A 02022026")]


@pytest.mark.parametrize(("action", "data"), [("settle", {"value": "8D0156"}), *ACTIONS[2:]])
def test_undo_restores_another_persons_outcome(client, item, supervisor, action, data):
    act(client, "not-given", item, reason="refused")
    client.force_login(supervisor)
    act(client, action, stored(item), **data)
    undo_latest(client, item)
    item = stored(item)
    assert (item.status, item.reason, item.decider) == ("not_given", "refused", "rita")
    assert item.escalated_at is None


def test_undo_reopens_what_was_auto_approved(client, item):
    items_change([Change(item, Status.AUTO_APPROVED, "AD0156")], source=Source.MODEL)
    act(client, "settle", item, value="8D0156")
    assert "is open again" in undo_latest(client, item).text
    assert stored(item).status == Status.NEEDS_REVIEW


def test_imported_history_can_be_corrected_with_its_answer_in_view(client, item):
    (old,) = queue(make_call("old", {"group_number": {"value": "AD0157", "gold": "AD0157"}}))
    shown = client.get(f"/review/?item={old.pk}").context
    assert [each.value for each in shown["candidates"]][:2] == ["AD0157", "AD0156"]
    response = act(client, "settle", old, value="AD0156", single="1")
    assert response.headers["HX-Redirect"] == f"/calls/{old.call_id}/"
    assert (stored(old).value, stored(old).historical) == ("AD0156", False)


def test_logging_out_hands_the_field_back(client, item):
    client.get("/review/")
    client.post("/logout/")
    assert stored(item).holder() is None


def test_it_works_without_scripts(client, item):
    data = {"item": item.pk, "version": 0, "payer": "Harborline"}
    refused = client.post("/review/settle/", {**data, "value": "a1"})
    assert (refused.status_code, 'value="a1"' in refused.text) == (422, True)
    response = client.post("/review/settle/", {**data, "value": "AD0156"})
    assert response.url == "/review/?payer=Harborline"
    assert [str(message) for message in get_messages(response.wsgi_request)] == [
        "Group number: approved as AD0156."
    ]


@pytest.mark.parametrize("path", ["/review/", "/calls/{}/", "/calls/"])
def test_an_audit_looks_exactly_like_a_flagged_field(client, item, path):
    def page():
        lines = client.get(path.format(item.call_id)).text.splitlines()
        return [line for line in lines if "csrf" not in line]

    flagged = page()
    Call.objects.update(audit=True, fairness="lottery")
    Item.objects.update(model_approved=True, certified=True, probability=0.9987)
    explain(item, "8D0156", "AD0156", decision="approve", probability=0.9987, held_back=None, certified=True)
    assert page() == flagged
    assert not [line for line in flagged if "4321" in line or "43%" in line]


def test_a_calls_text_stays_text(client, item):
    hostile = "<img src=x onerror=alert(1)>"
    (item,) = queue(make_call(hostile, {"group_number": hostile}, said=hostile, payer=hostile, priority=1))
    explain(item, f"{hostile}2", reasons=(hostile,), corrected={1: f"{hostile} too"})
    for path in ("/review/", "/calls/", f"/calls/{item.call_id}/"):
        text = client.get(path).text
        assert "&lt;img" in text
        assert "<img src=x" not in text


def test_each_viewing_is_logged_and_kept_out_of_caches(client, item, reviewer):
    assert "no-store" in client.get("/review/").headers["Cache-Control"]
    assert list(Access.objects.values_list("kind", "user", "call")) == [("view", reviewer.pk, item.call_id)]


@pytest.mark.parametrize("waiting", [1, 40])
def test_query_counts(client, item, waiting, django_assert_num_queries):
    queue(*(make_call(f"more{n}") for n in range(waiting)))
    with django_assert_num_queries(16):
        client.get("/review/")
    with django_assert_num_queries(27):
        act(client, "settle", item, value="8D0156")
