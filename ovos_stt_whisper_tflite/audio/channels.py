"""Mixes channels down to mono, without letting an inverted one cancel the others."""

import math

import numpy as np

from ..arrays import Floats

STEP_SECONDS = 0.05
MEMORY_SECONDS = 0.25
OPPOSED_BELOW = -0.5  # correlation; channels that merely differ are near 0


class Mixer:
    """For the consecutive blocks of one stream."""

    def __init__(self, rate: int, channels: int) -> None:
        self._rate = rate
        self._signs = np.ones(channels, np.float32)
        self._covariance = np.zeros((channels, channels))

    def mix(self, block: Floats) -> Floats:
        """(frames, channels) -> (frames,)"""
        if len(self._signs) == 1:
            return block[:, 0]
        mono = np.empty(len(block), np.float32)
        step = round(STEP_SECONDS * self._rate)
        for start in range(0, len(block), step):
            frames = block[start : start + step]
            self._turn_opposed_channels(frames)
            mono[start : start + step] = frames @ self._signs / len(self._signs)
        return mono

    def _turn_opposed_channels(self, frames: Floats) -> None:
        centred = frames - frames.mean(axis=0, dtype=np.float64)
        self._covariance *= math.exp(-len(frames) / self._rate / MEMORY_SECONDS)
        self._covariance += centred.T @ centred
        levels = np.sqrt(self._covariance.diagonal())
        loudest = levels.argmax()
        agreement = self._covariance[loudest] * self._signs * self._signs[loudest]
        self._signs[agreement < OPPOSED_BELOW * levels * levels[loudest]] *= -1
