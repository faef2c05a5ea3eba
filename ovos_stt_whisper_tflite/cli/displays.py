"""How dictation shows its text."""

import math
import shutil
import sys
import threading

import numpy as np

from ..results import Partial, Segment, phrase_gap
from .formats import json_line, segment_fields, timed_text
from .terminal import CLEAR_LINE, columns

METER_CELLS = 10
METER_DECIBELS = 60
DIM, PLAIN = "\x1b[2m", "\x1b[0m"


def _write(text: str) -> None:
    print(text, end="", flush=True)


class Display:
    """One line for each phrase."""

    wants_partials = False

    def show(self, event: Segment | Partial) -> None:
        _write(f"{event.text}\n")

    def level(self, pcm: bytes) -> None:
        """Called several times a second, with the latest audio."""

    def close(self) -> None:
        """Called after the last phrase."""


class Typing(Display):
    """For wtype and xdotool, where a newline would press Enter."""

    _previous = ""

    def show(self, event: Segment | Partial) -> None:
        _write(phrase_gap(self._previous, event.text) + event.text)
        self._previous = event.text


class JsonLines(Display):
    wants_partials = True

    def show(self, event: Segment | Partial) -> None:
        if isinstance(event, Partial):
            _write(json_line(type="partial", **timed_text(event), firm=event.firm.strip()))
        else:
            _write(json_line(type="final", **segment_fields(event)))


class Terminal(Display):
    """Finished phrases scroll up; the last line has a meter and the words being spoken."""

    wants_partials = True

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cells = 0
        self._firm = self._tentative = ""

    def show(self, event: Segment | Partial) -> None:
        with self._lock:
            if isinstance(event, Partial):
                self._firm, self._tentative = event.firm, event.tentative
            else:
                self._firm = self._tentative = ""
                _write(f"{CLEAR_LINE}{event.text}\n")
            self._draw()

    def level(self, pcm: bytes) -> None:
        peak = np.abs(np.frombuffer(pcm, "<i2", len(pcm) // 2) / 32768).max(initial=1e-6)
        with self._lock:
            self._cells = max(0, round(METER_CELLS * (1 + 20 * math.log10(peak) / METER_DECIBELS)))
            self._draw()

    def close(self) -> None:
        _write(CLEAR_LINE)

    def _draw(self) -> None:
        meter = f"[{'#' * self._cells:<{METER_CELLS}}] "
        # A line that wrapped could not be redrawn, so the oldest words give way.
        text, room = (
            self._firm + self._tentative,
            shutil.get_terminal_size().columns - len(meter) - 1,
        )
        text = text[-room:]
        while text and columns(text) > room:
            text = text[1:]
        firm = max(0, len(text) - len(self._tentative))
        _write(f"{CLEAR_LINE}{meter}{text[:firm]}{DIM}{text[firm:]}{PLAIN}")


def open_display(name: str) -> Display:
    plain = Terminal if sys.stdout.isatty() else Display
    displays: dict[str, type[Display]] = {"text": plain, "typing": Typing, "jsonl": JsonLines}
    return displays[name]()
