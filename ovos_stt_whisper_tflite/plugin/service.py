"""What both plugins do behind their OVOS interfaces."""

from __future__ import annotations

import io
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from .. import assistant
from ..arrays import Floats
from ..audio.pcm import PcmFormat, is_wav, pcm_blocks
from ..background import start_daemon
from ..errors import AudioError, ModelNotReadyError, TruncatedAudioError, WhisperTFLiteError
from ..languages import Language
from ..recognizer import Recognizer
from ..results import Transcript
from ..store.models import Patience
from .capture import BRIEFLY, Capture, Start

LOG = logging.getLogger(__name__)

WHILE_IT_ADVANCES = Patience(stand_in=True)
# After such a gap in the audio, more of it is a new utterance. A fallback is never told that
# the last one has ended, and chunks come several times a second.
ABANDONED_AFTER, FALLBACK_ABANDONED_AFTER = 30.0, 1.0

_services: WeakSet[Service] = WeakSet()
_registry_lock = threading.Lock()


def _open_services() -> list[Service]:
    with _registry_lock:
        return [service for service in _services if not service._closed]


class Service:
    def __init__(self, block: Mapping[str, Any] | None, detects: bool = False) -> None:
        self.lang = "en-US"
        self._detects = detects
        self._fallback = False
        self._capture: Capture | None = None
        self._heard_at = 0.0
        self._closed = False
        self._lock = threading.Lock()
        self._recognizer: Recognizer | WhisperTFLiteError
        try:
            options = assistant.read_options(block)
            self._fallback = not detects and assistant.is_fallback(block or {})
            self.lang = str(options["lang"]).strip()
            self._recognizer = Recognizer(**options)
        except WhisperTFLiteError as error:
            LOG.error("%s", error)
            self._recognizer = error
        with _registry_lock:
            _services.add(self)

    @property
    def recognizer(self) -> Recognizer:
        if isinstance(self._recognizer, WhisperTFLiteError):
            raise self._recognizer.with_traceback(None)
        return self._recognizer

    def prepare(self) -> None:
        if isinstance(self._recognizer, Recognizer):
            start_daemon("prepare", self._prepare)

    def _prepare(self) -> None:
        recognizer, models = self.recognizer, self.recognizer.models
        languages = self._expected(self.lang)
        try:
            # A fallback installs now, while the network is up, but loads only when it is asked.
            if not self._fallback:
                with suppress(ModelNotReadyError):
                    recognizer.open(languages, Patience(0, stand_in=True))
            for source in models.configured_sources():
                if not self._closed:
                    models.await_install(source)
            if not self._fallback and not self._closed:
                recognizer.open(languages, WHILE_IT_ADVANCES)
                engine = recognizer.engine(languages, WHILE_IT_ADVANCES)
                engine.warm_up(recognizer.settings.beam_size)
        except WhisperTFLiteError as error:
            LOG.log(logging.DEBUG if self._closed else logging.ERROR, "%s", error)
        if self._closed:
            recognizer.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._drop_capture()
        if isinstance(self._recognizer, Recognizer):
            self._recognizer.close()

    def transcribe(self, audio: Any, lang: str) -> Transcript:
        languages = self.recognizer.settings.candidates(lang)
        transcription = self.recognizer.open(languages, WHILE_IT_ADVANCES)
        return Transcript(tuple(transcription.run(_blocks(audio))))

    def identify(self, audio: Any, among: Iterable[str] | None) -> tuple[str, float]:
        return self.recognizer.identify(_blocks(audio), among, WHILE_IT_ADVANCES)

    def identify_live(self, speech: Callable[[], bytes], among: Iterable[str]) -> tuple[str, float]:
        """From the listener's own loop, which must not wait for a download."""
        if found := self._early_language():
            return found
        return self.recognizer.identify(_blocks(speech()), among, BRIEFLY)

    def _early_language(self) -> tuple[str, float] | None:
        """What the STT plugin's early decode has found, which costs nothing more."""
        for service in _open_services():
            capture = service._capture
            if capture and not service._fallback and (heard := capture.peek()):
                return heard.language or self.lang, heard.language_probability
        return None

    def start(self, lang: str) -> Start | None:
        with self._lock:
            capture = self._open_capture(lang)
            return capture.start(lang) if capture else None

    def withdraw(self, start: Start) -> None:
        with self._lock:
            if self._capture:
                self._capture.withdraw(start)

    def add(self, chunk: bytes, lang: str) -> None:
        with self._lock:
            if capture := self._open_capture(lang):
                capture.add(chunk)

    def finish(self, lang: str | None) -> Transcript:
        with self._lock:
            capture, self._capture = self._capture, None
        settings = self.recognizer.settings  # raises if they are bad
        return (
            capture.finish(settings.candidates(lang or capture.lang)) if capture else Transcript(())
        )

    def _open_capture(self, lang: str) -> Capture | None:
        if self._closed or not isinstance(self._recognizer, Recognizer):
            return None
        gap = time.monotonic() - self._heard_at
        self._heard_at += gap
        if gap > (FALLBACK_ABANDONED_AFTER if self._fallback else ABANDONED_AFTER):
            self._drop_capture()
        if not self._capture:
            self._capture = Capture(self._recognizer, lang, self._expected, idle=self._fallback)
        return self._capture

    def _drop_capture(self) -> None:
        if self._capture:
            self._capture.cancel()
        self._capture = None

    def _expected(self, lang: str) -> tuple[Language, ...]:
        """With the detector enabled, the listener may ask for any of the household's languages."""
        settings = self.recognizer.settings
        detected = len(settings.household) > 1 and any(s._detects for s in _open_services())
        return settings.candidates("auto" if detected else lang)


def _blocks(audio: Any) -> Iterator[Floats]:
    """From AudioData, whose class differs between stacks, or from PCM or WAV bytes."""
    data = getattr(audio, "frame_data", audio)
    if not isinstance(data, bytes | bytearray | memoryview):
        raise AudioError(f"cannot use {type(audio).__name__} as audio; pass AudioData or bytes")
    if is_wav(bytes(data[:12])):
        from ..audio.files import file_blocks  # brings libsndfile

        with suppress(TruncatedAudioError):  # hosts cut and join the samples under a header
            yield from file_blocks(io.BytesIO(data))
    elif data is audio:
        yield from pcm_blocks(bytes(data), PcmFormat(*assistant.listener_format()))
    else:
        yield from pcm_blocks(
            bytes(data), PcmFormat(int(audio.sample_rate), int(audio.sample_width))
        )
