import time
from types import SimpleNamespace

import pytest

from ovos_stt_whisper_tflite import (
    WhisperTFLiteSTT,
)
from ovos_stt_whisper_tflite.ovos import stt
from ovos_stt_whisper_tflite.whisper.model import Whisper


@pytest.fixture
def make(base):
    made = []

    def plugin(kind=WhisperTFLiteSTT, **config):
        made.append(kind({"model": "base", **config}))
        return made[-1]

    yield plugin
    for each in made:
        each.shutdown()


@pytest.fixture
def reads(monkeypatch):
    """The passes that have finished."""
    decode, done = Whisper.decode, []

    def counted(*arguments):
        done.append((yield from decode(*arguments)))
        return done[-1]

    monkeypatch.setattr(Whisper, "decode", counted)
    return done


@pytest.fixture
def pass_time(monkeypatch):
    """Call it with seconds. Otherwise the plugin's clock stands still, however slow the machine."""
    clock = SimpleNamespace(monotonic=lambda: now)
    now = time.monotonic()
    monkeypatch.setattr(stt, "time", clock)

    def advance(seconds):
        nonlocal now
        now += seconds

    return advance
