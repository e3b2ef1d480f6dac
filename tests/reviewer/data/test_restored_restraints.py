"""A restore brings back a model, and must not lift what was set against it since."""

import pytest
from django.core.management import call_command

from reviewer.jobs import chores
from reviewer.models import Pause
from reviewer.services.promise import approval
from tests.reviewer.supervising.helpers import activate_model, arrive, install_judge, review, statuses

pytestmark = pytest.mark.usefixtures("alone", "transactional_db")


@pytest.fixture
def model(form, monkeypatch):
    return install_judge(monkeypatch)


def break_the_promise(reviewer):
    review(arrive(6, audit=True), reviewer, "XY1234")
    chores.monitor()
    assert approval.current_pause()


def test_a_pause_since_the_backup_stands_until_a_later_certificate(model, reviewer, tmp_path, capsys):
    arrive()
    call_command("backup", tmp_path / "before")
    activate_model()
    break_the_promise(reviewer)
    activate_model()  # it lifts the pause, but the backup does not have it
    for _ in range(2):
        call_command("restore", tmp_path / "before", "--replace", "--resume")
        assert "Approval was paused since then" in capsys.readouterr().out
        (item,) = arrive()
        assert (item.status, item.call_id > approval.current_pause().last_call_pk) == ("needs_review", True)
    assert "6 values that a model approved" in str(Pause.objects.get())

    activate_model()
    call_command("backup", tmp_path / "after")
    call_command("restore", tmp_path / "after", "--replace")
    assert statuses(arrive()) == ["auto_approved"]


def test_of_each_switch_the_stricter_setting_stands(model, supervisor, make_user, tmp_path, capsys):
    approval.switch_set("payer", "Summit", "off")
    approval.switch_set("client", "Birch", "shadow")
    call_command("backup", tmp_path / "before")
    approval.switch_set("payer", "Summit", "shadow")
    approval.switch_set("client", "Birch", "off", user=make_user("newcomer"))
    approval.switch_set("field", "group_number", "shadow", user=supervisor)
    call_command("restore", tmp_path / "before", "--replace", "--resume")
    assert set(approval.switches().values_list("key", "mode", "set_by")) == {
        ("Summit", "off", None),
        ("Birch", "off", None),
        ("group_number", "shadow", supervisor.pk),
    }
    assert "Approval for client Birch stays set to off" in capsys.readouterr().out
    assert statuses(arrive()) == ["needs_review"]
