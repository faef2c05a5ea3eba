"""The few tokens that could come next: picked by the 4-bit logits, and scored by the 8-bit ones."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .network import Pass

DEPTH = 10.0  # nats below the best rough logit; a token further down never wins
SIZE = 24  # tokens; each costs a row of exact logits, and more barely help a listed term


class Shortlist(NamedTuple):
    """What the decoder offered for one position, likeliest first."""

    tokens: list[int]
    log_probs: list[float]
    hidden_state: Floats
    attention: Floats | None = None  # (alignment heads, audio positions)


def shortlist(run: Pass, row: int, *, first: bool, with_attention: bool) -> Shortlist:
    """For one row of the step that has just run."""
    spec = run.network.spec
    rough = run.rough_logits(row)
    rough[spec.tokens.suppressed] = -np.inf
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
    return Shortlist(tokens[order].tolist(), log_probs.tolist(), hidden_state, attention)
