import io
import random

import numpy as np
import pytest

from autoreview.extras.listening.recordings import clips
from autoreview.schema.errors import InputError
from tests.sounds import pitch, recording, tone

FORMATS = [
    ("wav", "pcm_mulaw", 8000),
    ("wav", "pcm_alaw", 8000),
    ("wav", "pcm_s16le", 44100),
    ("mp3", "libmp3lame", 8000),
    ("adts", "aac", 16000),
    ("ogg", "libopus", 48000),
    ("flac", "flac", 8000),
    ("ipod", "aac", 16000),
    ("webm", "libopus", 48000),
]


def three_tones(container="wav", codec="pcm_mulaw", rate=8000):
    sound = np.concatenate([tone(hertz, 1, rate) for hertz in (300, 700, 1100)])
    return recording(sound, container=container, codec=codec, rate=rate)


@pytest.mark.parametrize("kind", FORMATS, ids=str)
def test_an_answer_is_cut_from_every_stored_format(kind):
    clip = clips(three_tones(*kind), {5: (1.0, 2.0)}, [(1.0, 2.0)])[5]
    assert (len(clip), pitch(clip)) == (16_000, pytest.approx(700, abs=5))


@pytest.mark.parametrize("order", [1, -1])
def test_the_speakers_channel_is_heard_though_a_louder_bot_talks_over_them(order):
    person = np.concatenate([tone(0, 2), tone(700, 1) / 2, tone(0, 1), tone(700, 1) / 2])
    bot = 2 * np.concatenate([tone(300, 2.4), tone(0, 0.6), tone(300, 1), tone(0, 1)])
    found = clips(recording(*[person, bot][::order]), {1: (2, 3)}, [(2, 3), (4, 5)])
    assert pitch(found[1]) == pytest.approx(700, abs=5)


def test_an_answer_past_the_end_is_not_heard_in_part():
    spans = {0: (0, 1), 1: (2.5, 5), 2: (9e9, 1e10)}
    assert clips(three_tones(), spans, list(spans.values())).keys() == {0}


def test_a_playlist_is_not_followed(tmp_path):
    (tmp_path / "other.wav").write_bytes(three_tones().read())
    (tmp_path / "call.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with (tmp_path / "call.wav").open("rb") as playlist, pytest.raises(InputError, match="damaged"):
        clips(playlist, {0: (0, 1)}, [(0, 1)])


@pytest.mark.parametrize("kind", FORMATS, ids=str)
def test_damage_gives_sound_or_a_clear_error(kind):
    rng, whole = random.Random(0), three_tones(*kind).read()
    for _ in range(12):
        content = bytearray(whole[: rng.choice([1, 30, 300, len(whole), len(whole)])])
        for _ in range(4):
            content[rng.randrange(min(len(content), rng.choice([60, 10**6])))] = rng.randrange(256)
        try:
            found = clips(io.BytesIO(content), {0: (0, 1)}, [(0, 1)])
        except InputError:
            continue
        assert all(np.isfinite(clip).all() for clip in found.values())
