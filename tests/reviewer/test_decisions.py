import pytest
from django.db import IntegrityError, connection, transaction

from reviewer.models import (
    Access,
    Action,
    Call,
    Decision,
    DecisionText,
    Item,
    Source,
    Status,
    StoredVerdict,
    Transcript,
)
from reviewer.services.decisions import Change, items_change, items_send_back
from reviewer.services.review import reviewing
from tests.reviewer.factories import FORM, explain, make_call, queue

pytestmark = pytest.mark.usefixtures("form")


def settle(item, text, user):
    item.refresh_from_db()
    return reviewing.item_settle(reviewing.Sighting(item, item.version, user), text, FORM)


def auto_approve(item):
    return items_change([Change(item, Status.AUTO_APPROVED, item.live_value)], source=Source.MODEL)


def test_a_late_job_does_not_overwrite_a_person(reviewer):
    (item,) = queue(make_call())
    read_by_job = Item.objects.get()
    settle(item, "8D0156", reviewer)
    assert auto_approve(read_by_job) == []
    assert Item.objects.get().value == "8D0156"


def test_only_a_live_value_can_be_auto_approved():
    (item,) = queue(make_call())
    with pytest.raises(IntegrityError):
        items_change([Change(item, Status.AUTO_APPROVED, "8D0156")], source=Source.MODEL)


@pytest.mark.parametrize(
    ("name", "status"), [("Kim T", Status.AUTO_APPROVED), ("Tim T", Status.NEEDS_REVIEW)]
)
def test_correcting_a_field_reopens_the_one_built_from_it(reviewer, name, status):
    fields = {"agent_name": "Kim T", "reference_number": "Kim T 06242026", "group_number": "AD0156"}
    source, derived, unrelated = queue(make_call(fields=fields))
    auto_approve(explain(derived, derives_from=("agent_name",)))
    auto_approve(explain(unrelated))
    settle(source, name, reviewer)
    assert Item.objects.get(pk=derived.pk).status == status
    assert Item.objects.get(pk=unrelated.pk).status == Status.AUTO_APPROVED


def test_sending_back_reopens_settled_fields_and_keeps_what_they_were(supervisor):
    approved, _ = queue(make_call(), make_call("c2"))
    auto_approve(approved)
    assert items_send_back(Item.objects.all(), user=supervisor, note="New payer") == 1
    latest = Decision.objects.get(action=Action.SEND_BACK)
    assert (latest.text.previous_value, latest.text.note, latest.user) == ("AD0156", "New payer", supervisor)
    assert (latest.item.status, latest.item.value, latest.item.touched) == (Status.NEEDS_REVIEW, None, True)


@pytest.mark.parametrize("log", [Decision, Access])
def test_postgres_keeps_the_logs_append_only(reviewer, log):
    settle(queue(make_call())[0], "AD0156", reviewer)
    Access.objects.create(kind=Access.Kind.VIEW, user=reviewer)

    def truncate():
        connection.check_constraints()  # Postgres would refuse anyway while these are pending
        connection.cursor().execute(
            f"SET LOCAL autoreview.empty_logs = ''; TRUNCATE {log._meta.db_table} CASCADE"
        )

    for tamper in (lambda: log.objects.update(user=None), lambda: log.objects.all().delete(), truncate):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            tamper()


def test_deleting_a_call_takes_its_text_and_leaves_the_logs(reviewer):
    (item,) = queue(make_call())
    settle(explain(item, "8D0156"), "8D0156", reviewer)
    Access.objects.create(kind=Access.Kind.VIEW, user=reviewer, call=item.call)
    Call.objects.all().delete()
    assert not any(table.objects.exists() for table in (Item, Transcript, StoredVerdict, DecisionText))
    assert (Decision.objects.count(), Access.objects.count()) == (1, 1)
