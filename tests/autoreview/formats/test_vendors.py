import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.formats.parsing import read_document
from autoreview.formats.records import Options
from tests.autoreview.formats import vendor_documents as vendors
from tests.autoreview.formats.vendor_documents import ANSWER, QUESTION, RIVAL, SAID


@pytest.mark.parametrize("document", vendors.EVERY)
def test_every_vendor_gives_the_same_turns_speakers_and_times(load, document):
    outcome = load(document())
    assert outcome.said == SAID
    assert [turn.start for turn in outcome.call.turns] == [0, 2, 5]
    ends = [None] * 3 if document in vendors.WITHOUT_ENDS else [0.5, 3.25, 6.5]
    assert [turn.end for turn in outcome.call.turns] == ends
    assert outcome.notices == []


@pytest.mark.parametrize(
    ("document", "call_id"),
    [
        (vendors.azure, "call7"),
        (vendors.google_v2, "rec-9"),
        (vendors.amazon_speakers, "job-1"),
        (vendors.twilio, "GT01"),
        (vendors.contact_lens, "contact-1"),
        (vendors.call_analytics, "job-2"),
        (vendors.scribe, "scribe-1"),
        (vendors.livekit, "AJ_1"),
        (vendors.elevenlabs, "conv_1"),
    ],
)
def test_the_id_is_the_vendors_or_else_the_files_name(load, document, call_id):
    assert load(document()).call.id == call_id
    assert load(document(), name_ids=True).call.id == "call7"


@pytest.mark.parametrize("bot", ["spk_1", "SPK_1", "1"])
def test_the_bot_can_be_named(load, bot):
    assert load(vendors.amazon_speakers(), form=None, bot=bot).said == SAID


def test_a_named_bot_must_be_a_speaker(load):
    assert "the speakers are spk_0, spk_1" in load(vendors.amazon_speakers(), bot="B").problems[0]


def test_all_turns_are_human_when_the_bot_cannot_be_told(load):
    outcome = load(vendors.amazon_speakers(), form=None)
    assert {turn.speaker for turn in outcome.call.turns} == {"human"}
    assert "--bot" in outcome.notices[0]


def test_a_question_cut_in_two_is_rejoined(load):
    document = vendors.whisper_diarized()
    document["segments"][1:2] = [{"speaker": "B", "text": text} for text in ("What is the group", "number?")]
    assert load(document, bot="B").said == SAID


def test_an_n_best_list_is_cut_where_the_speaker_changes(load):
    document = vendors.google_diarized()
    document["results"][1]["alternatives"] += [
        {"transcript": f"{QUESTION} {RIVAL}"},
        {"transcript": f"So what is a group number? {ANSWER}"},
    ]
    assert load(document).said[1:] == [
        ("bot", QUESTION, "So what is a group number?"),
        ("human", ANSWER, RIVAL),
    ]


@pytest.mark.parametrize("transcript", [None, ANSWER])
def test_closing_words_found_only_in_googles_summary_are_kept(load, transcript):
    document = vendors.google_diarized()
    document["results"][1]["alternatives"] = [
        {"transcript": QUESTION, "words": vendors.google_words(QUESTION, 2)}
    ]
    document["results"][2]["alternatives"][0]["transcript"] = transcript
    assert load(document).said == SAID


def test_googles_zero_confidence_means_unknown(load):
    assert load(vendors.google_diarized()).call.turns[0].heard[0].confidence is None


def test_one_failed_file_of_a_google_batch_leaves_the_others(load):
    document = vendors.google_v2()
    document["results"]["gs://bucket/bad.wav"] = {"error": {"code": 3}}
    outcome = load(document)
    assert [call.id for call in outcome.calls] == ["rec-9"]
    assert "bad: no transcript" in outcome.problems[0]


@pytest.mark.parametrize("document", [vendors.amazon_speakers, vendors.amazon_channels])
def test_amazons_segments_are_the_n_best_and_punctuation_has_no_confidence(load, document):
    document = document()
    document["results"]["segments"] = [
        {
            "alternatives": [
                {"transcript": text, "items": vendors.amazon_items(vendors.timed(text, start), flat=True)}
                for text in texts
            ]
        }
        for texts, start in [([QUESTION], 2), ([ANSWER, RIVAL], 5)]
    ]
    outcome = load(document)
    assert outcome.said == [("bot", QUESTION), ("human", ANSWER, RIVAL)]
    assert [one.confidence for one in outcome.call.turns[1].heard] == [0.8, 0.8]


