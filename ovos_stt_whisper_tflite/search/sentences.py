"""Finds the likeliest reading that is a known sentence, best first.

It runs beside the free search, and uses every shortlist that either has asked for. So while the
free reading keeps to a known sentence, it needs hardly a decoder row of its own.
"""

import codecs
import heapq
import math
from collections.abc import Container, Mapping
from itertools import count
from typing import NamedTuple

from ..bias.grammar import Grammar
from ..bias.positions import Position
from ..bias.spelling import BREAK
from ..results import Match
from .beam import Hypothesis, Tokens, Unbiased, ends_the_text
from .shortlist import Piece, Shortlist

# All in nats. A token's regret is how far it lies below the likeliest one.
CLEARLY_OTHERWISE = 5.0  # no sentence may have a token with more regret
# The bounds on all of a candidate's regret. They spare unknown speech a long search.
MOST_REGRET = 10.0
OPENING_REGRET, REGRET_PER_LETTER = 3.5, 0.35
REGRET_BEYOND_DOUBT = 2.5  # beyond the free reading's own doubt
KNOWN_LETTER_REWARD = 0.3  # or "what {query}" would hide every sentence that starts with "what"
COMPANY_DEPTH = 3.0  # how far behind the best candidate another is decoded with it
MOST_ROWS = 40  # for one phrase; it bounds the time that unknown speech can take
MOST_MARKS = 2  # or "... ... ..." would fit every sentence, and use up the rows
# How much of the free reading an opening must account for, to be what was really said.
LEAST_SHARE = 0.5
STRAY_LETTERS = 2  # where Whisper would not end there: it finishes "what's the" as "what's there"


class Candidate(NamedTuple):
    position: Position
    tokens: Tokens = ()
    shortlists: tuple[Shortlist, ...] = ()  # that each token came from
    regret: float = 0.0
    unfinished: bytes = b""  # the first bytes of a character
    letters: int = 0  # without spaces and marks
    marks: int = 0  # tokens in a row, at its end, that have no letters


class Option(NamedTuple):
    """A candidate, and the next token to try after it."""

    least_cost: float
    order: int
    candidate: Candidate
    rank: int  # in its shortlist


