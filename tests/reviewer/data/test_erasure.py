"""Erasing a call by command, page and API, and what becomes of its recording and its figures."""

import io
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db.models import Q
from django.utils import timezone

from autoreview.extras.language_models.llm.client import Question
from autoreview.extras.language_models.llm.prompts import Verification
from autoreview.formats.records import Options
from reviewer.models import Access, Alert, Call, Decision, Item, LlmReply, LooseRecording, Tally
from reviewer.services.accounts.tokens import token_create
from reviewer.services.dashboard import tallies
from reviewer.services.intake import importing, recordings, uploads
from reviewer.services.retention import erasure, expiry
from reviewer.services.scoring import language
from reviewer.services.supervision import alerts
from tests.fake_llm import fake_llm
from tests.reviewer.data.helpers import erase, stored_files
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.outside import WAV, ApiClient, call_json, settle

pytestmark = pytest.mark.usefixtures("form")


@pytest.fixture
def call(form):
    return queue(make_call("a/1"), make_call("kept"))[0].call


def ids():
    return sorted(Call.objects.values_list("external_id", flat=True))


def erasures():
    return list(Access.objects.filter(kind="erase").values_list("call_id", "user", "via"))


def run_the_clock_later():
    LooseRecording.objects.update(due_at=timezone.now())
    expiry.retention_apply()