def test_azure_keeps_its_own_order_and_the_spoken_form(load):
    document = vendors.azure()
    document["recognizedPhrases"][1]["nBest"].append(
        {"confidence": 0.9, "lexical": "a d oh one", "display": "AD01"}
    )
    best, rival = load(document).call.turns[2].heard
    assert (best.text, rival.text, rival.lexical, rival.confidence) == (ANSWER, "AD01", "a d oh one", 0.9)


def test_whispers_log_probability_becomes_a_confidence_unless_it_raises_an_alarm(load):
    segments = [
        {
            "text": " Oh one",
            "start": 0,
            "avg_logprob": -0.6931,
            "words": [{"word": " Oh", "probability": 0.4}],
        },
        {"text": " one one one", "start": 3, "avg_logprob": -0.01, "compression_ratio": 3.1},
    ]
    outcome = load({"text": "…", "segments": segments})
    first, second = (turn.heard[0] for turn in outcome.call.turns)
    assert (first.confidence, first.words[0].word, first.words[0].confidence) == (0.5, "Oh", 0.4)
    assert second.confidence is None
    assert "names no speakers" in outcome.notices[0]


def test_whispers_bare_words_are_cut_at_pauses_and_keep_their_punctuation(load):
    words = [{"word": word.strip(".?"), "start": start, "end": end} for _, word, start, end in vendors.WORDS]
    document = {"text": " ".join(text for _, text in SAID), "words": words}
    assert load(document).said == [("human", text) for _, text in SAID]


@pytest.mark.parametrize(
    "document", [vendors.vapi, vendors.retell, vendors.elevenlabs, vendors.bland, vendors.livekit]
)
def test_a_call_report_brings_live_values_payer_and_time(load, document):
    call = load(document()).call
    assert call.fields["group_number"].value == "8D0156"
    assert call.metadata == {"payer": "Harborline"}
    assert call.started_at == datetime(2026, 6, 24, 15, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("extracted", "values"),
    [
        ({"plan": {"groupNumber": "007", "tier": 2}}, {"group_number": "007", "plan.tier": "2"}),
        ({"prior": {"auth": False}, "copay": 25.0}, {"prior_auth": "no", "copay": "25"}),
        ({"a": {"copay": 1}, "b": {"copay": 2}}, {"a.copay": "1", "b.copay": "2"}),
        ({"copay": 1, "b": {"copay": 2}}, {"copay": "1", "b.copay": "2"}),
        ({"codes": ["J1", 2], "plans": [{"n": 1e-7}]}, {"codes": "J1, 2", "plans.0.n": "0.0000001"}),
        ({"copay": None, "group_number": "", "summary": "x" * 2000}, {"copay": None, "group_number": None}),
    ],
)
def test_extracted_data_is_flattened(load, extracted, values):
    call = load(vendors.retell(call_analysis={"custom_analysis_data": extracted})).call
    assert {name: field.value for name, field in call.fields.items()} == values


def test_vapis_structured_outputs_win_over_its_older_data(load):
    outputs = {
        "1": {"name": "Benefits", "result": {"groupNumber": "AD0156"}},
        "2": {"name": "Copay", "result": 25},
        "3": {"name": "Effective date", "result": None},
    }
    assert load(vendors.vapi(structuredOutputs=outputs)).fields["vapi-1"] == {
        "group_number": {"value": "AD0156"},
        "copay": {"value": "25"},
        "effective_date": {"value": None},
    }


def test_vapis_word_times_may_be_epoch_milliseconds(load):
    document = vendors.vapi()
    word = {"word": "the", "confidence": 0.5, "start": 1.7e12 + 5100, "end": 1.7e12 + 5300}
    document["message"]["artifact"]["messages"][3]["metadata"] = {"wordLevelConfidence": [word]}
    [word] = load(document).call.turns[2].heard[0].words
    assert (word.confidence, word.start, word.end) == (0.5, 5.1, 5.3)


def test_a_report_with_only_a_transcript_string_is_read(load):
    script = "{0}: Hello\nthere.\n{1}: " + QUESTION + "\n{0}: " + ANSWER
    assert load(vendors.vapi(messages=[], transcript=script.format("User", "AI"))).said == SAID
    assert (
        load(vendors.retell(transcript_object=None, transcript=script.format("User", "Agent"))).said == SAID
    )


def test_retells_key_presses_are_an_answer(load):
    entries = [{"role": "agent", "content": QUESTION}, *({"role": "dtmf", "digit": digit} for digit in "015")]
    assert load(vendors.retell(transcript_with_tool_calls=entries)).said == [
        ("bot", QUESTION),
        ("human", "015"),
    ]


def test_speech_under_an_unknown_role_is_kept_as_other(load):
    roles = ["Agent", "tool_call_result", "announcer"]
    entries = [{"role": role, "content": "Hi."} for role in roles]
    assert load(vendors.retell(transcript_object=entries)).said == [("bot", "Hi."), ("other", "Hi.")]


