"""Which of the listener's chunks make one utterance: a state machine with no thread or clock.

The listener's loop is not the only caller. A bus thread calls `stream_start()` both to open the
microphone and before audio of its own, and nothing tells the two apart at the time. So a start
is only noted, and the next chunk decides what it meant.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from .utterance import Utterance

# Seconds since the last chunk; they come about eight times a second.
FLOWING = 2.0  # up to here a start from another thread interrupts nothing
FALLBACK_GAP = 1.0  # from here the primary may have answered; see gaps.py
ABANDONED = 30.0  # from here the listener has given the utterance up


class State(Enum):
    IDLE = auto()  # no audio since the last result
    LISTENING = auto()
    FAILED = auto()  # the rest of the utterance is let go, and `take` raises
    ENDED = auto()  # the detector has been asked, so `take` comes next
    CLOSED = auto()


class Bracket(Enum):
    """How far a caller is through start, `transcribe(audio)` and stop."""

    STARTED = auto()
    OWN_AUDIO = auto()  # it has brought some; or it started in the middle of the listener's


class Call(NamedTuple):
    caller: object  # its thread
    time: float


class Start(NamedTuple):
    call: Call
    lang: str | None


class Capture:
    """Any thread may call it, and no call waits for a model."""

    def __init__(
        self, new_utterance: Callable[[str | None], Utterance], is_fallback: bool = False
    ) -> None:
        self.state = State.IDLE
        self._new_utterance = new_utterance
        self._is_fallback = is_fallback
        self._lock = threading.RLock()
        self._utterance: Utterance | None = None
        self._error: Exception | None = None
        self._last_chunk = Call(None, 0.0)
        self._starts: dict[object, Start] = {}  # by caller, since the last chunk
        self._brackets: WeakKeyDictionary[object, Bracket] = WeakKeyDictionary()

    def start(self, call: Call, lang: str | None) -> None:
        with self._lock:
            self._starts[call.caller] = start = Start(call, lang)
            intrudes = self.state is State.LISTENING and not self._interrupts(start, call.caller)
            self._brackets[call.caller] = Bracket.OWN_AUDIO if intrudes else Bracket.STARTED

    def add(self, call: Call, chunk: bytes, onset: bytes = b"") -> None:
        """Never raises: a failure is kept for `take`.

        The `onset` is what the VAD heard just before. A follow-up in hybrid mode has no start,
        and the listener keeps that audio to itself.
        """
        with self._lock:
            if self.state is State.CLOSED:
                return
            try:
                self._add(call, chunk, onset)
            except Exception as error:
                self._enter(State.FAILED)
                self._error = error
            self._last_chunk = call
            self._starts.clear()
            self._brackets.pop(call.caller, None)

    @contextmanager
    def utterance_of(self, caller: object) -> Iterator[Utterance | None]:
        """The one that this caller is feeding, which no other thread can end meanwhile."""
        with self._lock:
            yield self._utterance if caller is self._last_chunk.caller else None

    def note_own_audio(self, caller: object) -> None:
        """The caller has brought audio of its own, so any start that it made was for that."""
        with self._lock:
            self._starts.pop(caller, None)
            if caller in self._brackets:
                self._brackets[caller] = Bracket.OWN_AUDIO

    def closes_own_audio(self, caller: object) -> bool:
        """Whether a stop from this caller has nothing to do with the live utterance."""
        with self._lock:
            return self._brackets.pop(caller, None) is Bracket.OWN_AUDIO

    def end_for_detector(self, caller: object, speech: bytes) -> Utterance | None:
        """The utterance, if that is what the detector is asked about: `speech` is what it heard."""
        with self._lock:
            is_the_listener = caller is self._last_chunk.caller and caller not in self._starts
            if is_the_listener and self._utterance and self._utterance.contains(speech):
                self.state = State.ENDED
                return self._utterance
            return None

    def take(self, caller: object) -> Utterance | None:
        """Hands the utterance over for its result. None if there has been no audio."""
        with self._lock:
            if self.state is State.CLOSED:
                return None
            self._brackets.pop(caller, None)
            start = self._starts.pop(caller, None)
            if start and self._interrupts(start, caller):
                self._enter(State.IDLE)
            utterance, error = self._utterance, self._error
            self._utterance = None  # no longer ours to cancel
            self._enter(State.IDLE)
        if error:
            raise error
        return utterance

    def close(self) -> None:
        with self._lock:
            self._enter(State.CLOSED)

    def _add(self, call: Call, chunk: bytes, onset: bytes) -> None:
        starts, gap = list(self._starts.values()), call.time - self._last_chunk.time
        if self._is_new_utterance(call.caller, starts, gap):
            latest = max(starts, key=lambda start: start.call.time, default=None)
            self._enter(State.LISTENING)
            self._utterance = self._new_utterance(latest.lang if latest else None)
            if onset and not starts:
                self._utterance.add(onset)
        elif self._is_fallback and self._utterance and (starts or gap > FALLBACK_GAP):
            self._utterance.note_gap(gap)
        if self._utterance:
            self._utterance.add(chunk)

    def _is_new_utterance(self, caller: object, starts: list[Start], gap: float) -> bool:
        if self.state in (State.IDLE, State.ENDED):
            return True
        return gap > ABANDONED or any(self._interrupts(start, caller) for start in starts)

    def _interrupts(self, start: Start, next_caller: object) -> bool:
        """Whether a start means that the audio before it is no longer wanted."""
        from_the_listener = start.call.caller is self._last_chunk.caller is next_caller
        return from_the_listener or start.call.time - self._last_chunk.time > FLOWING

    def _enter(self, state: State) -> None:
        if self._utterance and self.state is not State.ENDED:  # else the detector may be waiting
            self._utterance.cancel()
        self.state, self._utterance, self._error = state, None, None
