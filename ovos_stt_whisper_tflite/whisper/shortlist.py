"""The few tokens that could come next: picked by the 4-bit logits, and scored by the 8-bit ones."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..audio.vad import FRAME_SAMPLES
from .network import Pass
from .spec import POSITION_SAMPLES

DEPTH = 10.0  # nats below the best rough logit; a token further down never wins
SIZE = 24  # tokens; each costs a row of exact logits, and more barely help a listed term
SILENCE_WEIGHT = 0.2  # against 1.2 for voice: heads rest on silence when they have no use


class Shortlist(NamedTuple):
    """What the decoder offered for one position, likeliest first."""

    tokens: list[int]
    log_probs: list[float]
    hidden_state: Floats
    position: int = 0  # in the audio, where it looked most
    attention: Floats | None = None  # (alignment heads, audio positions)


class Shortlister:
    def __init__(self, run: Pass, voice: Sequence[float], with_attention: bool) -> None:
        self._run, self._with_attention = run, with_attention
        frames = np.arange(run.audio_positions) * POSITION_SAMPLES // FRAME_SAMPLES
        self._voice_weights = SILENCE_WEIGHT + np.array(voice, np.float32)[frames]

    def after_step(self, rows: range, *, first: bool = False) -> list[Shortlist]:
        """For these rows of the step that has just run."""
        positions = (self._run.alignment(rows.stop) * self._voice_weights).argmax(axis=1).tolist()
        return [
            _shortlist(self._run, row, positions[row], first, self._with_attention) for row in rows
        ]


def _shortlist(run: Pass, row: int, position: int, first: bool, with_attention: bool) -> Shortlist:
    spec = run.network.spec
    rough = run.rough_logits(row)
    rough[spec.tokens.suppressed_array] = -np.inf
    if first:
        rough[spec.tokens.suppressed_at_start] = -np.inf

    top = rough.max()
    near = np.flatnonzero(rough > top - DEPTH)
    left_out = 0.0  # the probability of the rest, over that of the shortlist
    if len(near) > SIZE:
        near = near[np.argpartition(-rough[near], SIZE)]
        shares = np.exp(rough[near] - top)
        left_out = shares[SIZE:].sum() / shares[:SIZE].sum()

    tokens, hidden_state = near[:SIZE], run.hidden_state(row)
    logits = run.network.tables.logits(hidden_state, tokens)
    order = np.argsort(-logits)
    logits = logits[order] - logits[order[0]]
    log_probs = logits - math.log(np.exp(logits).sum() * (1 + left_out))

    attention = None
    if with_attention:
        attention = run.attention(row, spec.alignment_heads)[:, : run.audio_positions]
    return Shortlist(tokens[order].tolist(), log_probs.tolist(), hidden_state, position, attention)
