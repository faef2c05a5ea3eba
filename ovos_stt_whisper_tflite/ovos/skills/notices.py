"""Files are read, and the bus is tried, again and again; what is wrong with them is said once."""

import logging

LOG = logging.getLogger(__name__)

MAX_NOTICES = 200  # in the life of a process

_given: dict[str, object] = {}


def log_once(subject: str, text: str, level: int = logging.WARNING) -> None:
    claim = object()  # several watchers may come upon the same thing at the same time
    if len(_given) < MAX_NOTICES and _given.setdefault(subject, claim) is claim:
        LOG.log(level, "%s", text)
