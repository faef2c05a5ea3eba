"""Finds the likeliest tokens: greedy while the model is sure, a small beam where it is not.

A decoder step is bound by reading the weights, so a few rival hypotheses ride along in
the same step for little more than the price of one.
"""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .network import Pass, Path
from .vocabulary import SEPARATORS, Match, Vocabulary, letters_of

SHORTLIST_DEPTH = 10.0  # nats below the best rough score
SHORTLIST_SIZE = 24
BEAM_DEPTH = 2.5  # nats below the best hypothesis
LETTER_REWARD = 0.15  # nats; without it the search prefers to skip words
NOT_LETTERS = SEPARATORS + bytes(range(0x80, 0xC0))  # with UTF-8's continuation bytes
TAIL_BYTES = 8
FULL_STOPS = {mark.encode() for mark in ".?!。？！"}
END_MARGIN = 4.0  # nats by which the end must beat every word, for a full stop to be the last
LOOP_TOKENS = 12


class AbandonedError(Exception):
    """The caller no longer wants this pass."""


class Step(NamedTuple):
    """What the decoder offered for one position, likeliest first."""

    tokens: list[int]
    log_probs: list[float]
    state: Floats
    attention: Floats | None  # (alignment heads, audio positions)


class Hypothesis(NamedTuple):
    score: float = 0.0
    tokens: tuple[int, ...] = ()  # a finished hypothesis ends in the end token
    steps: tuple[Step, ...] = ()  # one for each token
    path: Path = ()  # of the prompt and all tokens but the last
    match: Match = Match()
    tail: bytes = b""  # its last letters


@dataclass(frozen=True)
class Budget:
    usual: int  # tokens; past this, a repeating tail is a loop
    most: int


@dataclass(frozen=True)
class Search:
    run: Pass
    vocabulary: Vocabulary
    aligned: bool  # whether to keep the attention that word times need
    translates: bool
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
            extended = (new for row, old in stepped.items() for new in self._extend(old, row))
            rivals = _distinct(extended, end)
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
        beam = [rival for rival in ranked[: self.run.shape.rows] if rival.score >= floor]
        # Terms under way must not crowd out the reading that would win if they all fail.
        surest = max(ranked, key=_sure_score)
        if _sure_score(surest) >= floor and not any(rival is surest for rival in beam):
            beam[-1] = surest
        return beam

    def _extend(self, parent: Hypothesis, row: int) -> Iterator[Hypothesis]:
        network = self.run.network
        step = self._offer(row, first=not parent.tokens)
        # A rival that opened in the spoken language would win: copying is surer than translating.
        floor = step.log_probs[0] - (0.0 if self.translates and not parent.tokens else BEAM_DEPTH)
        for token, log_prob in zip(step.tokens, step.log_probs, strict=True):
            piece = network.tables.piece(token)
            if log_prob < floor:
                if not self.vocabulary:
                    break
                lift = self.vocabulary.advance(parent.match, piece, log_prob).advanced
                if log_prob + lift < floor:
                    continue
            child = self._append(parent, token, log_prob, step)
            # The step that would only confirm the end is a sixth of a command's.
            if piece in FULL_STOPS and self._speech_is_over(step):
                child = self._append(child, network.spec.tokens.end, 0.0, step)
            yield child

    def _append(self, parent: Hypothesis, token: int, log_prob: float, step: Step) -> Hypothesis:
        piece, match = self.run.network.tables.piece(token), parent.match
        score = parent.score + log_prob + LETTER_REWARD * len(piece.translate(None, NOT_LETTERS))
        if self.vocabulary:
            match = self.vocabulary.advance(match, piece, log_prob)
            score += match.bonus - parent.match.bonus
        tokens, steps = (*parent.tokens, token), (*parent.steps, step)
        tail = (parent.tail + letters_of(piece))[-TAIL_BYTES:]
        return Hypothesis(score, tokens, steps, parent.path, match, tail)

    def _speech_is_over(self, step: Step) -> bool:
        """Whether, were there no punctuation, the text would clearly end here."""
        network, floor = self.run.network, None
        for token, log_prob in zip(step.tokens, step.log_probs, strict=True):
            if token == network.spec.tokens.end:
                floor = log_prob - END_MARGIN
            elif not _is_punctuation(network.tables.piece(token)):
                return floor is not None and log_prob < floor
        return floor is not None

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
        tokens, state, attention = near[:SHORTLIST_SIZE], self.run.state(row), None
        logits = network.tables.logits(state, tokens)
        order = np.argsort(-logits)
        logits = logits[order] - logits[order[0]]
        log_probs = logits - math.log(np.exp(logits).sum() * (1 + left_out))
        if self.aligned:
            looks = self.run.attention(row, network.spec.alignment_heads)
            attention = looks[:, : self.run.audio_positions]
        return Step(tokens[order].tolist(), log_probs.tolist(), state, attention)


def _is_punctuation(piece: bytes) -> bool:
    """Part of a character is not."""
    return all(unicodedata.category(c)[0] in "PZ" for c in piece.decode(errors="replace"))


def _distinct(rivals: Iterable[Hypothesis], end: int) -> list[Hypothesis]:
    """Best first. Rivals that end in the same letters would go on alike, so one is enough."""
    kept: dict[object, Hypothesis] = {}
    for rival in sorted(rivals, key=_score, reverse=True):
        terms = tuple(prefix.letters for prefix in rival.match.prefixes)
        kept.setdefault((rival.tail, terms, rival.tokens[-1] == end), rival)
    return list(kept.values())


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
