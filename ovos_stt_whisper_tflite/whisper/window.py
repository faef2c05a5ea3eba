"""The compact window: the audio's positions, and a weighted sample of the padding.

Whisper leans on its padding, above all on a few sink positions that belong to the
checkpoint. Those are kept as they are; the rest is stood in for by a few positions
whose attention scores are raised by the log of how many each represents.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from .spec import POSITION_SAMPLES, WINDOW_POSITIONS

MARGIN = 4  # positions kept whole after the audio, which the mel and the stem spread into
SIZE_STEP = 8
LAST = WINDOW_POSITIONS - 1  # unlike any other: it sees the convolution's zero edge


@dataclass(frozen=True)
class Window:
    positions: Integers
    log_weights: Floats


FULL_WINDOW = Window(np.arange(WINDOW_POSITIONS), np.zeros(WINDOW_POSITIONS, np.float32))


def audio_positions(samples: int) -> int:
    return -(-samples // POSITION_SAMPLES)


def compact_size(samples: int, padding_slots: int) -> int:
    needed = audio_positions(samples) + MARGIN + padding_slots
    return min(needed + -needed % SIZE_STEP, WINDOW_POSITIONS)


def choose_window(samples: int, size: int, importance: Floats) -> Window:
    """`size` positions, at least `compact_size`, whose weights add up to a full window."""
    if size == WINDOW_POSITIONS:
        return FULL_WINDOW
    kept = audio_positions(samples) + MARGIN
    slots = size - kept - 1
    by_importance = kept + np.argsort(-importance[kept:LAST], kind="stable")
    sinks, rest = by_importance[: slots // 2], np.sort(by_importance[slots // 2 :])
    # The runs lengthen with distance, as the audio attends most to the padding next to it.
    runs = slots - len(sinks)
    counts = np.arange(runs + 1)
    edges = counts + (len(rest) - runs) * counts**2 // runs**2
    middles = rest[(edges[:-1] + edges[1:]) // 2]
    positions = np.concatenate([np.arange(kept), sinks, middles, [LAST]])
    weights = np.concatenate([np.ones(kept + len(sinks)), np.diff(edges), [1]])
    return Window(positions, np.log(weights).astype(np.float32))
