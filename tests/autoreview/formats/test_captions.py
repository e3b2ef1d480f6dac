import pytest

from tests.autoreview.formats.vendor_documents import SAID, SCRIPT, ending


def cues(label, mark):
    def clock(seconds):
        return f"00:00:{seconds:06.3f}".replace(".", mark)

    return "\n".join(
        f"{number}\n{clock(start)} --> {clock(ending(text, start))}\n{label(who)}{text}\n"
        for number, (who, text, start) in enumerate(SCRIPT, 1)
    )


@pytest.mark.parametrize(
    "label",
    [
        lambda who: f"<v.loud Speaker {who}>",
        lambda who: f"[SPEAKER_0{who}]: ",
        lambda who: f"[speaker {who}]\n",
        lambda who: ("Ann Lee: ", "Voice Line: ")[who],
    ],
)
@pytest.mark.parametrize(
    ("name", "head", "mark"), [("a_vtt", "WEBVTT\n\nNOTE hi\n\n", "."), ("a_txt", "", ",")]
)
def test_captions_give_turns_speakers_and_times(load, label, name, head, mark):
    outcome = load(**{name: (head + cues(label, mark)).replace("\n", "\r\n")})
    assert (outcome.said, outcome.call.id, outcome.notices) == (SAID, "a", [])
    assert [(turn.start, turn.end) for turn in outcome.call.turns] == [(0, 0.5), (2, 3.25), (5, 6.5)]


def test_a_cue_without_a_name_is_the_last_speakers_and_markup_is_not_speech(load):
    lines = ["Bot: Copay?", "Rep: <i>Hold</i>\n<00:01.000>on, Q&amp;A", "Copay: 20\nBot: Thanks."]
    text = "WEBVTT\n" + "".join(
        f"\n00:0{at}.000 --> 00:09.000 align:start\n{x}\n" for at, x in enumerate(lines)
    )
    assert load(a_vtt=text).said == [
        ("bot", "Copay?"),
        ("human", "Hold on, Q&A"),
        ("human", "Copay: 20"),
        ("bot", "Thanks."),
    ]


def test_a_broken_cue_is_refused_with_its_line(load):
    outcome = load(a_srt="1\n00:00:01,000 --> 00:00:02,000\nHello\n\n2\n00:00:03 to 00:00:04\n15\n")
    assert outcome.calls == []
    assert "line 5: Captions: a cue needs one line of times" in outcome.problems[0]