class SentenceSearch:
    def __init__(self, piece: Piece, end: int, grammar: Grammar, most_tokens: int) -> None:
        self._piece, self._end, self._spelling = piece, end, grammar.spelling
        self._most_tokens = most_tokens
        self._order = count()
        self._options: list[Option] = []
        self._tried: set[object] = set()
        self._rows_left, self._most_regret = MOST_ROWS, MOST_REGRET
        self._best_cost = math.inf
        # None if the free reading is the best sentence too, or none comes close.
        self.best: Hypothesis | None = None
        self._reached: list[Candidate] = []
        self._free_letters = 0
        self._start = grammar.start()
        self._add(Candidate(self._start))

    @property
    def has_failed(self) -> bool:
        return not self._options and self._best_cost == math.inf

    def compare_with(self, free: Hypothesis) -> None:
        """If the free reading is a sentence, another must know more of the words to beat it."""
        doubt = -sum(offer.log_probs[0] for offer in free.shortlists[:-1])
        self._most_regret = min(MOST_REGRET, REGRET_BEYOND_DOUBT + doubt)
        position = self._start
        for text in codecs.iterdecode(map(self._piece, free.tokens), "utf-8", "ignore"):
            position = position.after(self._spelling.letters(text))
            self._free_letters += len(self._spelling.key(text))
        if sentence := position.after(BREAK).sentence:
            open_letters = sentence.open_letters
            cost = _cost(Candidate(position), open_letters) if open_letters else -math.inf
            if cost <= self._best_cost:
                self._best_cost, self.best = cost, None

    def found_an_opening(self) -> bool:
        """Whether the phrase could as well be the start of a sentence, which was misheard."""
        return any(map(self._is_close_opening, self._reached))

    def _is_close_opening(self, candidate: Candidate) -> bool:
        missing = self._free_letters - candidate.letters
        has_ended = candidate.tokens[-1:] == (self._end,)
        if candidate.letters < LEAST_SHARE * self._free_letters:
            return False
        if missing > STRAY_LETTERS and not has_ended:
            return False
        position = candidate.position.after(BREAK)
        return not position.open_letters and position.match in (Match.OPENING, Match.EXTENDABLE)

    def wanted(
        self, offers: Mapping[Tokens, Shortlist], coming: Container[Tokens], rows: int
    ) -> list[Tokens]:
        """Goes as far as the offers allow. Returns up to `rows` more that it needs decoded."""
        waiting: list[Option] = []
        wanted: list[Tokens] = []
        while self._options and self._options[0].least_cost < self._best_cost:
            if waiting and self._options[0].least_cost > waiting[0].least_cost + COMPANY_DEPTH:
                break
            option = heapq.heappop(self._options)
            tokens = option.candidate.tokens
            if option.candidate.regret > self._most_regret:
                continue
            if offer := offers.get(tokens):
                self._try(option, offer)
            elif self._rows_left or tokens in coming:
                waiting.append(option)
                if tokens not in coming:
                    if len(wanted) == rows:
                        break
                    wanted.append(tokens)
                    self._rows_left -= 1
        for option in waiting:
            heapq.heappush(self._options, option)
        return wanted

    def _try(self, option: Option, offer: Shortlist) -> None:
        parent, rank = option.candidate, option.rank
        log_probs = offer.log_probs
        regret = log_probs[0] - log_probs[rank]
        if regret > CLEARLY_OTHERWISE or parent.regret + regret > self._most_regret:
            return
        if rank + 1 < len(log_probs):
            least_cost = option.least_cost + log_probs[rank] - log_probs[rank + 1]
            heapq.heappush(self._options, Option(least_cost, next(self._order), parent, rank + 1))

        token = offer.tokens[rank]
        data = parent.unfinished + self._piece(token)
        text, used = codecs.utf_8_decode(data, "ignore")
        position = parent.position.after(self._spelling.letters(text))
        if not position.places or len(parent.tokens) + 1 >= self._most_tokens:
            return
        tokens, shortlists = (*parent.tokens, token), (*parent.shortlists, offer)
        letters = parent.letters + len(self._spelling.key(text))
        marks = parent.marks + 1 if text and letters == parent.letters else 0
        if marks > MOST_MARKS:
            return
        regret += parent.regret
        child = Candidate(position, tokens, shortlists, regret, data[used:], letters, marks)
        if token == self._end:
            self._finish(child)
        elif ends_the_text(child.tokens, offer, self._piece, self._end):
            self._finish(
                child._replace(
                    tokens=(*child.tokens, self._end), shortlists=(*child.shortlists, offer)
                )
            )
        else:
            self._add(child)

    def _add(self, candidate: Candidate) -> None:
        if candidate.regret > OPENING_REGRET + REGRET_PER_LETTER * candidate.position.length:
            return
        # Options are tried best first, so a later one that stands in the same places is worse.
        likeness = frozenset(candidate.position.places), len(candidate.tokens), candidate.unfinished
        if likeness not in self._tried:
            self._tried.add(likeness)
            self._reached.append(candidate)
            cost = _cost(candidate, candidate.position.open_letters)
            heapq.heappush(self._options, Option(cost, next(self._order), candidate, 0))

    def _finish(self, candidate: Candidate) -> None:
        self._reached.append(candidate)
        if sentence := candidate.position.after(BREAK).sentence:
            cost = _cost(candidate, sentence.open_letters)
            if cost < self._best_cost:
                self._best_cost = cost
                self.best = Hypothesis(-cost, Unbiased(), candidate.tokens, candidate.shortlists)


def _cost(candidate: Candidate, open_letters: int) -> float:
    known_letters = candidate.position.length - open_letters
    return candidate.regret - KNOWN_LETTER_REWARD * known_letters
