"""The plugins that a listener needs around the STT. The tests drive them through files in HOME."""

import time
from pathlib import Path

import webrtcvad
from ovos_plugin_manager.templates.hotwords import HotWordEngine
from ovos_plugin_manager.templates.microphone import Microphone
from ovos_plugin_manager.templates.vad import VADEngine

SPEECH, WAKE = Path.home() / "speech.pcm", Path.home() / "wake"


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


class Vad(VADEngine):
    def is_silence(self, chunk):
        return not webrtcvad.Vad(1).is_speech(bytes(chunk[:960]), 16_000)


class WakeWord(HotWordEngine):
    """Fires when WAKE appears."""

    def update(self, chunk):
        pass

    def found_wake_word(self, *_):
        if found := WAKE.exists():
            WAKE.unlink()
        return found
