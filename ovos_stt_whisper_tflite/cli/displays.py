"""How dictation shows its text."""

import math
import shutil
import sys
import threading
from itertools import takewhile
from operator import eq

import numpy as np

from ..prose.writer import Edit, Layout
from ..results import Partial, Segment
from ..streaming.dictation import Event
from .formats import json_line, segment_fields, timed_text
from .terminal import CLEAR_LINE, columns

METER_CELLS = 10
METER_DECIBELS = 60
DIM, PLAIN = "\x1b[2m", "\x1b[0m"
ROW_UP, CLEAR_BELOW, BACKSPACE = "\x1b[A", "\x1b[J", "\b"
KEPT_LINES = 1000  # far more than can be taken back


def _write(text: str) -> None:
    print(text, end="", flush=True)


class Display:
    """A line for each sentence that a pause ends."""

    layout = Layout(line_per_sentence=True)
    wants_partials = False

    def show(self, event: Event) -> None:
        if isinstance(event, Edit):
            _write(BACKSPACE * event.erase + event.text)

    def level(self, pcm: bytes) -> None:
        """Called several times a second, with the latest audio."""

    def close(self) -> None:
        """Called after the last phrase of each take."""


class Typing(Display):
    """For wtype and xdotool, where a newline would press Enter."""

    layout = Layout()


class Keys(Display):
    layout = Layout(can_erase=True)


class JsonLines(Display):
    layout = Layout(can_erase=True)
    wants_partials = True

    def __init__(self, shows_edits: bool) -> None:
        self._shows_edits = shows_edits
        self._typed = ""  # since the last final

    def show(self, event: Event) -> None:
        if isinstance(event, Partial):
            _write(json_line(type="partial", **timed_text(event), firm=event.firm.strip()))
        elif isinstance(event, Segment):
            prose = {} if self._shows_edits else {"typed": self._typed}
            _write(json_line(type="final", **segment_fields(event), **prose))
            self._typed = ""
        elif not self._shows_edits:
            self._typed += event.text
        elif event.erase or event.text:
            _write(json_line(type="edit", erase=event.erase, text=event.text))


class Terminal(Display):
    """The text scrolls up; below it, a line has a meter and the words being spoken."""

    layout = Layout(line_per_sentence=True, can_erase=True)
    wants_partials = True

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cells = 0
        self._text = ""  # the latest, which may yet change
        self._firm = self._tentative = ""

    def show(self, event: Event) -> None:
        with self._lock:
            if isinstance(event, Partial):
                self._firm, self._tentative = event.firm, event.tentative
            elif isinstance(event, Segment):
                self._firm = self._tentative = ""
            else:
                self._rewrite(self._text[: len(self._text) - event.erase] + event.text)
            self._draw()

    def level(self, pcm: bytes) -> None:
        peak = np.abs(np.frombuffer(pcm, "<i2", len(pcm) // 2) / 32768).max(initial=1e-6)
        with self._lock:
            self._cells = max(0, round(METER_CELLS * (1 + 20 * math.log10(peak) / METER_DECIBELS)))
            self._draw()

    def close(self) -> None:
        self._text = self._firm = self._tentative = ""
        _write(CLEAR_LINE)

    def _rewrite(self, text: str) -> None:
        """From the first line that differs. The terminal wraps, so a copy has no stray breaks."""
        old, new = self._text.splitlines(), text.splitlines()
        same = len(list(takewhile(bool, map(eq, old, new))))
        width = shutil.get_terminal_size().columns
        rows = sum(max(1, math.ceil(columns(line) / width)) for line in old[same:])
        changed = "".join(f"{line}\n" for line in new[same:])
        _write(CLEAR_LINE + ROW_UP * rows + CLEAR_BELOW + changed)
        self._text = "".join(text.splitlines(keepends=True)[-KEPT_LINES:])

    def _draw(self) -> None:
        meter = f"[{'#' * self._cells:<{METER_CELLS}}] "
        # A line that wrapped could not be redrawn, so the oldest words give way.
        room = shutil.get_terminal_size().columns - len(meter) - 1
        text = (self._firm + self._tentative)[-room:]
        while text and columns(text) > room:
            text = text[1:]
        firm = max(0, len(text) - len(self._tentative))
        _write(f"{CLEAR_LINE}{meter}{text[:firm]}{DIM}{text[firm:]}{PLAIN}")


def open_display(name: str, with_commands: bool) -> Display:
    if name == "jsonl":
        return JsonLines(shows_edits=with_commands)
    plain = Terminal if sys.stdout.isatty() else Display
    displays: dict[str, type[Display]] = {"text": plain, "typing": Typing, "keys": Keys}
    return displays[name]()