def test_the_command_erases_what_it_can_and_names_the_rest(call, capsys):
    with pytest.raises(CommandError, match="1 id matched no call"):
        call_command("erase_calls", "a/1", "typo", "a/1")
    call_command("erase_calls", "a/1")
    out, err = capsys.readouterr()
    assert out == "Erased 1 call.\nErased 0 calls.\n"
    assert err == "'typo': no call has this id\n'a/1': already erased\n"
    assert (ids(), erasures()) == (["kept"], [(call.pk, None, "command")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("piped", [False, True])
def test_ids_come_from_a_file_or_a_pipe(call, tmp_path, monkeypatch, encoding, piped):
    store(make_call("Zoë 2"))
    (file := tmp_path / "ids").write_bytes("a/1\r\n\r\n Zoë 2 \r\n".encode(encoding))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    call_command("erase_calls", "--from", "-" if piped else str(file))
    assert ids() == ["kept"]
    assert Access.objects.get(kind="erase", calls__holds=call.pk).count == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "Name the calls"),
        (b"a/1\n\xff", "not a UTF-8"),
        (b"a/1\n\0", "not plain"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_of_ids_erases_nothing(call, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "ids").write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        call_command("erase_calls", "--from", str(tmp_path / "ids"))
    assert ids() == ["a/1", "kept"]


def test_only_an_admin_erases_and_only_by_confirming(call, client, supervisor, admin_client, admin_user):
    page = f"/calls/{call.pk}/erase/"
    client.force_login(supervisor)
    assert (client.get(page).status_code, client.post(page).status_code) == (403, 403)
    assert page not in client.get(f"/calls/{call.pk}/").text
    assert page in admin_client.get(f"/calls/{call.pk}/").text
    assert "1 of its values is not settled" in admin_client.get(page).text
    assert ids() == ["a/1", "kept"]
    assert "The call is erased" in admin_client.post(page, follow=True).text
    assert "already erased" in admin_client.post(page, follow=True).text
    assert admin_client.post("/calls/999999999/erase/").status_code == 404
    assert (ids(), erasures()) == (["kept"], [(call.pk, admin_user.pk, "")])


def test_the_api_erases_only_for_a_token_that_was_given_the_scope(call, api, admin_client):
    token, secret = token_create("privacy", ["erase"])
    assert api.delete("/api/calls/a/1").status_code == 403
    assert (
        'value="erase" id="id_scopes_2">' in admin_client.get("/admin/reviewer/token/add/").text
    )  # unticked
    statuses = [ApiClient(secret).delete(f"/api/calls/{id}").status_code for id in ("a/1", "a/1", "b", "%00")]
    assert statuses == [204, 410, 404, 404]
    assert (ids(), erasures()) == (["kept"], [(call.pk, None, f"token {token.pk}")])


def test_an_erased_call_is_refused_by_every_way_in(call, api, tmp_path):
    erase("a/1")
    (file := tmp_path / "calls.jsonl").write_text(make_call("a/1").model_dump_json(exclude_unset=True))
    assert api.send(call_json("a/1")).status_code == 410
    assert api.send({"gold": {"group_number": "A1"}}, "/api/calls/a/1/gold").status_code == 410
    assert api.put("/api/calls/a/1/recording", WAV).status_code == 410
    with pytest.raises(CommandError, match="could not be stored"):
        call_command("import_calls", str(file))
    upload = SimpleUploadedFile(file.name, file.read_bytes())
    report = uploads.files_import([upload], Options(), fair=False, dry_run=False)
    assert "was erased" in report.problems[0]
    assert importing.calls_import([make_call("a/1")], fair=True)[0].result == "erased"  # as vendors' reports
    assert (ids(), stored_files()) == (["kept"], {})


def test_the_log_still_says_who_sent_and_found_an_erased_call(api, admin_client):
    api.send(call_json("c1"))
    api.send({"gold": {"group_number": "A1"}}, "/api/calls/c1/gold")
    api.put("/api/calls/c1/recording", WAV)
    admin_client.post("/calls/", {"q": "c1"})
    pk = Call.objects.get().pk
    erase("c1")
    entries = Access.objects.filter(Q(call_id=pk) | Q(calls__holds=pk)).order_by("pk")
    assert [entry.kind for entry in entries] == ["import", "import", "import", "search", "erase"]


def test_decisions_remain_without_their_text(call, reviewer, admin_client):
    settle(call.items.get(), reviewer, "8D0156")
    erase("a/1")
    assert not hasattr(Decision.objects.get(user=reviewer), "text")
    for page in ("/admin/reviewer/decision/", "/admin/reviewer/access/", "/dashboard/", "/review/"):
        assert admin_client.get(page).status_code == 200


def test_only_the_days_of_an_erased_call_are_recounted(call, reviewer):
    (old,) = queue(make_call("old"))
    for days, rows in ((3, {"pk": call.pk}), (9, {"pk": old.call_id})):
        Call.objects.filter(**rows).update(arrived_at=timezone.now() - timedelta(days))
    settle(call.items.get(), reviewer)
    tallies.tallies_refresh()
    untouched = set(Tally.objects.filter(day=Tally.objects.earliest("day").day))

    def figures():
        return sorted(map(str, Tally.objects.values_list("day", "client", "by", "key", "calls", "decisions")))

    before = figures()
    erase("a/1")
    after = figures()
    assert untouched < set(Tally.objects.all())
    tallies.tallies_expire()
    tallies.tallies_refresh()
    assert before != after == figures()


def test_two_calls_that_say_the_same_share_no_stored_reply(call):
    questions = [Question("Judge it.", {"value": "AD0156"}, id) for id in ("a/1", "kept")]
    with fake_llm(lambda *_: {"correct": True}) as server:
        server.client(language.PostgresStore()).ask(questions, Verification)
    assert LlmReply.objects.count() == 2
    erase("a/1")
    language.PostgresStore().keep([("late", "a/1", "{}"), ("fresh", "kept", "{}")])
    assert list(LlmReply.objects.values_list("transcript__call__external_id", flat=True)) == ["kept"] * 2


def test_a_recording_outlasts_neither_a_dead_bucket_nor_its_return(bucket, call):
    recordings.recording_store(call, io.BytesIO(WAV))
    bucket.down = True
    with pytest.raises(CommandError, match="still in storage: the recordings' bucket is unavailable"):
        call_command("erase_calls", "a/1")
    run_the_clock_later()
    alerts.alerts_update()
    assert (ids(), Alert.objects.get().kind) == (["kept"], "undeleted")
    bucket.down = False
    assert bucket.contents()
    run_the_clock_later()
    alerts.alerts_update()
    assert (bucket.contents(), list(alerts.banners()), LooseRecording.objects.count()) == ({}, [], 0)


def test_an_upload_to_a_dead_bucket_is_refused_for_now(bucket, call, api):
    bucket.down = True
    assert api.put("/api/calls/a/1/recording", WAV).status_code == 503
    bucket.down = False
    assert api.put("/api/calls/a/1/recording", WAV).status_code == 204
    run_the_clock_later()
    assert list(bucket.contents().values()) == [WAV]


def test_the_clock_deletes_the_recording_if_the_eraser_dies_after_its_commit(call):
    recordings.recording_store(call, io.BytesIO(WAV))
    erasure.calls_erase(Call.objects.filter(pk=call.pk))
    assert stored_files()
    expiry.retention_apply()
    assert stored_files() == {}


def test_the_clock_deletes_a_recording_that_the_erasers_host_cannot_see(call, settings, tmp_path):
    recordings.recording_store(call, io.BytesIO(WAV))
    here, settings.MEDIA_ROOT = settings.MEDIA_ROOT, tmp_path / "another host"
    erase("a/1")
    settings.MEDIA_ROOT = here
    assert stored_files()
    run_the_clock_later()
    assert stored_files() == {}


@pytest.fixture
def once_saved(monkeypatch):
    """Has something happen between a recording's reaching the storage and its being given to its call."""

    def arrange(event):
        save = default_storage._save
        monkeypatch.setattr(default_storage._wrapped, "_save", lambda *args: (save(*args), event())[0])

    return arrange


def test_a_call_erased_during_its_upload_keeps_no_recording(call, api, once_saved):
    once_saved(lambda: erase("a/1"))
    assert api.put("/api/calls/a/1/recording", WAV).status_code == 410
    assert (stored_files(), LooseRecording.objects.count()) == ({}, 0)


def test_the_file_of_an_upload_that_dies_is_deleted_in_time(call, once_saved):
    once_saved(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        recordings.recording_store(call, io.BytesIO(WAV))
    expiry.retention_apply()
    assert stored_files()  # for all the clock knows, it is still being stored
    run_the_clock_later()
    assert stored_files() == {}


def test_an_upload_that_was_taken_for_dead_is_not_acknowledged(call, api, once_saved):
    once_saved(run_the_clock_later)
    assert api.put("/api/calls/a/1/recording", WAV).status_code == 503
    assert not Item.objects.exclude(call__recording="").exists()
