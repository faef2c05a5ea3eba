"""The user's words, in the two forms that a reader needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .protocol import Bias
from .respelling import Respeller
from .terms import TermBias


@dataclass(frozen=True)
class Vocabulary:
    bias: Bias[Any] | None
    respeller: Respeller

    @classmethod
    def of(cls, terms: Iterable[str]) -> Vocabulary:
        respeller = Respeller(terms)
        distinct = respeller.terms.values()
        return cls(TermBias(distinct) if distinct else None, respeller)
