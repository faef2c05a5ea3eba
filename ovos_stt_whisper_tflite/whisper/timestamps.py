"""When each token was spoken, from where the alignment heads looked as they chose it."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import SAMPLE_RATE, Floats
from .spec import POSITION_SAMPLES

SMOOTHING = 7  # positions


def token_starts(attention: Sequence[Floats]) -> list[float]:
    """One (heads, audio positions) array a token -> seconds."""
    shares = np.stack(attention, axis=1)
    shares /= shares.sum(axis=2, keepdims=True) + 1e-30
    standard = (shares - shares.mean(axis=1, keepdims=True)) / (shares.std(axis=1)[:, None] + 1e-30)
    affinity = sum(map(_median_filter, standard)) / len(standard)
    return [position * POSITION_SAMPLES / SAMPLE_RATE for position in _warp(-np.asarray(affinity))]


def _median_filter(rows: Floats) -> Floats:
    half = SMOOTHING // 2
    padded = np.pad(rows, ((0, 0), (half, half)), "reflect")
    return np.sort(sliding_window_view(padded, SMOOTHING, axis=1))[..., half]


def _warp(cost: Floats) -> list[int]:
    """The column at which the cheapest monotonic path through `cost` enters each row."""
    columns = np.arange(cost.shape[1])
    above = np.where(columns == 0, 0.0, np.inf)
    diagonal = np.full(len(columns), np.inf)
    entries, slanted = [], []
    for row in cost.astype(np.float64):
        # Entering at k and staying until j costs sums[j] - sums[k - 1], so the best k
        # for every j is a running minimum.
        sums = row.cumsum()
        offers = np.minimum(above, diagonal) - (sums - row)
        best = np.minimum.accumulate(offers)
        entries.append(np.maximum.accumulate(np.where(offers == best, columns, 0)))
        slanted.append(diagonal < above)
        above = best + sums
        diagonal = np.concatenate([[np.inf], above[:-1]])

    starts, column = [], len(columns) - 1
    for entry, slant in zip(reversed(entries), reversed(slanted), strict=True):
        starts.append(int(entry[column]))
        column = starts[-1] - int(slant[starts[-1]])
    return starts[::-1]
