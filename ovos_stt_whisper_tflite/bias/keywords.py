"""Keywords that come with no sentence, as a weak bias beside the user's own terms."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import LimitError
from .term_files import MAX_TERM_LENGTH, MAX_TERMS, expand
from .terms import Progress, TermBias

REACH = 2.0  # nats
MOST_FORMS = 1000  # of one line


def keyword_bias(lines: Iterable[str]) -> TermBias | None:
    keywords: set[str] = set()
    for line in lines:
        if len(keywords) < MAX_TERMS:
            with suppress(LimitError):
                keywords.update(k for k in expand(line, MOST_FORMS) if len(k) <= MAX_TERM_LENGTH)
    return TermBias(keywords, REACH) if keywords else None


class Progresses(NamedTuple):
    each: tuple[Progress, ...]

    @property
    def bonus(self) -> float:
        return sum(progress.bonus for progress in self.each)

    @property
    def provisional(self) -> float:
        return sum(progress.provisional for progress in self.each)

    @property
    def outlook(self) -> Hashable:
        return tuple(progress.outlook for progress in self.each)


@dataclass(frozen=True)
class Biases:
    each: tuple[TermBias, ...]

    @property
    def reach(self) -> float:
        return sum(bias.reach for bias in self.each)

    def start(self) -> Progresses:
        return Progresses(tuple(bias.start() for bias in self.each))

    def advance(self, state: Progresses, piece: bytes, log_prob: float) -> Progresses:
        pairs = zip(self.each, state.each, strict=True)
        return Progresses(tuple(bias.advance(each, piece, log_prob) for bias, each in pairs))
