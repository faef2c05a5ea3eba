"""What OVOS loads. It imports every installed plugin, chosen or not, so this stays light."""

import logging

from ovos_utils.log import LOG

from ..languages import NAMES
from .detector import WhisperTFLiteLanguageDetector
from .stt import WhisperTFLiteSTT

__all__ = ["LANGUAGE_CONFIGS", "WhisperTFLiteLanguageDetector", "WhisperTFLiteSTT"]

LANGUAGE_CONFIGS = {
    tag: [
        {
            "lang": tag,
            "meta": {
                "priority": 40,
                "display_name": f"Whisper TFLite ({NAMES[language.code]})",
                "offline": True,
            },
        }
    ]
    for tag, language in WhisperTFLiteSTT.languages_by_tag().items()
}


class _ToAssistantLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        getattr(LOG, record.levelname.lower())(f"whisper-tflite: {record.getMessage()}")


_log = logging.getLogger(__name__.partition(".")[0])
if not _log.handlers:
    _log.addHandler(_ToAssistantLog())
    _log.setLevel(logging.INFO)
