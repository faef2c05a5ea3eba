"""What a microphone hears in one turn: a room, some speech, and perhaps a hesitation in it."""

from dataclasses import dataclass

import numpy as np
from scipy import signal

from . import corpus
from .corpus import RATE
from .voices import silence

LEAD_SECONDS = 0.6
WAKE_SECONDS = 0.35  # the wake word ends here, and is recognised at once
TAIL_SECONDS = 4.0
HESITATION_SECONDS = 1.1
FEWEST_WORDS = 3  # for a hesitation to be in mid-sentence
FRAME = RATE // 50


@dataclass(frozen=True)
class Scene:
    kind: str
    clip: corpus.Clip
    audio: np.ndarray
    speech_end: float  # seconds


def speech_bounds(audio):
    """In samples, by the level alone, so that no voice detector judges itself."""
    bright = signal.sosfilt(signal.butter(2, 200, "high", fs=RATE, output="sos"), audio)
    frames = bright[: len(bright) // FRAME * FRAME].reshape(-1, FRAME)
    levels = np.convolve(frames.std(axis=1), [0.5, 0.5], "same")
    above_the_floor = max(levels.max() / 40, 3 * np.percentile(levels, 15))
    loud = np.flatnonzero(levels > min(above_the_floor, 0.3 * levels.max()))
    return loud[0] * FRAME, (loud[-1] + 1) * FRAME


def middle_of(audio, words):
    """The quietest sample near the start of the middle word. Whisper's times run early."""
    start = round(words[len(words) // 2].start * RATE)
    places = range(max(start - 2 * FRAME, FRAME), start + 5 * FRAME, 80)
    return min(places, key=lambda place: audio[place - 120 : place + 120].std())


def scene(kind, clip, noise, snr, seed, hesitate_at=None, wake_word=None):
    audio = clip.read()
    start, stop = speech_bounds(audio)
    level = audio[start:stop].std()
    if hesitate_at:
        pause = silence(HESITATION_SECONDS)
        audio, stop = np.insert(audio, hesitate_at, pause), stop + len(pause)

    chance, skipped = np.random.default_rng(seed), max(0, start - 3000)
    lead = silence(LEAD_SECONDS + chance.uniform(0, 0.128))  # speech ends anywhere in a chunk
    if wake_word is not None:
        ending = wake_word[: speech_bounds(wake_word)[1]][-round(WAKE_SECONDS * RATE) :]
        lead = np.concatenate([ending * level / ending.std(), lead[len(ending) // 2 :]])
    audio = np.concatenate([lead, audio[skipped:], silence(TAIL_SECONDS)])
    room = np.resize(np.roll(noise, chance.integers(len(noise))), len(audio))
    audio += room * level / room.std() * 10 ** (-snr / 20)
    return Scene(kind, clip, audio, (len(lead) + stop - skipped) / RATE)
