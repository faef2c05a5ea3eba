"""Small things about terminals that every command needs."""

import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ..errors import AudioError

CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """A file's name can hold line breaks, escape codes, or bytes that are not text."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def complain(message: object) -> None:
    clear = CLEAR_LINE if sys.stderr.isatty() else ""
    print(f"{clear}whisper-tflite: {printable(str(message))}", file=sys.stderr, flush=True)


def standard_input() -> IO[bytes]:
    if sys.stdin:
        with suppress(OSError):
            os.read(sys.stdin.fileno(), 0)  # `nohup` leaves it open, but only for writing
            return sys.stdin.buffer
    raise AudioError("standard input is closed; pipe the audio into it")


def columns(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.category(c) == "Mn" for c in text)


@contextmanager
def native_chatter_hidden() -> Iterator[None]:
    """LiteRT and ALSA write notices straight to standard error, and cannot be told not to."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
