"""Which of Whisper's 1,500 positions a pass computes, and how many each one stands for.

Whisper leans on its padding, above all on a few sink positions that belong to the
checkpoint. Those are kept as they are; the rest is stood in for by a few positions
whose attention scores are raised by the log of how many each represents. The same
weights let one row stand for a stretch of silence, and one column for two rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Integers
from .spec import POSITION_SAMPLES, STORED_SLOTS, WINDOW_POSITIONS

MARGIN = 4  # positions kept whole after the audio, which the mel and the stem spread into
SIZE_STEP = 8
LAST = WINDOW_POSITIONS - 1  # unlike any other: it sees the convolution's zero edge
SILENCE_RUN = 6  # positions of silence that one row stands for
MASKED = -1e30  # added to the attention score of what may not be attended to


@dataclass(frozen=True, eq=False)
class Window:
    """The encoder starts with rows, the audio's first, and pools them into columns."""

    heard: int  # positions that the audio fills
    audio_rows: int
    positions: Integers  # in the full window, of each row
    weights: Floats  # of each row
    column_starts: Integers  # the first row of each column
    stored_weights: Floats | None = None  # of each slot of the stored padding, if that is used

    @cached_property
    def column_weights(self) -> Floats:
        return np.add.reduceat(self.weights, self.column_starts)

    @cached_property
    def column_at(self) -> Integers:
        """For each position that the audio fills."""
        columns = np.arange(len(self.column_starts))
        return columns.repeat(self.column_weights.astype(np.intp))[: self.heard]

    def by_position(self, shares: Floats) -> Floats:
        """Spreads attention on the columns, the last axis, over the positions of the audio."""
        spread: Floats = shares[..., self.column_at] / self.column_weights[self.column_at]
        return spread

    def with_stored_share(self, share: float) -> "Window":
        assert self.stored_weights is not None
        return replace(self, stored_weights=share * self.stored_weights)

    def paired(self) -> "Window":
        """With a column for every two rows of audio."""
        audio = np.arange(0, self.audio_rows, 2)
        padding = np.arange(self.audio_rows, len(self.positions))
        return replace(self, column_starts=np.concatenate([audio, padding]))


def audio_positions(samples: int) -> int:
    return -(-samples // POSITION_SAMPLES)


def compact_size(samples: int, padding_slots: int) -> int:
    needed = audio_positions(samples) + MARGIN + padding_slots
    return min(needed + -needed % SIZE_STEP, WINDOW_POSITIONS)


def compact_window(samples: int, size: int, importance: Floats) -> Window:
    """`size` rows, at least `compact_size`: all of the audio, and a sample of the padding."""
    heard, rows = audio_positions(samples), np.arange(size)
    kept = min(heard + MARGIN, WINDOW_POSITIONS)
    if size == WINDOW_POSITIONS:
        return Window(heard, kept, rows, np.ones(size, np.float32), rows)
    padding, edges = _padding_runs(kept, size - kept, importance)
    positions = np.concatenate([rows[:kept], _middles(padding, edges)])
    weights = np.concatenate([np.ones(kept), np.diff(edges)]).astype(np.float32)
    return Window(heard, kept, positions, weights, rows)


def thin_window(is_silent: NDArray[np.bool_], slot_at: Integers) -> Window:
    """The audio alone, with its silence thinned. `slot_at` is that of the stored padding."""
    heard = len(is_silent)
    kept = min(heard + MARGIN, WINDOW_POSITIONS)
    is_silent = np.concatenate([is_silent, np.ones(kept - heard, bool)])
    continues_run = np.concatenate([[False], is_silent[1:] & is_silent[:-1]])
    continues_run[::SILENCE_RUN] = False
    edges = np.append(np.flatnonzero(~continues_run), kept)
    rows = len(edges) - 1
    stored = np.bincount(slot_at[kept:], minlength=STORED_SLOTS)
    positions, weights = _middles(np.arange(kept), edges), np.diff(edges).astype(np.float32)
    return Window(heard, rows, positions, weights, np.arange(rows), stored.astype(np.float32))


def _padding_runs(start: int, slots: int, importance: Floats) -> tuple[Integers, Integers]:
    """The positions from `start` on, sinks first, and the edges that cut them into `slots` runs."""
    by_importance = start + np.argsort(-importance[start:LAST], kind="stable")
    sink_count = (slots - 1) // 2
    sinks, rest = by_importance[:sink_count], np.sort(by_importance[sink_count:])
    # The runs lengthen with distance, as the audio attends most to the padding next to it.
    runs = slots - 1 - sink_count
    counts = np.arange(runs + 1)
    rest_edges = sink_count + counts + (len(rest) - runs) * counts**2 // runs**2
    positions = np.concatenate([sinks, rest, [LAST]])
    return positions, np.concatenate([np.arange(sink_count), rest_edges, [len(positions)]])


def _middles(positions: Integers, edges: Integers) -> Integers:
    middles: Integers = positions[(edges[:-1] + edges[1:]) // 2]
    return middles


def log_weights(weights: Floats) -> Floats:
    logs: Floats = np.log(weights, out=np.full_like(weights, MASKED), where=weights > 0)
    return logs
