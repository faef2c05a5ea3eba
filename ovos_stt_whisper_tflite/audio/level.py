"""Brings a phrase to the level that models hear best, going by its speech alone."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from ..arrays import Floats
from .vad import FRAME_SAMPLES

TARGET_PEAK = 0.5  # Whisper's features depend on level, and it errs more on quiet audio
MAX_GAIN = 100.0  # beyond it, 16-bit audio has too few levels left to be worth raising
CLEAR_VOICE = 0.5  # of the best rating in the phrase
PEAK_OVER_MEDIAN = 6.0  # speech's loudest frame is seldom further above its middling one
BANG_OVER_SPEECH = 2.0  # a frame that is louder still is not part of the speech
NEGLIGIBLE_OFFSET = 0.05  # of the speech's peak


def levelled(audio: Floats, voice: Sequence[float]) -> Floats:
    """Without a DC offset, and with the speech at TARGET_PEAK. `voice` rates each frame."""
    frames = audio.reshape(-1, FRAME_SAMPLES)
    is_voice = np.array(voice) >= CLEAR_VOICE * max(voice)
    voiced = frames[is_voice]
    offset = np.float32(median(voiced.mean(axis=1).tolist()))
    if abs(offset) > NEGLIGIBLE_OFFSET * np.abs(voiced).max():
        # Digital silence, as around a stream or from a muted microphone, has no offset.
        frames = frames - offset * (frames != 0)

    peaks = np.abs(frames).max(axis=1)
    voiced_peaks = peaks[is_voice].tolist()
    speech_peak = min(max(voiced_peaks), PEAK_OVER_MEDIAN * median(voiced_peaks))
    is_bang = peaks > BANG_OVER_SPEECH * speech_peak
    peak = speech_peak if is_bang.any() else float(peaks.max())
    # Each frame of a bang is brought down to the speech.
    gains = TARGET_PEAK / np.maximum(np.where(is_bang, peaks, peak), TARGET_PEAK / MAX_GAIN)
    level: Floats = (frames * gains.astype(np.float32)[:, None]).ravel()
    return level