def test_a_call_that_never_connected_has_no_turns(load):
    outcome = load({"event": "call_analyzed", "call": {"call_id": "r"}})
    assert outcome.call.turns == []
    assert "call r: its transcript is empty" in outcome.notices[0]


@pytest.mark.parametrize(
    "document",
    [
        {"metadata": {"totalBilledDuration": "3s"}},
        {"results": [{"resultEndOffset": "3s", "languageCode": "en-US"}]},
    ],
)
def test_a_google_result_without_speech_is_a_call_without_turns(load, document):
    assert load(document).call.turns == []


@pytest.mark.parametrize("document", [vendors.whisperx, vendors.scribe, vendors.call_analytics])
def test_words_keep_their_confidence_and_spaces_and_punctuation_are_no_words(load, document):
    words = load(document()).call.turns[1].heard[0].words
    assert [(word.word, word.confidence) for word in words] == [(word, 0.8) for word in QUESTION.split()]


def test_assemblyais_synchronous_answer_is_in_milliseconds(load):
    words = [{"text": "Yes.", "start": 1500, "end": 1900, "confidence": 0.9}]
    call = load({"text": "Yes.", "words": words, "audio_duration_ms": 2000, "session_id": "s-1"}).call
    assert (call.id, call.tag("recognizer"), call.turns[0].start) == ("s-1", "assemblyai", 1.5)


@pytest.mark.parametrize(
    "document",
    [
        {"message": {"type": "status-update"}},
        {"event": "call_ended", "call": {}},
        {"successfulTranscriptionsCount": 1},
        {"type": "post_call_audio", "data": {"conversation_id": "c", "full_audio": "AAAA"}},
        {"type": "call_initiation_failure", "event_timestamp": 1, "data": {}},
        {"call_id": "b", "category": "call", "message": "Call connected"},
    ],
)
def test_messages_without_a_call_are_skipped_with_a_warning(load, document):
    outcome = load(document)
    assert (outcome.calls, outcome.problems) == ([], [])
    assert "skipped" in outcome.notices[0]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (vendors.assemblyai_words() | {"status": "processing"}, "has not finished"),
        (vendors.assemblyai_words() | {"text": "Deleted by user.", "words": None}, "deleted"),
        ({"transcript_id": "a", "status": "completed"}, "fetch the transcript"),
        ({"request_id": "a"}, "only acknowledges"),
        ({"name": "7", "metadata": {"@type": "google.cloud.speech.v1.X"}}, "unfinished"),
        (vendors.amazon(items=[{"start_time": "soon"}]), "Amazon Transcribe: results.items[0].start_time"),
        (vendors.deepgram([(0, "a", 0, 1), (0, "b", -1, 2)]), "words: [1].start: Input should be greater"),
        (vendors.retell(call_id=None), "Retell: call.call"),
        (vendors.retell(call_status="ongoing")["call"], "Retell: the call is not over"),
        (vendors.elevenlabs(status="processing")["data"], "ElevenLabs: the call is not over"),
        (vendors.bland(completed=False, status="in-progress"), "Bland: the call is not over"),
        ({"id": "v", "orgId": "o", "status": "ringing"}, "Vapi: the call is not over"),
        (vendors.twilio(next_page_url="https://example.com/2"), "one page of several"),
        (vendors.twilio(page=1), "one page of several"),
        ({"transcript_sid": "GT01"}, "fetch the transcript's sentences"),
        (vendors.call_analytics() | {"JobStatus": "FAILED"}, "did not complete"),
        ({"job_id": "AJ_1", "room_id": "RM_1"}, "without its chat_history"),
        ({"id": "a", "fields": {}, "turn": []}, "turns: Field required"),
        ({"some": "thing"}, "not a known format; the formats are"),
        ({"id": "a", "dialogue": []}, "Bland, Deepgram, ElevenLabs"),
        ({"text": "Yes.", "words": [{"text": "Yes.", "start": 1500}]}, "not a known format"),
    ],
)
def test_a_document_without_a_transcript_names_the_cause(load, document, cause):
    assert cause in load(document).problems[0]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.data())
def test_any_value_in_any_place_gives_a_call_or_a_message(data):
    document = data.draw(st.sampled_from(vendors.EVERY))()
    spots = list(places(document))
    parent, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    parent[key] = data.draw(
        st.sampled_from([None, "", "x", "\0", -1, 1e300, True, [], [None], {}, {"a": []}])
    )
    assert read_document(json.dumps(document), Options(bot="1"), "file", 1, "name")
