"""The test clips, and what they say."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

RATE = 16_000
DATA = Path(__file__).parents[1] / "data"
SAYS = {
    "lights": "turn on the kitchen lights",
    "timer": "set a timer for 10 minutes",
    "weather": "what is the weather like tomorrow",
    "door": "is the front door locked",
    "forward": "go forward 10 meters",
    "thanks": "thank you",
    "no-no-no": "no no no",
    "austen-5": "he might even have been made amiable himself",
    "spanish": "por el momento usted es la única persona en la conferencia",
    "russian": "больше сообщений нет",
}


def path(name):
    return DATA / "speech" / f"{name}.flac"


@cache
def clip(name):
    return soundfile.read(path(name), dtype="float32")[0]


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def hiss(seconds, level, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE)).astype(np.float32)


def joined(*parts):
    """Clips by name, silences by their seconds, and arrays."""
    makers = {str: clip, float: silence, int: silence}
    return np.concatenate([makers.get(type(part), np.asarray)(part) for part in parts])


def tight(name):
    """Without the quiet at either end."""
    loud = np.flatnonzero(np.abs(clip(name)) > 0.02 * np.abs(clip(name)).max())
    return clip(name)[loud[0] : loud[-1]]


def hesitant_timer():
    """The parts of "set a timer for ... 10 minutes"."""
    before, after = np.split(tight("timer"), [round(1.11 * RATE)])
    return before, 1.1, after


def pcm(audio):
    return (audio * 32768).round().clip(-32768, 32767).astype("<i2").tobytes()


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))
