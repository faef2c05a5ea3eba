"""The plugins that a listener needs around the STT. The tests drive them through files in HOME."""

import os
import time
from pathlib import Path

import webrtcvad
from ovos_plugin_manager.templates.hotwords import HotWordEngine
from ovos_plugin_manager.templates.microphone import Microphone
from ovos_plugin_manager.templates.transformers import AudioTransformer
from ovos_plugin_manager.templates.vad import VADEngine
from slow_board import slow_down

SPEECH, WAKE, PLAYED = (Path.home() / name for name in ("speech.pcm", "wake", "played"))
WAKE_CHUNK = 3
VAD_CONFIGS = []

if factor := os.environ.get("KIT_SLOWDOWN"):
    slow_down(float(factor))


class PacedMicrophone(Microphone):
    """Silence in real time, and whatever is put in SPEECH."""

    def __init__(self, *_, **__):
        super().__init__()
        self._pending = b""

    def start(self):
        pass

    def stop(self):
        pass

    def read_chunk(self):
        self._wait()
        if SPEECH.exists():
            self._take_speech()
        chunk, self._pending = self._pending[: self.chunk_size], self._pending[self.chunk_size :]
        return chunk.ljust(self.chunk_size, b"\0")

    def _wait(self):
        time.sleep(self.seconds_per_chunk)

    def _take_speech(self):
        self._pending += SPEECH.read_bytes()
        SPEECH.unlink()


class HurriedMicrophone(PacedMicrophone):
    """Wakes the listener for whatever is put in SPEECH, and gives that as fast as it is read."""

    def _wait(self):
        if not self._pending:
            super()._wait()

    def _take_speech(self):
        super()._take_speech()
        WAKE.touch()


class TimedMicrophone(PacedMicrophone):
    """Keeps exact time, and notes in PLAYED when SPEECH began. It wakes the listener for that."""

    _due = _chunks_played = 0

    def read_chunk(self):
        chunk = super().read_chunk()
        if self._pending:
            self._chunks_played += 1
            if self._chunks_played == WAKE_CHUNK:
                WAKE.touch()
        return chunk

    def _wait(self):
        self._due = (self._due or time.monotonic()) + self.seconds_per_chunk
        time.sleep(max(0, self._due - time.monotonic()))

    def _take_speech(self):
        self._pending, self._chunks_played = b"", 0
        PLAYED.write_text(str(self._due - self.seconds_per_chunk))
        super()._take_speech()


class Vad(VADEngine):
    def is_silence(self, chunk):
        return not webrtcvad.Vad(1).is_speech(bytes(chunk[:960]), 16_000)


class Clock(AudioTransformer):
    """Tells the bus when the recording ended, however long its text then takes."""

    def __init__(self, config=None):
        super().__init__("kit-clock", 1, config)

    def transform(self, audio_data):
        return audio_data, {"recording_end": time.monotonic()}


class WakeWord(HotWordEngine):
    """Fires when WAKE appears."""

    def update(self, chunk):
        pass

    def found_wake_word(self, *_):
        if found := WAKE.exists():
            WAKE.unlink()
        return found
