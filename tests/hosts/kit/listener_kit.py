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
        time.sleep(self.seconds_per_chunk)
        if SPEECH.exists():
            self._pending += SPEECH.read_bytes()
            SPEECH.unlink()
        chunk, self._pending = self._pending[: self.chunk_size], self._pending[self.chunk_size :]
        return chunk.ljust(self.chunk_size, b"\0")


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
