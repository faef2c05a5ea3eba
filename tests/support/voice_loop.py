"""The listener's real loop in this process, on the audio's clock instead of the wall's."""

from concurrent.futures import wait
from types import SimpleNamespace
from typing import NamedTuple

from ovos_config import Configuration
from ovos_dinkum_listener.voice_loop import DinkumVoiceLoop

from .speech import RATE, pcm


class Sent(NamedTuple):
    text: str
    time: float  # seconds into the audio


class Room:
    """The microphone, and a wake word that is recognised at given times."""

    sample_rate, sample_width, reload_on_failure = RATE, 2, False

    def __init__(self, audio, wakes, chunk_size, between_chunks):
        self.chunk_size, self.seconds_per_chunk = chunk_size, chunk_size / 2 / RATE
        self.now, self.on_end = 0.0, None
        self._pcm, self._wakes, self._between_chunks = pcm(audio), list(wakes), between_chunks

    def read_chunk(self):
        self._between_chunks(self.seconds_per_chunk)
        chunk, self._pcm = self._pcm[: self.chunk_size], self._pcm[self.chunk_size :]
        if len(chunk) < self.chunk_size:
            self.on_end()
        self.now += self.seconds_per_chunk
        return chunk

    def found(self):
        if self.state == "wakeword" and self._wakes and self.now >= self._wakes[0]:
            del self._wakes[0]
            return "wake"
        return None

    def get_ww(self, name):
        return {}

    def update(self, chunk):
        pass

    def reset(self):
        pass


def await_reading(stt):
    """As on a machine that reads a phrase before the next chunk comes."""
    utterance = stt._capture.get()._utterance
    if look := utterance and utterance._early and utterance._early.in_progress:
        wait([look])


def listen(stt, vad, audio, between_chunks, wakes=(0.0,), chunk_size=4096, events=None):
    """What it sends to the bus, with the assistant's config.

    `between_chunks` gets their length. `events` are functions of the loop, by their time.
    """
    given, sent = Configuration()["listener"], []
    events = dict(events or {})

    def before_a_chunk(seconds):
        between_chunks(seconds)
        for time in [time for time in events if time <= room.now]:
            events.pop(time)(loop)

    room = Room(audio, wakes, chunk_size, before_a_chunk)
    feeds = dict.fromkeys(["feed_audio", "feed_hotword", "feed_speech"], len)
    loop = DinkumVoiceLoop(
        mic=room,
        hotwords=room,
        stt=stt,
        fallback_stt=None,
        vad=vad,
        transformers=SimpleNamespace(transform=lambda chunk: (chunk, {}), **feeds),
        speech_seconds=given["speech_begin"],
        silence_seconds=given["silence_end"],
        timeout_seconds_with_silence=given["recording_timeout_with_silence"],
        remove_silence=given["remove_silence"],
        text_callback=lambda texts, _: sent.append(Sent(texts[0][0], room.now)),
    )
    room.on_end = loop.stop
    loop.start()
    loop.run()
    return sent
