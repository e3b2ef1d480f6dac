"""One short call as each vendor would deliver it."""

QUESTION, ANSWER, RIVAL = (
    "What is the group number?",
    "The group number is 8D 0156.",
    "The group number is AD 0156.",
)
SCRIPT = [(0, "Hello there.", 0.0), (1, QUESTION, 2.0), (0, ANSWER, 5.0)]  # speaker, text, start
SAID = [("human", "Hello there."), ("bot", QUESTION), ("human", ANSWER)]


def timed(text, start):
    return [(word, start + index / 4, start + (index + 1) / 4) for index, word in enumerate(text.split())]


def ending(text, start):
    return timed(text, start)[-1][2]


WORDS = [(speaker, *word) for speaker, text, start in SCRIPT for word in timed(text, start)]


def google_words(text, start, **more):
    return [{"word": w, "startTime": f"{a}s", "endTime": f"{b}s", **more} for w, a, b in timed(text, start)]


def google_channels():
    results = [
        {
            "channelTag": speaker + 1,
            "alternatives": [
                {"transcript": f" {text}", "confidence": 0.9, "words": google_words(text, start)}
            ],
        }
        for speaker, text, start in sorted(SCRIPT)
    ]
    return {"name": "7", "done": True, "response": {"results": results}}


def google_diarized():
    """One result spans two speakers; the last repeats every word."""
    both = {
        "transcript": f"{QUESTION} {ANSWER}",
        "words": google_words(QUESTION, 2) + google_words(ANSWER, 5),
    }
    everything = [
        word for who, text, start in SCRIPT for word in google_words(text, start, speakerTag=who * 2 + 1)
    ]
    return {
        "results": [
            {
                "alternatives": [
                    {"transcript": "Hello there.", "confidence": 0, "words": google_words("Hello there.", 0)}
                ]
            },
            {"alternatives": [both]},
            {"alternatives": [{"words": everything}]},
        ]
    }


def google_v2():
    words = [
        {
            "word": word,
            "start_offset": {"seconds": str(int(a)), "nanos": int(a % 1 * 1e9)},
            "end_offset": f"{b}s",
            "speaker_label": str(who),
        }
        for who, word, a, b in WORDS
    ]
    del words[0]["start_offset"]
    results = [
        {"alternatives": [{"transcript": " ".join(text for _, text, _ in SCRIPT), "words": words}]},
        {},
    ]
    return {"results": {"gs://bucket/rec-9.wav": {"inlineResult": {"transcript": {"results": results}}}}}


def amazon_items(words, flat=False):
    items = []
    for word, start, end in words:
        parts = [
            (
                {"content": word.rstrip(".?"), "confidence": "0.8"},
                {"type": "pronunciation", "start_time": str(start), "end_time": str(end)},
            )
        ]
        if word[-1] in ".?":
            parts.append(({"content": word[-1], "confidence": "0.0"}, {"type": "punctuation"}))
        items += [item | (said if flat else {"alternatives": [said]}) for said, item in parts]
    return items


def amazon(**more):
    results = {
        "transcripts": [{"transcript": "…"}],
        "items": amazon_items(word[1:] for word in WORDS),
        **more,
    }
    return {"jobName": "job-1", "status": "COMPLETED", "results": results}


def amazon_speakers():
    segments = [{"speaker_label": f"spk_{who}", "start_time": str(start)} for who, _, start in SCRIPT]
    return amazon(speaker_labels={"speakers": 2, "segments": segments})


def amazon_channels():
    channels = [
        {
            "channel_label": f"ch_{channel}",
            "items": amazon_items(word[1:] for word in WORDS if word[0] == channel),
        }
        for channel in (0, 1)
    ]
    return amazon(channel_labels={"number_of_channels": 2, "channels": channels})


def deepgram_words(words):
    return [
        {
            "word": word.lower().strip(".?"),
            "punctuated_word": word,
            "start": a,
            "end": b,
            "confidence": 0.8,
            "speaker": who,
        }
        for who, word, a, b in words
    ]


def deepgram(*channels, **more):
    heard = [
        {
            "alternatives": [
                {"transcript": " ".join(word[1] for word in words), "words": deepgram_words(words)}
            ]
        }
        for words in channels
    ]
    return {"metadata": {"request_id": "req-1"}, "results": {"channels": heard, **more}}


def deepgram_speakers():
    return deepgram(WORDS)


def deepgram_channels():
    return deepgram(*([(0, *word[1:]) for word in WORDS if word[0] == channel] for channel in (0, 1)))


def deepgram_utterances():
    utterances = [
        {
            "speaker": who,
            "channel": 0,
            "transcript": text,
            "start": start,
            "end": ending(text, start),
            "confidence": 0.9,
        }
        for who, text, start in SCRIPT
    ]
    return deepgram(WORDS, utterances=utterances)


