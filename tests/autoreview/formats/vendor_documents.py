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


EVERY = [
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
