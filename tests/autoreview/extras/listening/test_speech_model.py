"""Our own running and decoding of the speech model, against Transformers' and PyTorch's."""

import numpy as np
import pytest
import torch
from transformers.audio_utils import mel_filter_bank

from autoreview.extras.listening.conformer import Conformer
from autoreview.extras.listening.decoding import Decoder, forced_scores
from autoreview.extras.listening.listener import Listener, spans_to_hear
from autoreview.extras.listening.spectrum import log_mel
from autoreview.schema.errors import InputError
from tests.autoreview.speech import answer, form_of
from tests.sounds import PIECES, SILENCE, recording, save_speech_model, tokenizer, tone

NOISE = np.random.default_rng(0).normal(0, 0.1, 21_000).astype(np.float32)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech")
    return folder, save_speech_model(folder)


def timed(kind, script, live, start=0.5, end=1.5):
    call = answer(kind, script, live)
    call.turns[1].start, call.turns[1].end = start, end
    return call


def frames_of(*chances):
    """Each is a token's chances; silence follows it."""
    frames = np.full((2 * len(chances), SILENCE + 1), -30, np.float32)
    frames[1::2, SILENCE] = 0
    for frame, own in zip(frames[::2], chances, strict=True):
        for piece, chance in own.items():
            frame[PIECES.index(piece) if piece else SILENCE] = np.log(chance)
    return frames


def test_the_spectrum_is_the_publishers():
    emphasised = torch.tensor(np.append(NOISE[:1], NOISE[1:] - 0.97 * NOISE[:-1]))
    window = torch.hann_window(400, periodic=False)
    power = torch.stft(emphasised, 512, 160, 400, window, pad_mode="constant", return_complex=True).abs() ** 2
    filters = mel_filter_bank(257, 80, 0, 8000, 16_000, norm="slaney", mel_scale="slaney")
    theirs = np.log(power.numpy().T @ filters + 2**-24)[: len(NOISE) // 160]
    assert log_mel(NOISE, 80) == pytest.approx((theirs - theirs.mean(0)) / theirs.std(0, ddof=1), abs=0.01)


@pytest.mark.parametrize("length", [3200, 21_000])
def test_the_network_gives_what_transformers_does(saved, length):
    folder, model = saved
    with torch.no_grad():
        theirs = model(torch.tensor(log_mel(NOISE[:length], 80))[None]).logits[0].log_softmax(-1).numpy()
    assert np.abs(Conformer(folder).frames(NOISE[:length]) - theirs).mean() < 0.03 * theirs.std()


def test_forced_scores_are_pytorchs():
    frames = torch.randn(9, 5, generator=torch.manual_seed(0)).log_softmax(-1)
    texts = [[], [1], [2, 2], [0, 1, 1, 3], [1] * 6]
    losses = [
        torch.ctc_loss(frames[:, None], torch.tensor([text], dtype=torch.long), [9], [len(text)], 4, 0).item()
        for text in texts
    ]
    assert -forced_scores(frames.numpy(), texts) == pytest.approx(losses, rel=1e-4)


def test_rivals_are_a_near_letter_and_a_dropped_digit():
    frames = frames_of({"▁f": 0.8, "▁s": 0.2}, {"▁seven": 1}, {"▁two": 0.9, "": 0.1})
    texts = Decoder(tokenizer()).texts([frames], "S72")
    assert texts[:3] == [("f seven two", 0), ("s seven two", -1.39), ("f seven", -2.2)]


def test_the_passes_are_weighed_together():
    passes = [frames_of({"▁f": chance, "▁s": 1 - chance}) for chance in (0.6, 0.1)]
    assert Decoder(tokenizer()).texts(passes, "")[0][0] == "s"


def test_a_code_is_heard_however_sure_but_a_plain_yes_is_not():
    assert spans_to_hear(timed("code", "A D 0 1 5 6", "AD0156"), form_of("code")) == {1: (0.3, 1.7)}
    assert not spans_to_hear(timed("boolean", "Yes, it is.", "yes"), form_of("boolean"))
    assert spans_to_hear(timed("money", "It's $50 | It's $15", "50.00"), form_of("money"))


@pytest.mark.parametrize("times", [(None, None), (1, None), (2, 1), (0, 500)])
def test_an_answer_without_usable_times_is_not_heard(times):
    assert not spans_to_hear(timed("code", "A D 0 1 5 6", "AD0156", *times), form_of("code"))


def test_a_model_in_a_folder_hears_the_answer_and_passes_over_silence(saved):
    listener, call = Listener(str(saved[0])), timed("code", "A D 0 1 5 6", "AD0156")
    heard = listener.hear(call, form_of("code"), recording(tone(500, 2)))
    assert (heard.listener, list(heard.turns), heard.seconds) == (saved[0].name, [1], 1.4)
    assert not listener.hear(call, form_of("code"), recording(tone(0, 2), codec="pcm_s16le")).turns


def test_a_folder_without_such_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a Parakeet CTC model"):
        Listener(str(tmp_path)).prepare()
