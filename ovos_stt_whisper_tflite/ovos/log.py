"""The assistant's log, which ours is sent to."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def tracebacks_muted() -> Iterator[None]:
    """OVOS makes a logger for each line that logs, so there is no one place for a filter."""
    exception, LOG.exception = LOG.exception, lambda *_, **__: None
    try:
        yield
    finally:
        LOG.exception = exception
