"""When each token was spoken, from where the alignment heads looked as they chose it."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import SAMPLE_RATE, Floats
from .spec import POSITION_SAMPLES

SMOOTHING = 7  # positions


def token_starts(heads: Iterable[Floats]) -> list[float]:
    """One (tokens, audio positions) array a head -> seconds."""
    affinity = sum(_median_filter(_standardised(shares)) for shares in heads)
    return [position * POSITION_SAMPLES / SAMPLE_RATE for position in _warp(-np.asarray(affinity))]


def _standardised(shares: Floats) -> Floats:
    shares = shares / (shares.sum(axis=1, keepdims=True) + 1e-30)
    standard: Floats = (shares - shares.mean(axis=0)) / (shares.std(axis=0) + 1e-30)
    return standard


def _median_filter(rows: Floats) -> Floats:
    half = SMOOTHING // 2
    padded = np.pad(rows, ((0, 0), (half, half)), "reflect")
    return np.sort(sliding_window_view(padded, SMOOTHING, axis=1))[..., half].copy()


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
