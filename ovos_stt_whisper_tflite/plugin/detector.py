"""The language-detector plugin: the only way to tell skills which language was spoken."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from typing import Any

from ovos_plugin_manager.templates.transformers import AudioLanguageDetector

from ..errors import WhisperTFLiteError
from ..languages import is_auto

LOG = logging.getLogger(__name__)


class WhisperTFLiteLanguageDetector(AudioLanguageDetector):  # type: ignore[misc]
    """Takes the STT plugin's settings, and so shares its loaded model."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        from ..settings import DETECTOR_NAME
        from .service import Service

        super().__init__(DETECTOR_NAME, 10, config)
        self._service = Service(None, detects=True)
        self._service.prepare()

    @property
    def _household(self) -> list[str]:
        """The tags as they are in the config; the stock `valid_langs` respells the first."""
        settings = self._service.recognizer.settings
        languages = settings.candidates() if is_auto(settings.lang) else settings.household
        return [language.tag for language in languages]

    def detect(
        self, audio_data: Any, valid_langs: Iterable[str] | None = None
    ) -> tuple[str, float]:
        return self._service.identify(audio_data, valid_langs or self._household)

    def transform(self, audio_data: bytes) -> tuple[bytes, dict[str, Any]]:
        """In the listener `audio_data` is only the last chunk; the speech is in `speech_feed`."""
        try:
            lang, probability = self._service.identify_live(
                lambda: bytes(self.speech_feed.buffer) or audio_data, self._household
            )
        except WhisperTFLiteError as error:
            LOG.warning("cannot detect the language: %s", error)
            return audio_data, {}
        finally:
            self.reset()  # the listener never does, so earlier utterances would stay in the feed
        context = {"stt_lang": lang, "lang_probability": probability} if probability else {}
        return audio_data, context

    def shutdown(self) -> None:
        self._service.close()
