import json
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from reviewer.models import Field, Installation, Item, SecondReview, User
from reviewer.services.decisions import items_send_back
from reviewer.services.delivery import feed
from reviewer.services.intake import importing
from reviewer.services.retention import erasure
from reviewer.services.review import second_sample
from reviewer.services.scoring import training
from tests.reviewer.desk import act, name_and_reference, said, shown, started, stored, two_claims
from tests.reviewer.factories import make_call, queue

LIVE, FIRST = "AD0156", "QX7742"


@pytest.fixture
def log_in(form, make_user):
    Installation.objects.update(second_review_rate=1)

    def log_in(name, *role, **more):
        client = Client()
        client.force_login(make_user(name, *role, **more))
        return client

    return log_in


@pytest.fixture
def rita(log_in):
    return log_in("rita")


@pytest.fixture
def kim(log_in):
    return log_in("kim")


@pytest.fixture
def decided(rita, kim):
    """Rita has corrected it, and Kim is there to review it again."""
    (item,) = queue(make_call())
    item.decision = act(rita, "settle", item, value=FIRST).json()["decision"]
    return item


def again(client, action, item, **data):
    version = SecondReview.objects.filter(item=item.pk).values_list("pk", flat=True).last() or 0
    return act(client, f"second/{action}", item=item.pk, version=version, **data)


def delivered():
    return [(each["status"], each["value"], each["decided_by"]) for each in feed.feed_read(0, 100)[0]]


def gold(item):
    """What a retrain would learn and certify on."""
    (call,) = training.calls_with_gold([item.call_id], Installation.load().forms())
    field = call.fields[item.field]
    return field.gold if field.reviewed else "unreviewed"


def test_one_in_fifty_is_drawn_by_default(rita, kim, monkeypatch):
    Installation.objects.update(second_review_rate=Installation().second_review_rate)
    draws = iter([0.0199, 0.02])
    monkeypatch.setattr(second_sample.LOTTERY, "random", lambda: next(draws))
    items = queue(make_call("a"), make_call("b"))
    for item in items:
        act(rita, "settle", item, value=LIVE)
    assert SecondReview.objects.get().item == items[0]


def test_the_screen_is_the_same_whatever_the_first_reviewer_did(rita, kim):
    def screen(call_id, decide):
        name, reference = name_and_reference(id=call_id)
        decide(name, reference)
        content = started(kim)
        assert [value["state"]["status"] for value in content["sheet"]["values"]] == ["open", "open"]
        SecondReview.objects.all().delete()
        for value in content["sheet"]["values"]:
            del value["item"], value["state"]["version"]
        del content["sheet"]["call"], content["sheet"]["sections"]
        return content

    def approve(name, reference):
        for item in (name, reference):
            act(rita, "settle", item, value=item.live_value)

    def change(name, reference):
        act(rita, "undo", decision=act(rita, "settle", name, value="Zed Q").json()["decision"])
        act(rita, "settle", stored(name), value="Caren T")
        act(rita, "not-given", stored(reference), reason="refused")

    assert screen("a", approve) == screen("b", change)


def test_nothing_that_the_second_reviewer_is_sent_holds_the_first_decision(decided, kim):
    call = decided.call_id
    seen = [
        kim.get("/review/"),
        act(kim, "next"),
        act(kim, "hold", call=call, second=call, stamp=0),
        kim.get(f"/review/?item={decided.pk}", follow=True),
        kim.get(f"/calls/{call}/"),
        kim.get("/calls/"),
        again(kim, "settle", decided, value="?"),
        again(kim, "settle", decided, value=LIVE),
        again(kim, "undo", decided),
    ]
    assert [response.status_code for response in seen] == [200] * 6 + [422, 200, 200]
    assert not [each.request for each in seen if FIRST in each.text or "rita" in each.text]
    assert "giving a second review" in seen[4].text
    assert "No call's id" in kim.post("/calls/", {"q": FIRST}).text


def test_an_objection_does_not_give_away_another_decision(rita, kim):
    items = two_claims()
    for name, value in [("claims.0.paid", "80.10"), ("claims.0.allowed", "90.00")]:
        act(rita, "settle", items[name], value=value)
    assert again(kim, "settle", items["claims.0.paid"], value="120.00").status_code == 200


def test_whoever_has_seen_the_decision_is_not_asked(decided, rita, kim, log_in):
    assert FIRST in kim.get(f"/calls/{decided.call_id}/").text
    for client in (rita, kim):
        assert started(client)["sheet"] is None
        assert again(client, "settle", decided, value=LIVE).status_code == 409
    assert started(log_in("lee"))["sheet"]["is_second"]


def test_agreement_changes_and_delivers_nothing(decided, kim):
    assert (delivered(), gold(decided)) == ([("corrected", FIRST, "rita")], FIRST)
    assert "saved, as QX-7742" in said(again(kim, "settle", decided, value="qx-7742"))
    assert SecondReview.objects.get().agreed
    assert (delivered(), gold(decided), started(kim)["sheet"]) == (
        [("corrected", FIRST, "rita")],
        FIRST,
        None,
    )


