"""What voice platforms say about a call, besides its words."""

import pytest

from autoreview.schema.forms import Form
from tests.autoreview.formats import vendor_documents as vendors
from tests.autoreview.formats.vendor_documents import SAID

LIKE_SYSTEM_VARIABLES = Form.model_validate(
    {
        "fields": {
            name: {"kind": "text", "triggers": [name]} for name in ("state", "date", "name", "plan", "tier")
        }
    }
)
PLAIN, MONO, STEREO = (f"https://files.example/{name}.wav" for name in ("plain", "mono", "stereo"))


def values(call):
    return {name: field.value for name, field in call.fields.items()}


@pytest.mark.parametrize(
    ("artifact", "audio"),
    [
        ({}, PLAIN),
        ({"presignedMonoUrl": MONO}, MONO),
        ({"presignedMonoUrl": MONO, "presignedStereoUrl": STEREO}, STEREO),
        ({"presignedMonoUrl": MONO, "presignedUrlsExpiresAt": "2999-01-01T00:00:00Z"}, MONO),
        (
            {"presignedStereoUrl": STEREO, "presignedUrlsExpiresAt": "2020-01-01T00:00:00Z"},
            "https://api.vapi.ai/call/vapi-1/stereo-recording",
        ),
    ],
)
def test_vapis_recording_is_one_that_can_be_fetched(load, artifact, audio):
    assert load(vendors.vapi(recordingUrl=PLAIN, **artifact)).call.audio == audio


@pytest.mark.parametrize("key", ["assistantOverrides", "squadOverrides", "workflowOverrides"])
def test_vapis_payer_and_client_come_from_any_overrides(load, key):
    document = vendors.vapi()
    document["message"]["call"] = {"id": "v", key: {"variableValues": {"payer": "P", "client": "C"}}}
    assert load(document).call.metadata == {"payer": "P", "client": "C"}


def test_vapis_variables_are_live_values_only_if_the_call_set_them(load):
    variables = {"client": "C", "plan": "Gold", "tier": "2", "date": "Jun 24", "customer": {"name": "Acme"}}
    document = vendors.vapi(variableValues=variables)
    document["message"]["analysis"] = {}
    document["message"]["call"]["assistantOverrides"]["variableValues"]["tier"] = "2"
    call = load(document, form=LIKE_SYSTEM_VARIABLES).call
    assert (values(call), call.tag("client")) == ({"plan": "Gold"}, "C")


def test_vapis_catalogue_of_structured_data_is_read(load):
    document = vendors.vapi()
    document["message"]["analysis"]["structuredDataMulti"] = [{"costs": {"copay": 25}}, {"priorAuth": True}]
    assert values(load(document).call) == {"group_number": "8D0156", "copay": "25", "prior_auth": "yes"}


def test_vapis_call_object_reads_like_its_report(load):
    report = vendors.vapi()["message"]
    call = report | report["call"] | {"type": "outboundPhoneCall", "orgId": "o", "status": "ended"}
    del call["call"]
    assert load(call).call == load(vendors.vapi()).call


def test_an_elevenlabs_conversation_reads_like_its_event(load):
    assert load(vendors.elevenlabs()["data"]).call == load(vendors.elevenlabs()).call


def test_the_bots_version_and_the_recogniser_are_taken_where_a_platform_says(load):
    settings = {"provider": "deepgram", "model": "nova-3"}
    vapi = vendors.vapi()
    vapi["message"] |= {"assistantVersion": "v3", "assistant": {"transcriber": settings}}
    livekit = vendors.livekit() | {"usage": [{"type": "llm_usage"}, {"type": "stt_usage", **settings}]}
    documents = [vapi, livekit, vendors.elevenlabs(version_id="v7"), vendors.bland(pathway_version=4)]
    calls = [load(document).call for document in documents]
    assert [(call.tag("bot_version"), call.tag("recognizer")) for call in calls] == [
        ("v3", "deepgram nova-3"),
        ("", "deepgram nova-3"),
        ("v7", ""),
        ("4", ""),
    ]


@pytest.mark.parametrize(("zone", "hour"), [("America/Denver", 9), ("Nowhere", 15), ("../x", 15), (None, 15)])
def test_an_elevenlabs_call_starts_in_its_own_zone(load, zone, hour):
    document = vendors.elevenlabs(metadata={"start_time_unix_secs": 1782313440, "timezone": zone})
    assert load(document).call.started_at.hour == hour


def test_an_elevenlabs_recording_is_asked_of_its_api(load):
    assert load(vendors.elevenlabs()).call.audio.endswith("/v1/convai/conversations/conv_1/audio")
    assert load(vendors.elevenlabs(has_audio=False)).call.audio is None


def test_blands_own_variables_and_inputs_are_no_live_values_and_citations_only_add(load):
    document = vendors.bland(
        variables={"state": "CO", "plan": "Gold", "tier": "2"},
        request_data={"tier": "2"},
        citations=[{"variable_name": "plan", "value": "Old"}, {"variable_name": "name", "value": "Ann"}],
    )
    assert values(load(document, form=LIKE_SYSTEM_VARIABLES).call) == {"plan": "Gold", "name": "Ann"}


def test_blands_transcript_string_is_read_without_its_actions(load):
    lines = [f"{'assistant' if who == 'bot' else 'user'}: {text}" for who, text in SAID]
    script = " \n ".join([*lines, "agent-action: Ended call"])
    assert load(vendors.bland(transcripts=None, concatenated_transcript=script)).said == SAID
