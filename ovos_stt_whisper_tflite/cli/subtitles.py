"""Groups timed words into cues short enough to read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ..results import Segment, Word
from .terminal import columns

LINE_COLUMNS = 42
LONGEST_SECONDS = 6.0
SHORTEST_SECONDS = 1.0  # where the next cue leaves room
PAUSE_SECONDS = 1.0
SENTENCE_ENDS = tuple(".?!。？！")


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    lines: tuple[str, ...]


def cues(segments: Iterable[Segment]) -> Iterator[Cue]:
    reached = 0.0
    for segment in segments:
        groups = _groups(segment.words)
        # The next segment is not known yet, but cannot start within this one's hangover.
        limits = [*(group[0].start for group in groups[1:]), segment.end + 0.1]
        for group, limit in zip(groups, limits, strict=True):
            start = max(group[0].start, reached)
            end = min(max(group[-1].end, start + SHORTEST_SECONDS), start + LONGEST_SECONDS, limit)
            reached = max(end, start + 0.02)
            yield Cue(start, reached, _lines(group))


def _groups(words: Sequence[Word]) -> list[list[Word]]:
    groups: list[list[Word]] = []
    for word in words:
        if groups and _belongs(groups[-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups


def _belongs(group: list[Word], word: Word) -> bool:
    first, last = group[0], group[-1]
    sentence_over = last.text.endswith(SENTENCE_ENDS) and last.end - first.start >= SHORTEST_SECONDS
    return (
        not sentence_over
        and word.start - last.end < PAUSE_SECONDS
        and word.end - first.start <= LONGEST_SECONDS
        and max(map(columns, _lines([*group, word]))) <= LINE_COLUMNS
    )


def _lines(words: Sequence[Word]) -> tuple[str, ...]:
    """One line if it fits, else the two that are nearest in length."""
    widths = list(accumulate(columns(word.text) for word in words))
    count = len(words)
    if widths[-1] > LINE_COLUMNS:
        count = min(range(len(words)), key=lambda n: abs(2 * widths[n] - widths[-1])) + 1
    parts = ("".join(word.text for word in part).strip() for part in (words[:count], words[count:]))
    return tuple(filter(None, parts))
