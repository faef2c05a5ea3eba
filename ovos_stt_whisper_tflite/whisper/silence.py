"""Finds the positions of a phrase that hold nothing to read, and so can be thinned."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Integers
from ..audio.vad import FRAME_SAMPLES
from ..streaming.endpointing import OPEN_AT
from .spec import POSITION_SAMPLES
from .window import audio_positions

# The detector is late at an onset, and misses some whispers, so silence must also be faint:
# near the room's floor, or far below the speech. Both are ratios of energy.
OVER_FLOOR = 4.0
UNDER_SPEECH = 0.05
NEAR_SPEECH = 0.2  # never faint: where speech is clipped, or fills the phrase, it is the floor
FLOOR_RANK = 0.1  # of the frames, from the quietest
REACH = 1  # frame on each side of a sound that stay whole


def frame_at(positions: Integers) -> Integers:
    """The voice detector's frame for each position."""
    return positions * POSITION_SAMPLES // FRAME_SAMPLES


def silent_positions(audio: Floats, voice: Sequence[float]) -> NDArray[np.bool_]:
    """`voice` rates each frame; without it nothing counts as silence."""
    positions = audio_positions(len(audio))
    is_voice = np.array(voice) >= OPEN_AT
    if not is_voice.any():
        return np.zeros(positions, bool)
    frames = audio.reshape(-1, FRAME_SAMPLES)
    energy = np.einsum("fs,fs->f", frames, frames)
    ranked = np.sort(energy[energy > 0])  # digital silence is not the room
    floor = ranked[int(FLOOR_RANK * len(ranked))] if len(ranked) else 0.0
    speech = energy[is_voice].mean()
    faint = np.clip(OVER_FLOOR * floor, UNDER_SPEECH * speech, NEAR_SPEECH * speech)
    is_sound = is_voice | (energy > faint)
    nearby_sounds = np.convolve(is_sound, np.ones(2 * REACH + 1))[REACH:]
    is_silent: NDArray[np.bool_] = nearby_sounds[frame_at(np.arange(positions))] == 0
    return is_silent
