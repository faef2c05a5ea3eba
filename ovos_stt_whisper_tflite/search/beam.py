"""Finds the likeliest tokens: greedy while the model is sure, a small beam where it is not.

A decoder step is bound by reading the weights, so a few rival hypotheses ride along in
the same step for little more than the price of one. The search runs no model: its caller
decodes the live hypotheses, and hands back a shortlist for each.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from ..bias.protocol import Bias, BiasState
from ..letters import SEPARATORS, letters_of
from ..marks import SENTENCE_ENDS
from .loops import loop_start
from .shortlist import Piece, Shortlist

BEAM_DEPTH = 2.5  # nats below the best hypothesis; a rival further down is dropped
LETTER_REWARD = 0.15  # nats; without it Whisper prefers to skip words
NOT_LETTERS = SEPARATORS + bytes(range(0x80, 0xC0))  # with UTF-8's continuation bytes
TAIL_BYTES = 8  # rivals whose last letters agree this far back are merged
COMMAND_TOKENS = 10  # but only after so many, if they began with different words
FULL_STOPS = {mark.encode() for mark in SENTENCE_ENDS}
END_MARGIN = 4.0  # nats by which the end must beat every word, for a full stop to be the last

Tokens = tuple[int, ...]


class Unbiased(NamedTuple):
    bonus: float = 0.0
    provisional: float = 0.0
    outlook: None = None


class Hypothesis(NamedTuple):
    score: float
    bias: BiasState
    tokens: Tokens = ()  # a finished hypothesis ends in the end token
    shortlists: tuple[Shortlist, ...] = ()  # that each token came from
    tail: bytes = b""  # its last letters


@dataclass(frozen=True)
class Budget:
    usual: int  # tokens; past this, a repeating tail is a loop
    most: int

    def is_spent(self, tokens: Tokens) -> bool:
        if len(tokens) >= self.most:
            return True
        return len(tokens) >= self.usual and loop_start(tokens) > 0


class BeamSearch:
    """Call `advance` for as long as any hypothesis is `live`; then take the `best`."""

    def __init__(
        self,
        piece: Piece,
        end: int,
        beam_size: int,
        budget: Budget,
        bias: Bias[Any] | None = None,
        greedy_start: bool = False,
        letter_reward: float = LETTER_REWARD,
    ) -> None:
        self._piece, self._end = piece, end
        self._beam_size, self._budget = beam_size, budget
        self._bias, self._greedy_start = bias, greedy_start
        self._letter_reward = letter_reward
        self._finished: list[Hypothesis] = []
        self.live = [Hypothesis(0.0, bias.start() if bias else Unbiased())]

    @property
    def best(self) -> Hypothesis:
        """It lacks the end token if it looped or ran out of room."""
        return max(self._finished, key=_score)

    def advance(self, shortlists: Sequence[Shortlist]) -> None:
        """Takes what the decoder offers after each of the live hypotheses."""
        children = chain.from_iterable(map(self._extend, self.live, shortlists))
        beam = self._prune(self._merge(children))
        self._finished += [rival for rival in beam if rival.tokens[-1] == self._end]
        self.live = [rival for rival in beam if not self._finished or rival.score > self.best.score]
        if self.live and self._budget.is_spent(self.live[0].tokens):
            self._finished = self._finished or self.live[:1]
            self.live = []

    def _extend(self, parent: Hypothesis, offer: Shortlist) -> Iterator[Hypothesis]:
        depth = 0.0 if self._greedy_start and not parent.tokens else BEAM_DEPTH
        floor = offer.log_probs[0] - depth
        reach = self._bias.reach if self._bias else 0.0
        for token, log_prob in zip(offer.tokens, offer.log_probs, strict=True):
            if log_prob + reach < floor:
                break
            piece = self._piece(token)
            bias = self._advance_bias(parent, piece, log_prob)
            if log_prob + bias.provisional < floor:
                continue
            letter_count = len(piece.translate(None, NOT_LETTERS))
            score = parent.score + log_prob + self._letter_reward * letter_count
            child = Hypothesis(
                score=score + (bias.bonus - parent.bias.bonus),
                bias=bias,
                tokens=(*parent.tokens, token),
                shortlists=(*parent.shortlists, offer),
                tail=(parent.tail + letters_of(piece))[-TAIL_BYTES:],
            )
            is_last = ends_the_text(child.tokens, offer, self._piece, self._end)
            yield self._ended(child) if is_last else child

    def _ended(self, hypothesis: Hypothesis) -> Hypothesis:
        bias = self._advance_bias(hypothesis, b"", 0.0)
        return hypothesis._replace(
            score=hypothesis.score + (bias.bonus - hypothesis.bias.bonus),
            bias=bias,
            tokens=(*hypothesis.tokens, self._end),
            shortlists=(*hypothesis.shortlists, hypothesis.shortlists[-1]),
        )

    def _advance_bias(self, hypothesis: Hypothesis, piece: bytes, log_prob: float) -> BiasState:
        if not self._bias:
            return hypothesis.bias
        state: BiasState = self._bias.advance(hypothesis.bias, piece, log_prob)
        return state

    def _merge(self, rivals: Iterable[Hypothesis]) -> list[Hypothesis]:
        """Best first. Rivals that end in the same letters would go on alike, so one is enough."""
        kept: dict[object, Hypothesis] = {}
        for rival in sorted(rivals, key=_score, reverse=True):
            is_finished = rival.tokens[-1] == self._end
            key = rival.tail, rival.bias.outlook, is_finished, self._opening(rival)
            kept.setdefault(key, rival)
        return list(kept.values())

    def _opening(self, rival: Hypothesis) -> bytes:
        """A command's first word bears on its end: "What" and "Life" differ in the last mark."""
        is_short = len(rival.tokens) <= COMMAND_TOKENS
        return letters_of(self._piece(rival.tokens[0])) if is_short else b""

    def _prune(self, ranked: list[Hypothesis]) -> list[Hypothesis]:
        floor = max(map(_sure_score, ranked + self._finished)) - BEAM_DEPTH
        beam = [rival for rival in ranked[: self._beam_size] if rival.score >= floor]
        # Provisional bonuses must not crowd out the reading that would win if they all fail.
        surest = max(ranked, key=_sure_score)
        if _sure_score(surest) >= floor and not any(rival is surest for rival in beam):
            beam[-1] = surest
        return beam


def ends_the_text(tokens: Tokens, offer: Shortlist, piece: Piece, end: int) -> bool:
    """Whether the last token, from `offer`, is a full stop that the text would clearly end with.

    The step that would only confirm the end is a sixth of a command's.
    """
    if piece(tokens[-1]) not in FULL_STOPS or len(tokens) == 1:
        return False
    # After one letter or a number, a full stop may be that of "a.m." or of "7.30".
    before = letters_of(piece(tokens[-2]))
    if len(before) <= 1 or before.isdigit():
        return False
    end_log_prob = None
    for token, log_prob in zip(offer.tokens, offer.log_probs, strict=True):
        if token == end:
            end_log_prob = log_prob
        elif not _is_punctuation(piece(token)):  # the likeliest word
            return end_log_prob is not None and log_prob < end_log_prob - END_MARGIN
    return end_log_prob is not None


def _is_punctuation(piece: bytes) -> bool:
    """Part of a character is not."""
    return all(unicodedata.category(c)[0] in "PZ" for c in piece.decode(errors="replace"))


def _score(hypothesis: Hypothesis) -> float:
    return hypothesis.score


def _sure_score(hypothesis: Hypothesis) -> float:
    return hypothesis.score - hypothesis.bias.provisional
