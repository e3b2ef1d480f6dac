"""Recordings of plain tones, and a speech model of random weights: enough to run all of listening's code."""

import io
from string import ascii_lowercase

import av
import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

PIECES = ["<unk>", "▁", "▁seven", "▁two", *ascii_lowercase, *(f"▁{letter}" for letter in ascii_lowercase)]
SILENCE = len(PIECES)


def tone(hertz, seconds, rate=8000):
    return 0.4 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def pitch(clip):
    return np.fft.rfftfreq(len(clip), 1 / 16_000)[np.abs(np.fft.rfft(clip)).argmax()]


def recording(*channels, container="wav", codec="pcm_mulaw", rate=8000):
    layout, content = ("mono", "stereo")[len(channels) - 1], io.BytesIO()
    with av.open(content, "w", format=container) as target:
        stream = target.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), format="fltp", layout=layout)
        frame.rate, frame.pts = rate, 0
        target.mux([*stream.encode(frame), *stream.encode(None)])
    return io.BytesIO(content.getvalue())


def tokenizer():
    made = Tokenizer(models.Unigram([(piece, -1.0) for piece in [*PIECES, "<pad>"]], unk_id=0))
    made.pre_tokenizer = pre_tokenizers.Metaspace()
    return made


def save_speech_model(folder):
    """Returns it as Transformers runs it."""
    import torch
    from transformers import ParakeetCTCConfig, ParakeetForCTC

    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    shape |= {"subsampling_conv_channels": 8, "initializer_range": 0.2}
    config = ParakeetCTCConfig(encoder_config=shape, vocab_size=SILENCE + 1, pad_token_id=SILENCE)
    model = ParakeetForCTC(config).eval()
    for name, values in model.state_dict().items():
        if name.endswith(("bias", "running_mean", "running_var")):
            values += 0.2 * torch.rand_like(values)
    model.save_pretrained(folder)
    tokenizer().save(str(folder / "tokenizer.json"))
    return model
