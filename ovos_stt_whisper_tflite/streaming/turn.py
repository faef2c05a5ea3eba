"""What to tell a listener that counts speech and silence: a state machine with no thread or clock.

Such a listener begins a command after some unbroken speech, and ends it after some unbroken
silence. So a turn is held open by reporting speech, and ended by reporting silence just in time.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..audio.vad import frames_in
from .endpointing import OPEN_AT, VOICE_AT, is_fresh_sound
from .segmenter import seconds_at
from .waits import FOR_WORDS, USUAL, Readings, is_known_sentence, is_over

SHORTEST_WORD = frames_in(0.13)
# The end of the wake word is under way as the stream opens, and fades after the rewound chunks.
ECHO_STARTS_BY = frames_in(0.16)
ECHO_FADES_IN = 0.2  # seconds


class Counts(NamedTuple):
    """The listener's, in chunks."""

    chunk_seconds: float
    to_begin: int
    to_end: int
    rewound: int  # from before the turn, with the end of the wake word or of a skill's question


def chunks_in(seconds: float, chunk_seconds: float) -> int:
    return max(1, math.ceil(seconds / chunk_seconds))


class Turn:
    def __init__(self) -> None:
        self.has_begun = False  # for the listener
        self.reports_speech = False
        self._frames = 0
        self._rating = 0.0
        self._voice_start, self._voice_stop = math.inf, -math.inf
        self._voiced_frames = 0
        self._readings: Readings = None
        self._run = self._longest_run = 0  # of chunks reported as speech

    def push(self, ratings: Sequence[float], readings: Readings, counts: Counts) -> bool:
        """Takes a chunk's ratings, and returns whether to call it speech."""
        may_resume = False
        for rating in ratings:
            may_resume = is_fresh_sound(rating, self._rating, OPEN_AT)
            self._frames += 1
            self._voiced_frames += rating >= VOICE_AT
            if is_fresh_sound(rating, self._rating):
                self._voice_start = min(self._voice_start, self._frames)
                self._voice_stop, self._readings = self._frames, None
            self._rating = rating
        if readings is not None:  # otherwise the last stand, while a faint sound is read too
            self._readings = readings

        if self._rating >= VOICE_AT or (may_resume and self.has_begun):
            self.reports_speech = True
        elif self.has_begun or self._is_a_word(counts):
            self.reports_speech = self._holds(counts)
        else:
            self.reports_speech = any(rating >= VOICE_AT for rating in ratings)
        self._count(counts)
        return self.reports_speech

    @property
    def _silence(self) -> float:
        return seconds_at(self._frames - self._voice_stop)

    def _is_a_word(self, counts: Counts) -> bool:
        """Even if it is too short for the listener, which would wait for its timeout."""
        if self._is_only_an_echo(counts):
            return False
        if self._readings is None:
            return self._voiced_frames >= SHORTEST_WORD
        return bool(self._readings)

    def _is_only_an_echo(self, counts: Counts) -> bool:
        if self._voice_start > ECHO_STARTS_BY or is_known_sentence(self._readings):
            return False
        return seconds_at(self._voice_stop) <= counts.rewound * counts.chunk_seconds + ECHO_FADES_IN

    def _holds(self, counts: Counts) -> bool:
        # In hybrid mode the listener wants one chunk more than it is set to.
        if self._longest_run <= counts.to_begin and self._silence < USUAL:
            return True
        readings = () if self._is_only_an_echo(counts) else self._readings
        still_to_count = (counts.to_end - 1) * counts.chunk_seconds
        return not is_over(readings, self._silence + still_to_count)

    def _count(self, counts: Counts) -> None:
        self._run = self._run + 1 if self.reports_speech else 0
        self._longest_run = max(self._longest_run, self._run)
        longest_wait = FOR_WORDS + counts.to_end * counts.chunk_seconds
        if not self.reports_speech and self._silence > longest_wait:
            self._longest_run = self._voiced_frames = 0  # not every host says that a turn is over
        self.has_begun = self._longest_run >= counts.to_begin
