"""What recognition returns. Times are seconds from the start of the audio."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from .languages import written_without_spaces


class Match(StrEnum):
    """How a text stands to the known sentences."""

    NONE = "none"
    OPENING = "opening"  # only the start of one
    EXTENDABLE = "extendable"  # one of them, which a longer one could follow
    WHOLE = "whole"  # one of them, which nothing extends

    @property
    def is_sentence(self) -> bool:
        return self in (Match.EXTENDABLE, Match.WHOLE)


@dataclass(frozen=True)
class Word:
    text: str  # with its punctuation, and the space before it if there is one
    start: float
    end: float


@dataclass(frozen=True)
class Segment:
    """One phrase."""

    text: str
    start: float
    end: float
    language: str  # the caller's own tag
    language_probability: float
    confidence: float  # the chance that the text is right enough to act on
    words: tuple[Word, ...] = ()
    match: Match = Match.NONE


@dataclass(frozen=True)
class Partial:
    """The phrase being spoken: `firm` has been heard twice alike, `tentative` once."""

    firm: str
    tentative: str
    start: float
    end: float

    @property
    def text(self) -> str:
        return self.firm + self.tentative


@dataclass(frozen=True)
class Transcript:
    segments: tuple[Segment, ...]

    @property
    def text(self) -> str:
        return join_phrases(segment.text for segment in self.segments)

    @property
    def confidence(self) -> float:
        """The segments' mean, weighted by length; 0 where nothing was said."""
        length = sum(len(segment.text) for segment in self.segments)
        return sum(s.confidence * len(s.text) for s in self.segments) / length if length else 0.0

    @property
    def language(self) -> str | None:
        """That of the longest segment."""
        return self._longest.language if self.segments else None

    @property
    def language_probability(self) -> float:
        return self._longest.language_probability if self.segments else 0.0

    @property
    def match(self) -> Match:
        """That of its only segment: a known sentence is one phrase."""
        return self.segments[0].match if len(self.segments) == 1 else Match.NONE

    @property
    def _longest(self) -> Segment:
        return max(self.segments, key=lambda segment: segment.end - segment.start)


def phrase_gap(before: str, after: str) -> str:
    """What goes between two phrases: a space, except in Chinese and Japanese."""
    return " " if before and not written_without_spaces(before[-1] + after[:1]) else ""


def join_phrases(phrases: Iterable[str]) -> str:
    parts = [""]
    for phrase in phrases:
        parts.append(phrase_gap(parts[-1], phrase) + phrase)
    return "".join(parts)
