"""Keywords that come with no sentence, as a weak bias beside the user's own terms."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..errors import LimitError
from .lessons import Lesson
from .opposites import has_opposite, undone
from .spelling import spelling_of
from .term_files import MAX_TERM_LENGTH, MAX_TERMS, expand
from .terms import Prefix, Progress, TermBias, ceiling_for

# In nats. A command's first word is the one most often misheard, and nearly always a keyword.
FIRST_WORD_REACH = 3.5
LATER_REACH = 2.0
OPENING_WORDS = 5  # further in, a keyword is as likely to spoil other speech as to mend a command
SHORTEST = 3  # letters
MOST_FORMS = 1000  # of one line


class KeywordBias(TermBias):
    reach = FIRST_WORD_REACH
    _opening_words = OPENING_WORDS

    def _ceiling(self, prefix: Prefix) -> float:
        if prefix.words_before:
            return min(super()._ceiling(prefix), LATER_REACH)
        return min(ceiling_for(prefix), FIRST_WORD_REACH)


def keyword_bias(lessons: Iterable[Lesson]) -> KeywordBias | None:
    keywords = set(islice(_keywords(lessons), MAX_TERMS))
    return KeywordBias(keywords) if keywords else None


def _keywords(lessons: Iterable[Lesson]) -> Iterator[str]:
    for lesson in lessons:
        for line in lesson.keywords:
            with suppress(LimitError):
                for keyword in expand(line, MOST_FORMS):
                    yield from _safe_forms(keyword, lesson.code)


def _safe_forms(keyword: str, code: str | None) -> list[str]:
    """No close call checks a keyword, so it must gain nothing on a number or on its opposite."""
    if not SHORTEST <= len(keyword.encode()) <= MAX_TERM_LENGTH:
        return []
    if code is None or " " in keyword:
        return [keyword]
    spelling = spelling_of(code)
    is_particle = len(keyword) == SHORTEST and has_opposite(spelling.key(keyword), code)
    if is_particle or spelling.sounds_like_a_number(keyword):  # "off"; "for"
        return []
    return [keyword, *undone(keyword.lower(), code)]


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
