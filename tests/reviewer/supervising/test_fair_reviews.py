"""The guide counts the reviews that a retrain uses, and says why the others do not count."""

from django.core.files.uploadedfile import SimpleUploadedFile

from reviewer.jobs import chores
from reviewer.models import Field, Item, ModelVersion
from reviewer.services.intake import fields
from reviewer.services.scoring import scorer, training
from reviewer.services.supervision import guide
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.supervising.helpers import activate_model, arrive, review

TWO = {"group_number": "AD0156", "agent_name": "Jane"}


def calls(numbers, fields=TWO, **more):
    return [make_call(f"c{n}", fields, said=f"A D zero one five six, line {n}", **more) for n in numbers]


def retrain():
    version = training.retrain_request()
    training.retrain_run(version.pk)
    version.refresh_from_db()
    return version


def test_one_field_across_many_calls_counts_only_once_the_calls_are_finished(form, admin_client, reviewer):
    items = queue(*calls(range(12)))
    review([*items[::2], items[1]], reviewer)
    page = admin_client.get("/setup/").text
    assert "2 fair reviews so far" in page
    assert "Reviews that do not count yet: 11." in page

    version = retrain()
    page = admin_client.get(f"/admin/reviewer/modelversion/{version.pk}/change/").text
    assert "Fair reviews that counted: 2." in page
    assert "Review whole calls" in page
    assert "Tested on the fair calls" in page
    assert "Certified on" not in page

    needed = guide.outlook().remaining
    review(Item.objects.queued(), reviewer)
    outlook = guide.outlook()
    assert (outlook.done, outlook.remaining, outlook.advice) == (24, needed - 22, [])
    assert needed == version.certificate.reviews_needed


def test_both_leave_out_the_same_reviews(form, reviewer):
    store(*calls(range(3)), *calls([3], TWO | {"reference_number": "X1", "effective_date": None}))
    store(make_call("copy", TWO, said="A D zero one five six, line 0"))
    store(make_call("hidden", TWO, said="It is ████"))
    store(*calls([4], metadata={"simulated": "true"}))
    scorer.score_all()
    store(*calls([1], TWO | {"effective_date": "2026-01-31"}, revision=2))
    scorer.score_all()
    review(Item.objects.queued(), reviewer)
    Field.objects.filter(name="reference_number").delete()
    fields.fields_changed()
    outlook = guide.outlook()
    assert outlook.done == retrain().certificate.fair_labels == 9
    assert outlook.advice == ["Reviews left out because their call has the same words as another: 2."]


def test_history_without_the_fair_box_is_named_as_the_cause(form, admin_client):
    (call,) = calls([0], {"group_number": {"value": "AD0156", "gold": "AD0156"}})

    def upload(**boxes):
        file = SimpleUploadedFile("history.jsonl", call.model_dump_json(exclude_unset=True).encode())
        return admin_client.post("/import/", {"uploads": file, "store": "1", **boxes}).text

    for page in (upload(), admin_client.get("/setup/").text):
        assert "import them again" in page
    for page in (upload(fair="on"), admin_client.get("/setup/").text):
        assert "import them again" not in page
    assert "At least 298 more" in page


def test_a_pause_reopens_the_last_steps_and_counts_only_later_calls(model, admin_client, reviewer):
    assert guide.outlook() is None
    review(arrive(6, audit=True), reviewer, "XY1234")
    chores.monitor()
    review(queue(*calls(range(2))), reviewer)
    page = admin_client.get("/setup/").text
    assert page.count(">Done<") == 2
    for text in ("4 fair reviews so far", "At least 295 more", "arrived after the pause", "only suggests"):
        assert text in page

    lifting = activate_model()
    assert guide.outlook() is None
    training.model_activate(model)
    assert f"{lifting} was certified after the pause" in admin_client.get("/approval/").text


def test_an_outdated_certificate_is_no_step_done(model):
    ModelVersion.objects.update(policy=0)
    assert guide.outlook().remaining == 299
