"""Whisper's log-mel spectrogram, computed over the audio alone rather than 30 s."""

from functools import cache

import numpy as np
from numpy.fft import rfft, rfftfreq
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import SAMPLE_RATE, Floats, Integers
from .spec import MEL_FRAME_SAMPLES

FFT_SAMPLES = 400
DYNAMIC_RANGE = 8.0  # decades kept below the loudest bin
SCALED_HANN = (FFT_SAMPLES * np.hanning(FFT_SAMPLES + 1)[:-1]).astype(np.float32)
BLOCK_FRAMES = 512  # at a time, so that a long phrase stays in the processor's cache


def log_mel(audio: Floats, bins: int, frames: int) -> Floats:
    """(samples,) -> (frames, bins), as if the audio were followed by silence."""
    half = FFT_SAMPLES // 2
    padded = np.concatenate([audio, np.zeros(FFT_SAMPLES, np.float32)])
    padded = np.concatenate([padded[half:0:-1], padded])
    windows = sliding_window_view(padded, FFT_SAMPLES)[::MEL_FRAME_SAMPLES][:frames]
    decades = np.full((frames, bins), -10.0, np.float32)
    for start in range(0, len(windows), BLOCK_FRAMES):
        energy = _energy(windows[start : start + BLOCK_FRAMES], bins)
        decades[start : start + len(energy)] = np.log10(np.maximum(energy, 1e-10))
    scaled: Floats = (np.maximum(decades, decades.max() - DYNAMIC_RANGE) + 4) / 4
    return scaled


def _energy(windows: Floats, bins: int) -> Floats:
    """(frames, FFT_SAMPLES) -> (frames, bins)"""
    # With the usual norm, numpy works in double precision. The window makes up for this one.
    spectrum = rfft(windows * SCALED_HANN, norm="forward")
    power = np.square(np.abs(spectrum), dtype=np.float32)
    # A sparse sum: a matrix product would wake the BLAS threads, which compete with ours.
    by_frequency = np.ascontiguousarray(power.T)
    energy = np.zeros((bins, len(power)), np.float32)
    for filters, frequencies, heights in _filter_taps(bins):
        energy[filters] += by_frequency[frequencies] * heights
    return energy.T


@cache
def _filter_taps(bins: int) -> list[tuple[Integers, Integers, Floats]]:
    """Slaney's triangles. Entry n has those with an n-th tap, and that tap's FFT bin and height."""
    # The scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / log_step, bins + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    low, peak, high = corners[:-2, None], corners[1:-1, None], corners[2:, None]
    hertz = rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE)
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    rows, columns = np.nonzero(triangles > 0)
    heights = (triangles * 2 / (high - low))[rows, columns].astype(np.float32)
    taps = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return [
        (rows[taps == n], columns[taps == n], heights[taps == n, None]) for n in np.unique(taps)
    ]
