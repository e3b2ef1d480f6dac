"""Sound as the speech model takes it: log energies in mel bands, a hundred times a second."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

RATE = 16_000
Samples = NDArray[np.float32]

_HOP, _WINDOW, _TRANSFORM = 160, 400, 512
_PRE_EMPHASIS = 0.97
_LINEAR_MELS, _HZ_A_MEL, _LOG_STEP = 15, 200 / 3, np.log(6.4) / 27  # Slaney's scale bends at 1 kHz


def log_mel(samples: Samples, bands: int) -> Samples:
    """A row for each step of time. Each band has mean 0 and variance 1, so loudness makes no difference."""
    emphasised = np.append(samples[:1], samples[1:] - _PRE_EMPHASIS * samples[:-1])
    windows = sliding_window_view(np.pad(emphasised, _WINDOW // 2), _WINDOW)[::_HOP][: len(samples) // _HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW), _TRANSFORM)) ** 2
    energies = np.log(power @ _filters(bands) + 2**-24)
    return ((energies - energies.mean(0)) / (energies.std(0, ddof=1) + 1e-5)).astype(np.float32)


@cache
def _filters(bands: int) -> NDArray[np.float64]:
    """Triangles of equal area, evenly spaced in mels."""
    mels = np.linspace(0, _LINEAR_MELS + np.log(RATE / 2000) / _LOG_STEP, bands + 2)
    edges = np.where(mels < _LINEAR_MELS, mels * _HZ_A_MEL, 1000 * np.exp(_LOG_STEP * (mels - _LINEAR_MELS)))
    hertz = np.fft.rfftfreq(_TRANSFORM, 1 / RATE)
    corners = sliding_window_view(edges, 3)
    return np.stack([np.interp(hertz, three, (0, 2 / (three[2] - three[0]), 0)) for three in corners], axis=1)
