"""The VAD plugin: it ends a turn when the sentence does, going by the STT plugin's reading."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import Any

from ovos_plugin_manager.templates.vad import VADEngine

from ..errors import WhisperTFLiteError
from .stt import this_call

LOG = logging.getLogger(__name__)

CONFIGS = [{"meta": {"priority": 40, "display_name": "Whisper TFLite", "offline": True}}]


class WhisperTFLiteVAD(VADEngine):  # type: ignore[misc]
    """Without that reading, it is a plain VAD with the usual wait."""

    def __init__(self, config: dict[str, Any] | None = None, sample_rate: int | None = None):
        from .config import Listener, read_listener
        from .log import forward_to_assistant
        from .turn_keeper import TurnKeeper  # brings numpy and the runtime

        super().__init__(config, sample_rate)
        forward_to_assistant()
        try:
            listener = read_listener()
        except WhisperTFLiteError as error:  # raising would stop the listener from starting
            LOG.error("%s", error)
            listener = Listener()
        if sample_rate:
            listener = replace(listener, format=replace(listener.format, rate=sample_rate))
        self._listener = listener
        self._keeper = TurnKeeper(listener)
        self._has_failed = False

    def is_silence(self, chunk: bytes) -> bool:
        try:
            return not self._keeper.is_speech(this_call(), bytes(chunk))
        except Exception as error:  # raising would end the listener
            if not self._has_failed:
                LOG.error("cannot tell speech from silence: %r", error)
            self._has_failed = True
            return False  # which cuts nobody off: the listener's timeout ends the turn

    def reset(self) -> None:
        self._has_failed = False
        self._keeper.reset()

    def extract_speech(self, audio: bytes) -> bytes | None:
        """For an STT plugin that does not stream. The stock method stops at the first pause."""
        from .turn_keeper import speech_in

        return speech_in(bytes(audio), self._listener)