def azure():
    phrases = [
        {
            "recognitionStatus": "Success",
            "channel": who,
            "offsetInTicks": start * 1e7,
            "durationInTicks": (ending(text, start) - start) * 1e7,
            "nBest": [{"confidence": 0.7, "lexical": text.lower(), "itn": text, "display": text}],
        }
        for who, text, start in sorted(SCRIPT)
    ]
    return {
        "source": "https://files.example/a.wav",
        "recognizedPhrases": [*phrases, {"recognitionStatus": "NoMatch", "nBest": None}],
    }


def assemblyai_words():
    words = [
        {"text": w, "start": a * 1000, "end": b * 1000, "confidence": 0.8, "speaker": "AB"[who]}
        for who, w, a, b in WORDS
    ]
    return {
        "id": "aai-1",
        "status": "completed",
        "audio_url": "https://files.example/a.mp3",
        "text": "…",
        "words": words,
        "utterances": None,
    }


def assemblyai_utterances():
    utterances = [
        {"speaker": "AB"[who], "text": text, "start": start * 1000, "end": ending(text, start) * 1000}
        for who, text, start in SCRIPT
    ]
    return assemblyai_words() | {"utterances": utterances}


def whisper_diarized():
    segments = [
        {
            "id": f"seg_{start}",
            "speaker": "AB"[who],
            "text": f" {text}",
            "start": start,
            "end": ending(text, start),
        }
        for who, text, start in SCRIPT
    ]
    return {"text": "…", "segments": segments}


def vapi(**more):
    messages = [
        {
            "role": ("user", "bot")[who],
            "message": text,
            "secondsFromStart": start,
            "time": 1.7e12 + start * 1000,
            "endTime": 1.7e12 + ending(text, start) * 1000,
            "duration": 1500,
        }
        for who, text, start in SCRIPT
    ]
    artifact = {
        "messages": [{"role": "system", "message": "Be brief"}, *messages, {"role": "tool_calls"}],
        **more,
    }
    return {
        "message": {
            "type": "end-of-call-report",
            "call": {
                "id": "vapi-1",
                "assistantOverrides": {"variableValues": {"payer": "Harborline", "dob": "x"}},
            },
            "startedAt": "2026-06-24T15:04:00.000Z",
            "analysis": {"structuredData": {"groupNumber": "8D0156"}},
            "artifact": artifact,
        }
    }


def retell(**more):
    spoken = [
        {
            "role": ("user", "agent")[who],
            "content": text,
            "words": [{"word": f"{w} ", "start": a, "end": b} for w, a, b in timed(text, start)],
        }
        for who, text, start in SCRIPT
    ]
    call = {
        "call_id": "retell-1",
        "start_timestamp": 1782313440000,
        "metadata": {"payer": "Harborline"},
        "transcript_object": spoken,
        "call_analysis": {"custom_analysis_data": {"Group Number": "8D0156"}},
    }
    return {"event": "call_analyzed", "call": call | more}


def whisperx():
    """One segment spans two speakers, and a figure has neither time nor speaker."""
    words = [
        {"word": w, "start": a, "end": b, "score": 0.8, "speaker": f"SPEAKER_0{who}"}
        for who, w, a, b in WORDS
    ]
    words[-2] = {"word": "8D"}
    text = " ".join(text for _, text, _ in SCRIPT)
    return {"segments": [{"text": text, "start": 0, "end": 6.5, "speaker": "SPEAKER_00", "words": words}]}


def scribe_transcript(words, **more):
    entries = [{"text": "(cough)", "type": "audio_event", "logprob": 0}]
    for who, word, a, b in words:
        entry = {"start": a, "end": b, "speaker_id": f"speaker_{who}", "logprob": -0.2231}
        entries += [entry | {"text": word, "type": "word"}, entry | {"text": " ", "type": "spacing"}]
    return {"language_code": "eng", "language_probability": 0.9, "text": "…", "words": entries, **more}


def scribe():
    return scribe_transcript(WORDS, transcription_id="scribe-1")


def scribe_channels():
    transcripts = [
        scribe_transcript([(0, *word[1:]) for word in WORDS if word[0] == channel], channel_index=channel)
        for channel in (0, 1)
    ]
    return {"transcripts": transcripts}


def scribe_event():
    return {"type": "speech_to_text_transcription", "data": {"request_id": "r", "transcription": scribe()}}


def azure_fast():
    def span(start, end):
        return {"offsetMilliseconds": start * 1000, "durationMilliseconds": (end - start) * 1000}

    phrases = [
        {"speaker": who + 1, "text": text, "confidence": 0.9, **span(start, ending(text, start))}
        | {"words": [{"text": word, **span(a, b)} for word, a, b in timed(text, start)]}
        for who, text, start in SCRIPT
    ]
    return {"durationMilliseconds": 7000, "combinedPhrases": [{"text": "…"}], "phrases": phrases}


