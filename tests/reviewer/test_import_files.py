"""Vendors' files and spreadsheets, through the command and the upload page."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from reviewer.management.commands import import_calls
from reviewer.models import Call, Item
from reviewer.services.scoring import scorer
from tests.autoreview.formats import vendor_documents as vendors
from tests.reviewer.outside import WAV, call_json

pytestmark = pytest.mark.usefixtures("form")
TRANSCRIPT = json.dumps(vendors.amazon_speakers())


@pytest.fixture
def run(tmp_path):
    """Imports files given as `name_suffix=content`; returns what was said, and whether it failed."""

    def run(*options, **files):
        paths = [tmp_path / name.replace("_", ".") for name in files]
        for path, content in zip(paths, files.values(), strict=True):
            path.write_text(content, encoding="utf-8")
        said = io.StringIO()
        try:
            call_command("import_calls", *paths, *options, stdout=said, stderr=said)
        except CommandError:
            return said.getvalue(), True
        return said.getvalue(), False

    return run


def items():
    return list(Item.objects.values_list("field", "live_value", "status", "value"))


def test_a_transcript_and_its_spreadsheets_may_come_together(run):
    said, failed = run(live_csv="id,payer,group_number\njob-1,Harborline,00156\n", job_json=TRANSCRIPT)
    assert (said, failed) == ("Calls: 1 created.\n", False)
    assert (Call.objects.get().payer, items()) == ("Harborline", [("group_number", "00156", "pending", None)])


def test_spreadsheets_may_come_after_their_call_has_been_scored(run):
    run("--bot", "spk_1", job_json=TRANSCRIPT)
    scorer.score_all()
    assert items() == [("group_number", None, "needs_review", None)]
    said, _ = run(live_csv="id,payer,group_number\njob-1,Harborline,8D0156\n")
    assert (said, Call.objects.get().payer) == ("Calls: 1 updated.\n", "Harborline")
    said, _ = run(live_csv="id,payer\njob-1,Other\n")
    assert ("column called revision" in said, Call.objects.get().payer) == (True, "Harborline")
    run("--gold", gold_csv="id,group_number\njob-1,AD0156\n")
    assert items() == [("group_number", "8D0156", "corrected", "AD0156")]


def test_refused_rows_are_named_and_fail_the_command_while_others_load(run):
    run(calls_jsonl="\n".join(json.dumps(call_json(id)) for id in "ab"))
    said, failed = run(values_csv="id,group_number,gold_group_number\nnobody,X1,\na,other,\nb,,AD0156\n")
    assert failed
    assert "values.csv, line 2: call nobody: no call has this id" in said
    assert "values.csv, line 3: call a: fields.group_number" in said
    assert "Calls: 1 updated." in said


def test_a_warning_does_not_fail_the_command(run):
    said, failed = run(talk_json='{"text": "Hello", "language": "english"}')
    assert ("Warning: " in said, failed, Call.objects.get().external_id) == (True, False, "talk")


def test_a_long_import_reports_progress(run, monkeypatch):
    monkeypatch.setattr(import_calls, "LOG_EVERY_S", 0)
    said, _ = run(calls_jsonl="\n".join(json.dumps(call_json(f"c{number}")) for number in range(200)))
    assert "200 calls so far; 100% of the input read" in said


@pytest.mark.parametrize(("audio", "kept"), [("a.wav", True), ("calls.jsonl", False), ("../b.wav", False)])
def test_only_audio_beside_the_file_becomes_a_recording(run, tmp_path, audio, kept):
    for path in (tmp_path / "a.wav", tmp_path.parent / "b.wav"):
        path.write_bytes(WAV)
    said, _ = run(calls_jsonl=json.dumps(call_json(audio=audio)))
    assert bool(Call.objects.get().recording) == kept == ("without its recording" not in said)


def upload(client, content=TRANSCRIPT, **more):
    return client.post("/import/", {"uploads": SimpleUploadedFile("job.json", content.encode()), **more})


def test_a_preview_stores_nothing_and_a_repeated_import_changes_nothing(admin_client):
    assert "Import 1 call" in upload(admin_client).text
    assert not Call.objects.exists()
    assert "1 created" in upload(admin_client, store="1", fair="on").text
    assert "1 unchanged" in upload(admin_client, store="1", fair="on").text
    assert Call.objects.get().fairness == "imported"


def choose(client, files, **more):
    given = {
        name: content if isinstance(content, bytes) else content.encode() for name, content in files.items()
    }
    chosen = [SimpleUploadedFile(name, content) for name, content in given.items()]
    return client.post("/import/", {"uploads": chosen, **more}, headers={"HX-Request": "true"}).text


def test_many_files_are_taken_and_too_many_are_named_as_the_cause(admin_client):
    files = {f"{number}.json": json.dumps(call_json(f"c{number}")) for number in range(251)}
    assert "At most 250 files" in choose(admin_client, files)
    page = choose(admin_client, dict(list(files.items())[:101]))
    assert ("Import 101 calls" in page, "The first 10 of 101 calls are shown." in page) == (True, True)


def test_the_preview_shows_a_calls_details_and_speaks_of_its_own_controls(admin_client):
    sheet = "id,payer,client,started_at\njob-1,Harborline,Alder,2026-06-24T10:04Z\n,Total,,\n"
    unasked = TRANSCRIPT.replace("group", "shoe")
    page = choose(admin_client, {"job.json": unasked, "values.csv": sheet})
    for text in ("Harborline", "Alder", "Jun 24, 2026, 10:04", "1 created. Problems: 1.", "name it under"):
        assert text in page
    assert "--bot" not in page


@pytest.mark.parametrize(
    "sheet", ["no,header\n1,2\n", "", b"PK\3\4 cut short", "id,payer,payer\njob-1,A,B\n"]
)
def test_a_transcript_waits_for_its_unreadable_sheet(admin_client, sheet):
    files = {"job.json": TRANSCRIPT, "values.csv": sheet}
    assert 'name="store"' not in choose(admin_client, files)
    assert "nothing is imported" in choose(admin_client, files, store="1")
    assert not Call.objects.exists()


@pytest.mark.parametrize(
    ("call", "name"),
    [(call_json(audio="audio/take 2.wav"), "take 2.wav"), (call_json(), "c1.mp3"), (call_json(), "job.wav")],
)
def test_a_recording_chosen_beside_its_call_joins_it(admin_client, call, name):
    files = {name: WAV, "job.json": json.dumps(call), "stray.wav": WAV}
    page = choose(admin_client, files)
    assert ("Recordings: 1." in page, "stray.wav: no call" in page) == (True, True)
    assert not Call.objects.exists()
    choose(admin_client, files, store="1")
    assert admin_client.get(f"/calls/{Call.objects.get().pk}/recording/").getvalue() == WAV


def test_a_recording_may_follow_its_call_but_replaces_none(admin_client):
    choose(admin_client, {"job.json": json.dumps(call_json())}, store="1")
    assert "Import 1 recording" in choose(admin_client, {"c1.wav": WAV})
    choose(admin_client, {"c1.wav": WAV}, store="1")
    assert "has a recording already" in choose(admin_client, {"c1.wav": WAV + b"other"}, store="1")
    assert admin_client.get(f"/calls/{Call.objects.get().pk}/recording/").getvalue() == WAV


def test_uploading_is_for_admins_and_has_a_limit(client, supervisor, admin_user):
    client.force_login(supervisor)
    assert upload(client, store="1").status_code == 403
    client.force_login(admin_user)
    assert "exceed 32 MB" in upload(client, TRANSCRIPT + " " * (32 << 20), store="1").text
    assert not Call.objects.exists()


def test_words_are_stored_as_by_the_api_and_compared_and_revised_whole(run, api):
    words = [{"word": 'Ünï\\ "\t', "confidence": 0.5, "start": 1, "end": 2.25}]
    call = call_json("filed", turns=[{"speaker": "human", "alternatives": [{"text": "é", "words": words}]}])
    words = call["turns"][0]["alternatives"][0]["words"]
    api.send(call | {"id": "posted"})
    assert run(a_json=json.dumps(call)) == ("Calls: 1 created.\n", False)
    posted, filed = Call.objects.order_by("pk").values_list("content_hash", "talk", "transcript__content")
    assert filed == posted

    timed = call | {"due_at": "2027-01-01T00:00Z"}
    assert run(a_json=json.dumps(timed)) == ("Calls: 1 updated.\n", False)
    words[0]["end"] = 3
    assert "other turns" in run(a_json=json.dumps(timed))[0]
    assert run(a_json=json.dumps(timed | {"revision": 2})) == ("Calls: 1 revised.\n", False)
    assert Call.objects.get(external_id="filed").transcript.turns[0].alternatives[0].words[0].end == 3
    assert "other turns" in run(a_json=json.dumps(timed))[0]
    words[0]["end"] = 2.25
    assert run(a_json=json.dumps(timed)) == ("Calls: 1 unchanged.\n", False)
