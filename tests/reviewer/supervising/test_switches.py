import pytest

from reviewer.models import Field, Switch
from reviewer.services.intake import fields
from reviewer.services.promise import approval
from reviewer.services.scoring import scorer
from tests.reviewer.supervising.helpers import GOOD, activate_model, arrive, statuses

URL = "/approval/switch/"


def test_approval_is_on_by_default(model):
    (item,) = arrive()
    assert (item.status, item.call.fairness) == ("auto_approved", "")


@pytest.mark.parametrize(("mode", "recorded"), [("shadow", True), ("off", False)])
def test_switched_for_everything_people_review_and_calls_are_fair(model, boss, mode, recorded):
    boss.post(URL, {"scope": "all", "mode": mode})
    (item,) = arrive()
    assert (item.status, item.model_approved, item.suggestion) == ("needs_review", recorded, GOOD)
    assert item.call.fairness == "no_approvals"

    boss.post(URL, {"scope": "all", "mode": "on"})
    assert statuses(arrive()) == ["auto_approved"]
    item.refresh_from_db()
    assert item.status == "needs_review"


@pytest.mark.parametrize(
    ("scope", "key", "other"),
    [
        ("field", "group_number", {"fields": {"reference_number": GOOD}}),
        ("payer", "Harborline", {"payer": "Summit"}),
        ("client", "Alder", {"client": "Birch"}),
    ],
)
def test_a_narrow_switch_holds_back_only_its_own(model, boss, scope, key, other):
    boss.post(URL, {"scope": scope, "key": key, "mode": "shadow"})
    (held,), (free,) = arrive(), arrive(**other)
    assert statuses([held, free]) == ["needs_review", "auto_approved"]
    assert held.call.fairness == ""  # a slice of the calls is no fair sample of them all


def test_the_strictest_switch_wins(model):
    approval.switch_set("all", "", "shadow")
    approval.switch_set("payer", "Harborline", "off")
    approval.switch_set("field", "group_number", "on")
    (off,), (shadowed,) = arrive(), arrive(payer="Summit")
    assert (off.model_approved, shadowed.model_approved, shadowed.status) == (False, True, "needs_review")


def test_a_repeated_submit_adds_no_history(form, boss, supervisor):
    for mode in ("off", "off", "on"):
        boss.post(URL, {"scope": "all", "mode": mode})
    assert [*Switch.objects.order_by("pk").values_list("mode", "set_by")] == [
        ("off", supervisor.pk),
        ("on", supervisor.pk),
    ]


@pytest.mark.parametrize(
    "data",
    [
        {"scope": "payer", "mode": "off"},
        {"scope": "moon", "key": "x", "mode": "off"},
        {"scope": "all", "mode": "half"},
        {"scope": "payer", "key": "a\0b", "mode": "off"},
    ],
)
def test_bad_input_changes_nothing_and_says_why(form, boss, data):
    assert "banner error" in boss.post(URL, data, follow=True).text
    assert not Switch.objects.exists()


def test_a_name_that_no_call_has_had_is_pointed_out(model, boss):
    arrive()
    assert "spelling" in boss.post(URL, {"scope": "payer", "key": "Harbor", "mode": "off"}, follow=True).text
    known = {"scope": "payer", "key": "Harborline", "mode": "off"}
    assert "spelling" not in boss.post(URL, known, follow=True).text


@pytest.mark.parametrize(
    ("scope", "key", "status"),
    [("client", "Alder", 302), ("client", "Birch", 403), ("payer", "Harborline", 403), ("all", "", 403)],
)
def test_a_limited_supervisor_switches_only_their_clients(form, alder_boss, scope, key, status):
    assert alder_boss.post(URL, {"scope": scope, "key": key, "mode": "off"}).status_code == status
    assert Switch.objects.exists() == (status == 302)


def test_a_limited_supervisor_learns_no_other_names(model, alder_boss):
    arrive(client="Birch", payer="Summit")
    approval.switch_set("client", "Birch", "off")
    page = alder_boss.get("/approval/").text
    assert "Birch" not in page
    assert "Summit" not in page


@pytest.mark.parametrize(
    "url", ["/dashboard/", "/dashboard/report/", "/approval/", URL, "/approval/send-back/"]
)
def test_reviewers_and_strangers_are_kept_out(form, client, reviewer, url):
    assert client.get(url).url.startswith("/login/")
    client.force_login(reviewer)
    assert client.get(url).status_code == client.post(url).status_code == 403


def test_a_field_is_picked_by_its_label_and_an_unknown_one_is_refused(model, boss):
    assert '<option value="group_number">Group number</option>' in boss.get("/approval/").text
    off = {"scope": "field", "mode": "off"}
    assert "No field is named" in boss.post(URL, off | {"key": "Group number"}, follow=True).text
    assert not Switch.objects.exists()
    page = boss.post(URL, off | {"field": "group_number", "key": "left over"}, follow=True).text
    assert "Approval for field Group number is set to off" in page
    assert statuses(arrive()) == ["needs_review"]


def test_a_switch_for_an_unknown_field_can_be_lifted(form, boss):
    approval.switch_set("field", "Group number", "off")
    boss.post(URL, {"scope": "field", "key": "Group number", "mode": "on"})
    assert not approval.switches()


@pytest.mark.parametrize("mode", ["shadow", "off"])
@pytest.mark.parametrize(("scope", "key"), [("all", ""), ("field", "group_number"), ("client", "Alder")])
def test_values_that_a_switch_held_stay_with_people_through_edits_and_retrains(model, scope, key, mode):
    approval.switch_set(scope, key, mode)
    (held,) = arrive()
    approval.switch_set(scope, key, "on")
    Field.objects.filter(name="agent_name").update(help="First name and last initial")
    for change in (fields.fields_changed, activate_model):
        change()
        scorer.score_all()
        held.refresh_from_db()
        assert held.status == "needs_review"
