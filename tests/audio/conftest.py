import sys

import pytest

from ..support.speech import clip
from .recordings import ffmpeg


@pytest.fixture
def encode(tmp_path, needs):
    needs("ffmpeg")

    def encoded(name, options="", audio=None):
        output = ffmpeg(clip("weather") if audio is None else audio, options, name, tmp_path)
        return output or (tmp_path / name).read_bytes()

    return encoded


@pytest.fixture
def without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ovos_stt_whisper_tflite.audio.containers", None)
