"""Sends the package's log to the assistant's."""

import logging

from ovos_utils.log import LOG


class ToAssistantLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        getattr(LOG, record.levelname.lower())(f"whisper-tflite: {record.getMessage()}")


def forward_to_assistant() -> None:
    log = logging.getLogger(__name__.partition(".")[0])
    if not log.handlers:
        log.addHandler(ToAssistantLog())
        log.setLevel(logging.INFO)
