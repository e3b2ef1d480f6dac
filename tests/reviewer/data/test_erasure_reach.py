"""A marker goes everywhere that a call's text can, and erasure must leave it nowhere."""

import zlib
from contextlib import suppress

import redis
from django.conf import settings as django_settings
from django.contrib.messages import INFO, Message
from django.contrib.messages.storage.cookie import MessageEncoder
from django.contrib.messages.storage.session import SessionStorage
from django.contrib.sessions.models import Session
from django.core.management import call_command

from autoreview.schema.hearings import Hearings
from reviewer.jobs import tasks
from reviewer.models import Call, Delivery, Hearing, Installation, Item, Measurement, RecordingCopy, Webhook
from reviewer.services.dashboard import tallies
from reviewer.services.scoring import scorer
from reviewer.services.supervision import alerts
from tests.fake_llm import fake_llm
from tests.reviewer.data.helpers import GOLD, retrain, stored_files, table_texts
from tests.reviewer.factories import make_call, store
from tests.reviewer.outside import WAV, call_json

MARKER = "zqxjkv"
# A new table fails the test until it is put in one of these. Give it a marker if it can hold a call's text.
MARKED = {
    *("reviewer_call", "reviewer_transcript", "reviewer_item", "reviewer_evidence", "reviewer_decisiontext"),
    *("reviewer_llmreply", "reviewer_feedentry", "reviewer_delivery", "reviewer_recordingcopy"),
    *("reviewer_tally", "reviewer_modelfile", "reviewer_modelversion", "django_session"),
    *("reviewer_earlierrevision", "reviewer_secondreview"),
    *("reviewer_hearing", "reviewer_measurement"),
}
EMPTIED = {
    "reviewer_deliveryattempt",
    "reviewer_looserecording",
    "reviewer_staleday",
    "reviewer_recollection",
}
NO_CALL_TEXT = {
    *("reviewer_access", "reviewer_decision", "reviewer_erasedcall", "reviewer_alert", "reviewer_outage"),
    *("reviewer_llmspending", "reviewer_pause", "reviewer_switch", "reviewer_tallymark", "reviewer_field"),
    *(
        "reviewer_installation",
        "reviewer_token",
        "reviewer_vendorkey",
        "reviewer_webhook",
        "reviewer_duetime",
        "reviewer_signongroup",
    ),
    *("reviewer_recordinghost", "reviewer_user", "reviewer_user_groups", "reviewer_user_user_permissions"),
    *(
        "reviewer_form",
        "reviewer_fieldgroup",
        "reviewer_formrule",
        "reviewer_recordingplace",
        "reviewer_probation",
    ),
    *("django_admin_log", "django_content_type", "django_migrations"),
}
ABOUT_PEOPLE = ("auth_", "axes_", "account_", "socialaccount_", "mfa_")


def places_with_marker():
    texts = {table: " ".join(rows) for table, rows in table_texts().items()}
    texts["django_session"] = str([session.get_decoded() for session in Session.objects.all()])
    texts |= {"storage": str(stored_files()), "valkey": str(list(valkey_contents()))}
    return {place for place, text in texts.items() if MARKER in text.lower()}


def valkey_contents():
    with redis.Redis.from_url(django_settings.REDIS_URL) as client:
        assert client.keys("rq:job:*")
        for key in client.scan_iter():
            yield key, client.dump(key)
            for value in client.hvals(key) if client.type(key) == b"hash" else ():
                yield value
                with suppress(zlib.error):  # RQ compresses a job's arguments
                    yield zlib.decompress(value)


def test_nothing_of_an_erased_call_is_left_after_the_next_retrain(
    transactional_db, api, admin_client, serve, settings, monkeypatch, reviewer
):
    settings.MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
    id, code = f"call-{MARKER}", f"{MARKER}1".upper()
    Webhook.objects.create(name="crm", url=serve((500, {}, MARKER.encode())).url, allow_private=True)
    store(make_call("other", GOLD), fair=True)
    call = call_json(
        id,
        {"group_number": code, "reference_number": code, "mood": MARKER},
        said="The group number is Z Q X J K V one.",
        payer=MARKER,
        client=MARKER,
        audio=f"https://{MARKER}.invalid/{MARKER}.wav",
    )
    call["turns"].append({"speaker": "bot", "text": f"Thank you, {MARKER}."})
    assert api.send(call).status_code == 201
    assert api.send(call | {"revision": 2, "priority": 1}).status_code == 200
    assert api.put(f"/api/calls/{id}/recording", WAV + MARKER.encode()).status_code == 204
    scorer.score_all()
    pk = Call.objects.get(external_id=id).pk
    Hearing.objects.create(call_id=pk, content=Hearing.encode(Hearings("ears", {1: [(MARKER, 0.0)]})))
    Measurement.objects.create(call_id=pk, content=MARKER, state=Measurement.State.DONE)
    group, reference = Item.objects.defined().filter(call_id=pk).order_by("pk")
    for page in (f"/calls/{pk}/", f"/review/?item={group.pk}", "/dashboard/"):
        assert admin_client.get(page).status_code == 200
    Installation.objects.update(second_review_rate=1)
    admin_client.post("/calls/", {"q": code})
    admin_client.post("/review/escalate/", {"item": reference.pk, "version": 0, "note": MARKER})
    admin_client.post("/review/settle/", {"item": reference.pk, "version": 1, "value": code})
    admin_client.post("/review/settle/", {"item": group.pk, "version": 0, "value": f"{MARKER}2"})
    tasks.deliver()
    for model, action in ((Delivery, "replay"), (RecordingCopy, "retry")):
        chosen = {"action": action, "_selected_action": model.objects.get().pk}
        admin_client.post(f"/admin/reviewer/{model._meta.model_name}/", chosen)
    session = admin_client.session  # with a notice that an earlier version left waiting
    session[SessionStorage.session_key] = MessageEncoder().encode([Message(INFO, f"Corrected to {code}")])
    session.save()
    api.get("/api/results")
    call_command("export_results")
    with fake_llm(lambda data, _: {"correct": False} if "value" in data else {"value": code}) as llm:
        for name, value in llm.environment.items():
            monkeypatch.setenv(name, value)
        retrain(extras=["llm"])
    tallies.tallies_refresh()
    alerts.alerts_update()
    tables = table_texts()
    assert {
        table for table in tables if not table.startswith(ABOUT_PEOPLE)
    } == MARKED | EMPTIED | NO_CALL_TEXT
    assert places_with_marker() == MARKED | {"storage"}
    assert tables["reviewer_deliveryattempt"]

    call_command("erase_calls", id)
    assert places_with_marker() == {"reviewer_modelfile"}
    assert not [table for table in EMPTIED if table_texts()[table]]
    retrain(extras=[])
    assert places_with_marker() == set()
    assert Call.objects.get().items.get().value == "AD0156"
