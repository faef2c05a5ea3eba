"""How the plugins of one listener hand things to each other.

OVOS makes each plugin apart, and gives none a reference to another. But the listener calls them
all from one loop, so with each chunk the STT plugin leaves its capture in that loop's context.
The VAD plugin leaves there the speech that it has heard and the STT plugin has not.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..forks import PerProcess
    from .capture import Capture

_handed: ContextVar[PerProcess[Capture] | None] = ContextVar("live capture", default=None)
_onset: ContextVar[bytes] = ContextVar("onset", default=b"")


def hand_over(capture: PerProcess[Capture]) -> None:
    _handed.set(capture)


def handed_capture() -> Capture | None:
    """None on any thread but one that feeds our STT plugin."""
    capture = _handed.get()
    return capture.existing() if capture else None


def leave_onset(pcm: bytes) -> None:
    _onset.set(pcm)


def take_onset() -> bytes:
    pcm = _onset.get()
    _onset.set(b"")
    return pcm
