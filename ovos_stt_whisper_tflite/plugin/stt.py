"""The STT plugin. It owns every streaming method, since the stock ones fail under real hosts."""

from __future__ import annotations

import logging
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ovos_plugin_manager.templates.stt import StreamingSTT
from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements

from ..errors import WhisperTFLiteError
from ..languages import COMMON_CODES, WHISPER_CODES, Language, parse_language

if TYPE_CHECKING:
    from ..results import Transcript
    from .service import Service

LOG = logging.getLogger(__name__)


@dataclass
class StreamHandle:
    """The listener sets `stt.stream.language`, outside any `try`, so `stream` is never None."""

    language: str | None = None


class WhisperTFLiteSTT(StreamingSTT):  # type: ignore[misc]
    def __init__(self, config: dict[str, Any] | None = None) -> None:
        """Returns at once, and never raises: that would stop the listener from starting."""
        from .service import Service

        super().__init__(config)
        self.stream = StreamHandle()
        self._lang: str | None = None
        self._thread = threading.local()
        self._service: Service = Service(config or None)
        self._service.prepare()
        weakref.finalize(self, self._service.close).atexit = False

    @staticmethod
    def languages_by_tag() -> dict[str, Language]:
        tags = {*COMMON_CODES, *WHISPER_CODES}
        return {tag: parse_language(WHISPER_CODES.get(tag, tag)) for tag in sorted(tags)}

    @classproperty  # type: ignore[untyped-decorator]
    def available_languages(cls) -> set[str]:
        return set(cls.languages_by_tag())

    @classproperty  # type: ignore[untyped-decorator]
    def runtime_requirements(cls) -> RuntimeRequirements:
        return RuntimeRequirements(
            internet_before_load=False,
            network_before_load=False,
            requires_internet=False,
            requires_network=False,
            no_internet_fallback=True,
            no_network_fallback=True,
        )

    @property
    def lang(self) -> str:
        return self._lang or self._service.lang

    @lang.setter
    def lang(self, tag: str) -> None:
        self._lang = tag

    def stream_start(self, language: str | None = None) -> None:
        self.stream.language = None
        self._thread.start = self._service.start(language or self.lang)
        self._thread.bracketed = False
        self.transcript_ready.clear()

    def stream_data(self, data: bytes) -> None:
        self._thread.start, self._thread.bracketed = None, False
        try:
            self._service.add(bytes(data), self.lang)
        except Exception as error:  # raising would end the listener, and systemd would leave it so
            LOG.error("dropped a chunk of audio: %r", error)

    def stream_stop(self) -> str | None:
        """Ends the live capture, unless this call only closes one for explicit audio."""
        if vars(self._thread).pop("bracketed", False):
            return None
        try:
            return self._transcript(None, None).text
        except WhisperTFLiteError as error:  # no host catches it here
            LOG.error("%s", error)
            return None

    def execute(self, audio: Any = None, language: str | None = None) -> str:
        return self._transcript(audio, language).text

    def transcribe(self, audio: Any = None, lang: str | None = None) -> list[tuple[str, float]]:
        """Silence is `[("", 0.0)]`, since `[]` would call the fallback. Failure raises."""
        transcript = self._transcript(audio, lang)
        return [(transcript.text, transcript.confidence)]

    def _transcript(self, audio: Any, lang: str | None) -> Transcript:
        start = vars(self._thread).pop("start", None)
        if audio is not None:
            # `b64_transcribe` brackets its audio in a start and a stop, even during a live capture.
            self._thread.bracketed = start is not None
            if start is not None:
                self._service.withdraw(start)
            return self._service.transcribe(audio, lang or self.lang)
        lang, self.stream.language = lang or self.stream.language, None
        try:
            return self._service.finish(lang)
        finally:
            self.transcript_ready.set()

    def detect_language(
        self, audio: Any, valid_langs: Iterable[str] | None = None
    ) -> tuple[str, float]:
        return self._service.identify(audio, valid_langs)

    def create_streaming_thread(self) -> StreamHandle:
        return StreamHandle()

    def shutdown(self) -> None:
        self._service.close()