def test_a_disagreement_is_withdrawn_and_teaches_nothing_until_a_supervisor_rules(decided, rita, kim, log_in):
    sam = log_in("sam", "supervisor")
    for _ in range(2):  # as when the first answer is lost
        assert again(kim, "settle", decided, value=LIVE).status_code == 200
    assert (delivered()[1:], gold(decided)) == ([("needs_review", None, None)], "unreviewed")
    listed = sam.get("/escalations/").text
    assert "1 value that reviewers" in listed
    assert f"rita chose {FIRST}, and kim chose {LIVE}." in listed
    assert act(rita, "undo", decision=decided.decision).status_code == 409
    assert act(rita, "settle", stored(decided), value=FIRST).status_code == 409
    assert started(kim)["undo"] == []

    candidates = shown(started(sam, "?escalated=1"), decided)["candidates"]
    assert [(c["value"], c["evidence"][0]) for c in candidates] == [
        (LIVE, "Chosen by kim"),
        (FIRST, "Chosen by rita"),
    ]
    ruling = act(sam, "settle", stored(decided), value=FIRST).json()["decision"]
    assert (delivered()[2:], gold(decided)) == ([("corrected", FIRST, "sam")], FIRST)
    assert (SecondReview.objects.count(), again(kim, "undo", decided).status_code) == (1, 409)

    act(sam, "undo", decision=ruling)
    assert "rita chose" in sam.get("/escalations/").text
    assert len(shown(started(sam, "?escalated=1"), decided)["candidates"]) == 2


def test_the_list_of_calls_does_not_give_the_first_decision_away(decided, rita, kim):
    assert FIRST in rita.get("/calls/").text
    for page in (kim.get("/calls/"), kim.post("/calls/", {"q": decided.call.external_id})):
        assert (FIRST in page.text, "Awaits a second review" in page.text) == (False, True)
    kim.get(f"/calls/{decided.call_id}/")  # and so is no longer asked
    assert FIRST in kim.get("/calls/").text


def test_a_slip_is_undone_and_the_first_decision_comes_back(decided, rita, kim):
    again(kim, "not-given", decided, reason="refused")
    for _ in range(2):
        assert shown(again(kim, "undo", decided).json(), decided)["state"]["status"] == "open"
    assert (delivered()[-1], stored(decided).escalated_at) == (("corrected", FIRST, "rita"), None)
    again(kim, "settle", decided, value=LIVE)
    again(kim, "settle", decided, value=FIRST)  # typed over, without an undo
    assert (SecondReview.objects.get().agreed, stored(decided).decided_by.username) == (True, "rita")

    assert act(rita, "undo", decision=decided.decision).status_code == 200
    assert (stored(decided).status, SecondReview.objects.count()) == ("needs_review", 0)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda item, rita: act(rita, "undo", decision=item.decision),
        lambda item, rita: act(rita, "settle", stored(item), value="ZZ1111"),
        lambda item, rita: importing.calls_import([make_call(fields={"group_number": FIRST}, revision=2)]),
        lambda item, rita: items_send_back(Item.objects.all(), user=User.objects.first()),
        lambda item, rita: erasure.call_erase(item.call),
        lambda item, rita: Field.objects.filter(name="group_number").delete(),
        lambda item, rita: SecondReview.objects.update(drawn_at=F("drawn_at") - timedelta(days=8)),
        lambda item, rita: User.objects.filter(username="kim").update(clients=["Birch"]),
    ],
    ids=["undone", "changed", "revised", "sent back", "erased", "undefined", "expired", "out of scope"],
)
def test_one_that_is_overtaken_changes_nothing(decided, rita, kim, meanwhile):
    version = shown(started(kim), decided)["state"]["version"]
    meanwhile(decided, rita)
    before = list(Item.objects.values())
    answer = act(kim, "second/settle", item=decided.pk, version=version, value=LIVE)
    assert (answer.status_code, FIRST in answer.text, list(Item.objects.values())) == (409, False, before)
    assert act(kim, "hold", call=decided.call_id, second=decided.call_id).json()["lost"] == [decided.call_id]


def test_nothing_is_drawn_without_a_colleague_who_may_see_it(rita, log_in):
    log_in("lee", clients=["Birch"]), log_in("gone", is_active=False)
    alder, birch = queue(make_call("a"), make_call("b", client="Birch"))
    for item in (alder, birch):
        act(rita, "settle", item, value=LIVE)
    assert (SecondReview.objects.get().item, started(rita)["counts"]["waiting"]) == (birch, 0)


def test_it_is_leased_to_one_person_and_a_skip_leaves_it_to_others(decided, kim, log_in):
    lee = log_in("lee")
    assert started(kim)["sheet"] == started(kim)["sheet"] != None  # noqa: E711
    assert started(lee)["sheet"] is None
    again(kim, "skip", decided)
    act(kim, "hold", leave=decided.call_id)
    assert (started(kim)["sheet"], started(kim)["counts"]["skipped"]) == (None, 1)
    assert started(lee)["sheet"]

    SecondReview.objects.update(leased_until=timezone.now())
    act(kim, "unskip")
    assert started(kim)["sheet"]
    again(kim, "settle", decided, value=FIRST)
    assert again(lee, "settle", decided, value=LIVE).status_code == 409


def test_it_takes_its_place_in_the_queue_and_obeys_the_filters(decided, kim):
    def taken(**data):
        sheet = act(kim, "next", **data).json()["sheet"]
        return sheet and (sheet["call"]["id"], sheet["call"]["pk"])

    queue(make_call("later"), make_call("urgent", priority=1))
    done = []
    while found := taken(besides=[pk for _, pk in done]):
        done.append(found)
    assert [name for name, _ in done] == ["urgent", "c1", "later"]
    assert taken(field="agent_name") is None


def test_the_rest_of_a_call_is_reviewed_first_and_only_the_drawn_value_is_asked(rita, kim):
    drawn, other = queue(make_call(fields={"group_number": LIVE, "agent_name": "Ann"}))
    act(rita, "settle", drawn, value=FIRST)
    started(rita)
    assert started(kim)["sheet"] is None
    Installation.objects.update(second_review_rate=0)
    act(rita, "settle", other, value="Zebulon")
    content = started(kim)
    assert [shown(content, each)["state"]["status"] for each in (drawn, other)] == ["open", "aside"]
    assert "Zebulon" not in json.dumps(content)
    assert again(kim, "settle", other, value="Ann").status_code == 409