def twilio(**meta):
    sentences = [
        {"sentence_index": index, "media_channel": who + 1, "transcript": text, "confidence": "0.97"}
        | {"start_time": str(start), "end_time": str(ending(text, start))}
        | {"words": [{"word": w, "start_time": str(a), "end_time": str(b)} for w, a, b in timed(text, start)]}
        for index, (who, text, start) in enumerate(SCRIPT)
    ]
    url = "https://intelligence.twilio.com/v2/Transcripts/GT01/Sentences?PageSize=50&Page=0"
    return {"sentences": sentences, "meta": {"key": "sentences", "page": 0, "url": url, **meta}}


def contact_lens():
    turns = [
        {"ParticipantId": f"p{who}", "Content": text}
        | {"BeginOffsetMillis": start * 1000, "EndOffsetMillis": ending(text, start) * 1000}
        for who, text, start in SCRIPT
    ]
    # The contact centre's agent is the one who answers our bot.
    people = [{"ParticipantId": f"p{who}", "ParticipantRole": ("AGENT", "CUSTOMER")[who]} for who in (0, 1)]
    return {"CustomerMetadata": {"ContactId": "contact-1"}, "Participants": people, "Transcript": turns}


def call_analytics():
    turns = contact_lens()["Transcript"]
    for turn, (who, text, start) in zip(turns, SCRIPT, strict=True):
        turn["ParticipantRole"] = ("CUSTOMER", "AGENT")[who]
        turn["Items"] = [
            {"Type": "pronunciation", "Content": word.rstrip(".?"), "Confidence": 0.8}
            | {"BeginOffsetMillis": a * 1000, "EndOffsetMillis": b * 1000}
            for word, a, b in timed(text, start)
        ] + [{"Type": "punctuation", "Content": text[-1]}]
    return {"JobName": "job-2", "JobStatus": "COMPLETED", "Participants": [], "Transcript": turns}


def livekit():
    origin = 1782313440
    items = [
        {"type": "message", "role": ("user", "assistant")[who], "created_at": origin + start + 9}
        | {"content": [f'<expr type="expression" label="warm"/> {text}' if who else text]}
        | {
            "metrics": {
                "started_speaking_at": origin + start,
                "stopped_speaking_at": origin + ending(text, start),
            }
        }
        for who, text, start in SCRIPT
    ]
    others = [{"type": "message", "role": "system", "content": ["Be brief"]}, {"type": "function_call"}]
    return {
        "job_id": "AJ_1",
        "room_id": "RM_1",
        "audio_recording_started_at": origin,
        "chat_history": {"items": others + items},
        "usage": None,
        "fields": {"group_number": "8D0156"},
        "metadata": {"payer": "Harborline"},
    }


def elevenlabs(**more):
    turns = [
        {"role": ("user", "agent")[who], "message": text, "time_in_call_secs": int(start)}
        for who, text, start in SCRIPT
    ]
    conversation = {
        "conversation_id": "conv_1",
        "status": "done",
        "transcript": [*turns, {"role": "agent", "message": None, "time_in_call_secs": 9}],
        "metadata": {"start_time_unix_secs": 1782313440},
        "analysis": {"data_collection_results": {"group_number": {"value": "8D0156", "rationale": "Said."}}},
        "conversation_initiation_client_data": {"dynamic_variables": {"payer": "Harborline", "dob": "x"}},
    }
    return {"type": "post_call_transcription", "event_timestamp": 1782313500, "data": conversation | more}


def bland(**more):
    entries = [
        {"user": ("user", "assistant")[who], "text": text, "created_at": f"2026-06-24T15:04:0{start}+00:00"}
        for who, text, start in SCRIPT
    ]
    return {
        "call_id": "bland-1",
        "completed": True,
        "started_at": "2026-06-24T15:04:00.000Z",
        "metadata": {"payer": "Harborline"},
        "variables": {"group_number": "8D0156", "state": "CO"},
        "analysis": None,
        "transcripts": [*entries, {"user": "agent-action", "text": "Ended call"}],
    } | more


WITHOUT_ENDS = [elevenlabs, bland]  # they say only when a turn starts
EVERY = [
    *WITHOUT_ENDS,
    whisperx,
    scribe,
    scribe_channels,
    scribe_event,
    azure_fast,
    twilio,
    contact_lens,
    call_analytics,
    livekit,
    google_channels,
    google_diarized,
    google_v2,
    amazon_speakers,
    amazon_channels,
    deepgram_speakers,
    deepgram_channels,
    deepgram_utterances,
    azure,
    assemblyai_words,
    assemblyai_utterances,
    whisper_diarized,
    vapi,
    retell,
]
