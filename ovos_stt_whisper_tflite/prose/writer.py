"""Writes phrases one after another as running text: a state machine with no model or clock."""

import logging
from collections import deque
from dataclasses import dataclass, replace

from ..bias.knowledge import Knowledge
from ..marks import QUESTION_MARKS, STOPS
from ..results import phrase_gap
from .commands import LINE, PARAGRAPH, SCRATCH, Command
from .edges import (
    COMMAS,
    ELLIPSES,
    ends_in,
    full_stop_after,
    opens_with_stop,
    with_case,
    without_last_sentence,
    without_marks,
)
from .joints import Joint, Said

LOG = logging.getLogger(__name__)

UNDO_DEPTH = 20  # phrases
BREAKS = {LINE: 1, PARAGRAPH: 2}
KEPT_CHARACTERS = 8  # of what was written; enough to see how it ends


@dataclass(frozen=True)
class Layout:
    line_per_sentence: bool = False
    can_erase: bool = False


@dataclass(frozen=True)
class Edit:
    """Take back `erase` characters, then add `text`."""

    text: str = ""
    erase: int = 0


@dataclass(frozen=True)
class State:
    ending: str = ""  # of the text so far
    said: Said | None = None  # the last phrase that had words
    held: str = ""  # the mark that the sentence gets if it ends here
    is_open: bool = False  # whether it may go on
    is_led_on: bool = False  # by a spoken comma or colon, so that it must
    own_break: bool = False  # the text ends in a line break that nobody asked for


class Writer:
    def __init__(self, layout: Layout, knowledge: Knowledge) -> None:
        self._layout, self._knowledge = layout, knowledge
        self._state = State()
        self._edit = Edit()  # that is under way
        self._undo: deque[tuple[State, int]] = deque(maxlen=UNDO_DEPTH)  # and characters since

    @property
    def open_phrase(self) -> Said | None:
        """The phrase that the next one may carry on."""
        return self._state.said if self._state.is_open else None

    def write(self, said: Said, items: list[str | Command], joint: Joint) -> Edit:
        """`items` are the phrase's text and commands, and `joint` ties it to the open phrase."""
        items, undone = _without_scratched(items, said.code)
        for _ in range(undone):
            self._take_back()
        if items:
            self._undo.append((self._state, 0))
        for n, item in enumerate(items):
            if isinstance(item, Command):
                self._obey(item)
            elif n == 0 and not undone:
                self._write_words(item, said, joint)
            else:
                self._write_words(item, said, self._joint_within_phrase(item))
        if items and isinstance(items[-1], str):
            self._hold_full_stop(said)
        return self._take_edit()

    def close(self) -> Edit:
        """Ends the sentence, as no more of it will come."""
        self._end_sentence()
        return self._take_edit()

    def forget(self) -> None:
        """The cursor may move, so what has been written is no longer ours to take back."""
        self._undo.clear()

    def _write_words(self, text: str, said: Said, joint: Joint) -> None:
        words, mark = without_marks(text, said.code)
        if joint.ends_sentence and not self._state.is_led_on:
            self._end_sentence()
        before = self._state
        if said.is_known_sentence and self._layout.line_per_sentence and not before.is_open:
            self._add(f"{text.strip()}\n")  # at once and as listed, for a script to act on
            self._state = replace(self._state, own_break=True)
            return

        if before.is_open and joint.comma and not before.is_led_on:
            self._add(COMMAS.get(said.code, ","))
        if before.held.endswith(QUESTION_MARKS) and joint.ends_in_question:
            mark = before.held
        capital = joint.capital if before.is_open else True
        if capital is not None:
            words = with_case(words, capital, said.code, self._knowledge.respeller)
        gap = "" if before.ending.endswith("\n") else phrase_gap(before.ending, words)
        self._add(gap + words)
        self._state = replace(self._state, said=said, held=mark, is_open=True, is_led_on=False)

    def _joint_within_phrase(self, text: str) -> Joint:
        """After a command or an ellipsis."""
        has_capital = next(filter(str.isalpha, text), "").isupper()
        # After a full stop of Whisper's own, a capital says nothing about the word.
        capital = False if opens_with_stop(text) else None
        return Joint(ends_sentence=bool(self._state.held) and has_capital, capital=capital)

    def _hold_full_stop(self, said: Said) -> None:
        """If the phrase came with no mark of its own."""
        if self._state.is_open and not self._state.held:
            self._state = replace(self._state, held=full_stop_after(self._state.ending, said.code))

    def _obey(self, command: Command) -> None:
        if breaks := BREAKS.get(command.action):
            self._end_sentence()
            self._add("\n" * (breaks - self._state.own_break))
            self._state = replace(self._state, own_break=False)
        elif command.action.endswith(STOPS):
            mark = "" if ends_in(self._state.ending, command.action) else command.action  # "p.m."
            self._state = replace(self._state, held=mark, is_open=True)
            self._end_sentence()
        else:
            self._add(command.action)
            self._state = replace(self._state, held="", is_open=True, is_led_on=True)

    def _end_sentence(self) -> None:
        state = self._state
        if state.is_open:
            self._add(state.held + "\n" * self._layout.line_per_sentence)
            self._state = State(self._state.ending, own_break=self._layout.line_per_sentence)

    def _take_back(self) -> None:
        if not self._layout.can_erase:
            LOG.warning("this output cannot take back what it has written; see --format keys")
        elif self._undo:
            self._state, length = self._undo.pop()
            self._edit = replace(self._edit, erase=self._edit.erase + length)

    def _add(self, text: str) -> None:
        if not text:
            return
        self._edit = replace(self._edit, text=self._edit.text + text)
        ending = (self._state.ending + text)[-KEPT_CHARACTERS:]
        self._state = replace(self._state, ending=ending, own_break=False)
        if self._undo:
            state, length = self._undo[-1]
            self._undo[-1] = state, length + len(text)

    def _take_edit(self) -> Edit:
        edit, self._edit = self._edit, Edit()
        return edit


def _without_scratched(items: list[str | Command], code: str) -> tuple[list[str | Command], int]:
    """What stands of a phrase, and how many earlier phrases it takes back."""
    kept: list[str | Command] = []
    undone = 0
    for item in items:
        if item != Command(SCRATCH):
            kept.append(item)
        elif not kept:
            undone += 1
        else:
            _drop_last_sentence(kept, code)
    return kept, undone


def _drop_last_sentence(items: list[str | Command], code: str) -> None:
    while items and isinstance(items[-1], Command):
        items.pop()
    while items and isinstance(text := items[-1], str):
        items.pop()
        if rest := without_last_sentence(text, code):
            items.append(rest)
        if rest or not text.startswith(ELLIPSES):
            return
