"""Finds the likeliest tokens: greedy while the model is sure, a small beam where it is not.

A decoder step is bound by reading the weights, so a few rival hypotheses ride along in
the same step for little more than the price of one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from .network import Pass, Path
from .vocabulary import SEPARATORS, Match, Vocabulary

SHORTLIST_DEPTH = 10.0  # nats below the best rough score
SHORTLIST_SIZE = 24
BEAM_DEPTH = 3.0  # nats below the best hypothesis
TERM_DEPTH = 8.0  # nats below the best token, for one that a listed term may lift
LETTER_REWARD = 0.15  # nats; without it the search prefers to skip words
NOT_LETTERS = SEPARATORS + bytes(range(0x80, 0xC0))  # with UTF-8's continuation bytes
LOOP_TOKENS = 12


class AbandonedError(Exception):
    """The caller no longer wants this pass."""


class Step(NamedTuple):
    """What the decoder offered for one position."""

    tokens: Integers
    log_probs: Floats
    state: Floats
    attention: Floats | None  # (alignment heads, audio positions)


class Hypothesis(NamedTuple):
    score: float = 0.0
    tokens: tuple[int, ...] = ()  # a finished hypothesis ends in the end token
    steps: tuple[Step, ...] = ()  # one for each token
    path: Path = ()  # of the prompt and all tokens but the last
    match: Match = Match()


@dataclass(frozen=True)
class Budget:
    usual: int  # tokens; past this, a repeating tail is a loop
    most: int


@dataclass(frozen=True)
class Search:
    run: Pass
    vocabulary: Vocabulary
    aligned: bool  # whether to keep the attention that word times need
    abandoned: Callable[[], bool]

    def read_prompt(self, prompt: Sequence[int]) -> tuple[Floats, int]:
        """Returns the state after the first token, and the row that holds the last."""
        rows, states = self.run.shape.rows, []
        for start in range(0, len(prompt), rows):
            tokens = prompt[start : start + rows]
            self.run.step(tokens, [tuple(range(start + n + 1)) for n in range(len(tokens))])
            states.append(self.run.state(0))
        return states[0], (len(prompt) - 1) % rows

    def best(self, prompt_length: int, prompt_row: int, budget: Budget) -> Hypothesis:
        """Call after `read_prompt`. The result is unfinished if it looped or ran out of room."""
        end = self.run.network.spec.tokens.end
        stepped = {prompt_row: Hypothesis(path=tuple(range(prompt_length)))}
        finished: list[Hypothesis] = []
        while True:
            rivals = [new for row, old in stepped.items() for new in self._extend(old, row)]
            rivals.sort(key=_score, reverse=True)
            floor = max(map(_sure_score, rivals + finished)) - BEAM_DEPTH
            beam = self._prune(rivals, floor)
            finished += [rival for rival in beam if rival.tokens[-1] == end]
            to_beat = max(map(_score, finished), default=-np.inf)
            live = [rival for rival in beam if rival.score > to_beat]
            if not live:
                return max(finished, key=_score)
            if _exhausted(live[0].tokens, budget):
                return max(finished, key=_score, default=live[0])
            if self.abandoned():
                raise AbandonedError
            paths = self.run.branch([rival.path for rival in live])
            self.run.step([rival.tokens[-1] for rival in live], paths)
            stepped = {row: rival._replace(path=paths[row]) for row, rival in enumerate(live)}

    def _prune(self, ranked: list[Hypothesis], floor: float) -> list[Hypothesis]:
        slack = self.vocabulary.patience
        near = (h for h in ranked if h.score >= floor - (slack if h.match.prefixes else 0))
        beam = list(islice(near, self.run.shape.rows))
        # Terms under way must not crowd out the reading that would win if they all fail.
        surest = max(ranked, key=_sure_score)
        if _sure_score(surest) >= floor and not any(rival is surest for rival in beam):
            beam[-1] = surest
        return beam

    def _extend(self, parent: Hypothesis, row: int) -> Iterator[Hypothesis]:
        network = self.run.network
        step = self._offer(row, first=not parent.tokens)
        tokens, log_probs, steps = step.tokens, step.log_probs, (*parent.steps, step)
        likely = log_probs >= log_probs.max() - (TERM_DEPTH if self.vocabulary else BEAM_DEPTH)
        tokens, log_probs = tokens[likely], log_probs[likely]
        for token, log_prob in zip(tokens.tolist(), log_probs.tolist(), strict=True):
            piece = network.tables.piece(token)
            gain = log_prob + LETTER_REWARD * len(piece.translate(None, NOT_LETTERS))
            match = parent.match
            if self.vocabulary:
                match = self.vocabulary.advance(match, piece)
                gain += match.bonus - parent.match.bonus
            yield Hypothesis(
                parent.score + gain, (*parent.tokens, token), steps, parent.path, match
            )

    def _offer(self, row: int, *, first: bool) -> Step:
        """The 4-bit projection's shortlist, with log-probabilities from the 8-bit one."""
        network = self.run.network
        rough = self.run.rough_logits(row)
        rough[network.spec.tokens.suppressed] = -np.inf
        if first:
            rough[network.spec.tokens.suppressed_at_start] = -np.inf
        top = rough.max()
        near = np.flatnonzero(rough > top - SHORTLIST_DEPTH)
        left_out = 0.0
        if len(near) > SHORTLIST_SIZE:
            near = near[np.argpartition(-rough[near], SHORTLIST_SIZE)]
            shares = np.exp(rough[near] - top)
            left_out = shares[SHORTLIST_SIZE:].sum() / shares[:SHORTLIST_SIZE].sum()
        tokens, state, attention = near[:SHORTLIST_SIZE].copy(), self.run.state(row), None
        logits = network.tables.logits(state, tokens)
        logits -= logits.max()
        if self.aligned:
            looks = self.run.attention(row, network.spec.alignment_heads)
            attention = looks[:, : self.run.audio_positions]
        return Step(
            tokens, logits - np.log(np.exp(logits).sum() * (1 + left_out)), state, attention
        )


def _score(hypothesis: Hypothesis) -> float:
    return hypothesis.score


def _sure_score(hypothesis: Hypothesis) -> float:
    return hypothesis.score - hypothesis.match.advanced


def _exhausted(tokens: tuple[int, ...], budget: Budget) -> bool:
    return len(tokens) >= budget.most or (len(tokens) >= budget.usual and loop_start(tokens) > 0)


def says_something_twice(tokens: tuple[int, ...]) -> bool:
    """Whether three or more tokens come twice running, as when a loop has ended by itself."""
    return any(
        tokens[start : start + period] == tokens[start + period : start + 2 * period]
        for start, token in enumerate(tokens)
        for period in range(3, (len(tokens) - start) // 2 + 1)
        if tokens[start + period] == token
    )


def loop_start(tokens: tuple[int, ...]) -> int:
    """Where the tokens start only to repeat themselves, or 0 if they do not."""
    for period in range(1, len(tokens) // 2 + 1):
        start = len(tokens)
        while start > period and tokens[start - 1] == tokens[start - 1 - period]:
            start -= 1
        if len(tokens) - start >= max(LOOP_TOKENS, period):
            return start
    return 0
