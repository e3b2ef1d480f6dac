"""Cuts answers out of a recording, in any format that the app stores, without holding the rest of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import IO

import av
import numpy as np

from autoreview.extras.listening.spectrum import RATE, Samples
from autoreview.schema.errors import InputError

Span = tuple[float, float]  # seconds

MAX_RECORDING_S = 4 * 3600
_MAX_CHANNELS = 6
_MOST_MISSING_S = 0.5  # of an answer, at the recording's end
# A playlist is a format too, and would have FFmpeg open the files and addresses that it names.
_ONLY_RECORDINGS = {"format_whitelist": "wav,mp3,aac,ogg,flac,mov,matroska", "protocol_whitelist": "none"}


def clips(recording: IO[bytes], wanted: Mapping[int, Span], speech: Sequence[Span]) -> dict[int, Samples]:
    """The sound of each wanted span that the recording holds, from the channel that carries `speech`.

    Raises `InputError` if it cannot be decoded.
    """
    parts: dict[int, list[Samples]] = {key: [] for key in wanted}
    last = min(max(end for _, end in chain(wanted.values(), speech)), MAX_RECORDING_S)
    starts, ends = np.array(speech or [(0, last)]).T
    at, spoken, overall = 0, np.zeros(_MAX_CHANNELS), np.full(_MAX_CHANNELS, 1e-9)
    for chunk in _chunks(recording):
        energy = np.square(chunk, dtype=float).sum(1)
        middle = (at + chunk.shape[1] / 2) / RATE
        overall[: len(chunk)] += energy
        spoken[: len(chunk)] += energy * ((starts <= middle) & (middle < ends)).any()
        for key, (start, end) in wanted.items():
            if (part := chunk[:, max(round(start * RATE) - at, 0) : max(round(end * RATE) - at, 0)]).size:
                parts[key].append(part)
        if (at := at + chunk.shape[1]) > last * RATE:
            break
    channel = np.argmax(spoken * (spoken / overall))  # loud while the person speaks, and quiet otherwise
    return {
        key: np.concatenate([part[channel] for part in parts[key]])
        for key, (_, end) in wanted.items()
        if parts[key] and end - _MOST_MISSING_S < at / RATE
    }


def _chunks(recording: IO[bytes]) -> Iterator[Samples]:
    """A row for each channel, a quarter of a second at a time."""
    resampler = av.AudioResampler("fltp", rate=RATE, frame_size=RATE // 4)
    try:
        with av.open(recording, "r", container_options=_ONLY_RECORDINGS) as source:
            if not source.streams.audio:
                raise InputError("the recording holds no sound")
            for frame in chain(source.decode(audio=0), [None]):
                if frame and frame.layout.nb_channels > _MAX_CHANNELS:
                    raise InputError(f"the recording has more than {_MAX_CHANNELS} channels")
                for resampled in resampler.resample(frame):
                    yield np.nan_to_num(resampled.to_ndarray()).clip(-1, 1)
    except InputError:
        raise
    except (av.FFmpegError, ValueError, AttributeError):  # the last: a stream without a decoder
        raise InputError("the recording is damaged, or not WAV, MP3, AAC, Ogg, FLAC, M4A or WebM") from None
