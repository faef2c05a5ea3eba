"""Makes clean speech hard, in the ways that real voices and microphones do."""

import subprocess

import numpy as np
from scipy import linalg, signal

from .corpus import RATE


def tight(audio, below_peak=0.03):
    """Without the quiet at either end."""
    loud = np.flatnonzero(np.abs(audio) > below_peak * np.abs(audio).max())
    return audio[max(0, loud[0] - 400) : loud[-1] + 800]


def at_peak(audio, peak):
    return (audio * peak / np.abs(audio).max()).astype(np.float32)


def raised(audio, semitones=7):
    """Pitch and formants both, as in a child's voice, at the same pace."""
    raw = ["-f", "f32le", "-ar", str(RATE), "-ac", "1"]
    shift = f"rubberband=pitch={2 ** (semitones / 12)}"
    command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", shift, *raw, "-"]
    return np.frombuffer(subprocess.check_output(command, input=audio.tobytes()), np.float32)


def clipped(audio, decibels=26):
    return at_peak(audio, 10 ** (decibels / 20)).clip(-1, 1)


def whispered(audio, seed=0, order=18, size=400):
    """Noise through each frame's vocal tract, as linear prediction finds it."""
    chance, window = np.random.default_rng(seed), signal.get_window("hann", size)
    bright, whisper = signal.lfilter([1, -0.95], 1, audio), np.zeros(len(audio))
    for start in range(0, len(audio) - size, size // 2):
        frame = bright[start : start + size] * window
        lags = np.correlate(frame, frame, "full")[size - 1 : size + order]
        if lags[0] > 1e-10:
            taps = linalg.solve_toeplitz(np.r_[lags[0] * 1.0001, lags[1:-1]], lags[1:])
            breath = signal.lfilter([1], np.r_[1, -taps], chance.normal(size=2 * size))[size:]
            whisper[start : start + size] += window * breath * frame.std() / breath.std()
    return at_peak(whisper, 0.3 * np.abs(audio).max())


def far_off(audio, seed=0, reverberation=0.5):
    """Across a room: as much echo as direct sound, quiet, over the microphone's hiss."""
    chance, times = np.random.default_rng(seed), np.arange(int(reverberation * RATE)) / RATE
    echo = chance.normal(size=len(times)) * 10 ** (-3 * times / reverberation)
    response = np.r_[1, np.zeros(80), echo / np.linalg.norm(echo)]
    heard = at_peak(signal.fftconvolve(audio, response), 0.03)
    return heard + chance.normal(0, 0.0004, len(heard)).astype(np.float32)


def after_a_bang(audio, seed=0, gap=0.3):
    """0.2 s of noise at full scale, and then the speech at a peak of 0.02."""
    bang = np.random.default_rng(seed).normal(size=RATE // 5) * np.linspace(1, 0, RATE // 5) ** 2
    return np.concatenate([at_peak(bang, 0.95), silence(gap), at_peak(audio, 0.02)])


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)
