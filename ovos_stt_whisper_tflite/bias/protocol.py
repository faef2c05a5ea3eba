"""All that a search knows of biasing."""

from collections.abc import Hashable
from typing import Protocol, TypeVar


class BiasState(Hashable, Protocol):
    """Where one hypothesis stands. States are immutable, so rivals can share them."""

    @property
    def bonus(self) -> float:
        """Nats to add to the hypothesis's score, for all of its tokens so far."""

    @property
    def provisional(self) -> float:
        """The part of `bonus` that is taken back unless what has been begun is completed."""

    @property
    def outlook(self) -> Hashable:
        """Equal for states that favour the same continuations, whose hypotheses may merge."""


State = TypeVar("State", bound=BiasState)


class Bias(Protocol[State]):
    """It keeps nothing of a search, so one can serve many at once, and be replaced between them."""

    @property
    def reach(self) -> float:
        """Nats; no state's provisional bonus is more."""

    def start(self) -> State: ...

    def advance(self, state: State, piece: bytes, log_prob: float) -> State:
        """`state` after a token that spells `piece`. An empty piece ends the text."""
