"""Sends the package's log to the assistant's."""

import logging

from ovos_utils.log import LOG


class ToAssistantLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # `LOG.info` keeps every caller's locals in a cycle, and with them any model.
        logger = LOG.create_logger(f"{LOG.name} - whisper-tflite")
        logger.log(record.levelno, "%s", record.getMessage())


def forward_to_assistant() -> None:
    log = logging.getLogger(__name__.partition(".")[0])
    if not log.handlers:
        log.addHandler(ToAssistantLog())
        log.setLevel(logging.INFO)
