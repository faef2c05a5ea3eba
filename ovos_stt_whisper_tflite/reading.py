"""The reader's final text for a phrase, and how a reading in parts compares with a whole one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from .audio.vad import seconds_at
from .bias.grammar import Parse
from .languages import Language
from .results import Match, Word
from .streaming.segmenter import Phrase

SURE_OF_LANGUAGE = 0.7
ADDED_SHARE = 0.5  # of the shortest part's letters; fewer are only other spellings


@dataclass(frozen=True)
class Reading:
    phrase: Phrase
    text: str  # empty if the audio is not speech
    words: tuple[Word, ...]  # if they were timed; on the phrase's own clock
    language: Language
    language_probability: float
    speech_probability: float
    confidence: float
    parse: Parse | None = None  # None if there were no sentences to compare it with
    is_near_opening: bool = False
    other_last_words: Sequence[str] = ()

    @property
    def match(self) -> Match:
        return self.parse.match if self.parse else Match.NONE

    @property
    def letter_count(self) -> int:
        return sum(map(str.isalnum, self.text))

    def narrowed_to(self, part: Phrase) -> Self:
        """The same text, as that of one part of its phrase."""
        offset = seconds_at(part.span.start - self.phrase.span.start)
        length = seconds_at(len(part.voice))

        def moved(time: float) -> float:
            return min(max(time - offset, 0.0), length)

        words = tuple(Word(word.text, moved(word.start), moved(word.end)) for word in self.words)
        return replace(self, phrase=part, words=words)

    def with_missing(self, share: float) -> Self:
        return replace(self, confidence=self.confidence * (1 - share))


def with_text(readings: Sequence[Reading]) -> list[Reading]:
    return [reading for reading in readings if reading.text]


def are_in_several_languages(parts: Sequence[Reading]) -> bool:
    sure = (part for part in with_text(parts) if part.language_probability >= SURE_OF_LANGUAGE)
    return len({part.language for part in sure}) > 1


def adds_text(parts: Sequence[Reading], whole: Reading) -> bool:
    """Otherwise the whole reading stands, since it had more context."""
    lengths = [part.letter_count for part in with_text(parts)]
    return sum(lengths) - whole.letter_count > ADDED_SHARE * min(lengths, default=0)
