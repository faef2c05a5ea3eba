"""How the STT plugin hands its live capture to the other plugins of the same listener.

OVOS makes each plugin apart, and gives none a reference to another. But the listener calls them
all from one loop, so with each chunk the STT plugin leaves its capture in that loop's context.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..forks import PerProcess
    from .capture import Capture

_handed: ContextVar[PerProcess[Capture] | None] = ContextVar("live capture", default=None)


def hand_over(capture: PerProcess[Capture]) -> None:
    _handed.set(capture)


def handed_capture() -> Capture | None:
    """None on any thread but one that feeds our STT plugin."""
    capture = _handed.get()
    return capture.existing() if capture else None
