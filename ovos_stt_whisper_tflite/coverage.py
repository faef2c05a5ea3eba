"""Checks a reading against the voiced audio, and says where to cut so that the rest gets read.

Whisper without timestamps often writes one sentence and stops, or skips the first. Everything
here counts in the voice detector's frames.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from .audio.vad import frames_in
from .letters import letters_of
from .streaming.endpointing import OPEN_AT

# A token covers the audio around the moment that the model heard it, and more if it is long.
REACH_BEFORE = 0.12  # seconds
REACH_AFTER = 0.2
REACH_PER_LETTER = 0.05
REACH_PER_DIGIT = 0.35  # a word each
FURTHEST_SECOND_TOKEN = 1.0

SHORTEST_PAUSE = frames_in(0.12)
SENTENCE_PAUSE = frames_in(0.25)
SHORTEST_SENTENCE = frames_in(0.7)  # of voice; less does not tell a language
# How much voice must go without a token before it is read again.
SHORTEST_LONE_MISS = frames_in(0.25)  # set off by pauses, as one word may be
SHORTEST_MISS = frames_in(0.6)  # with a pause to cut at
SHORTEST_UNBROKEN_MISS = frames_in(1.2)  # with none, so that the cut may fall in a word


class Run(NamedTuple):
    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def middle(self) -> int:
        return (self.start + self.stop) // 2


class Miss(NamedTuple):
    cut: int  # the frame at which to part the phrase
    is_before_cut: bool
    share: float  # of the phrase's voice


def pauses(voice: Sequence[float]) -> list[Run]:
    """Those with speech on both sides."""
    quiet = _runs([rating < OPEN_AT for rating in voice])
    inner = (run for run in quiet if run.start > 0 and run.stop < len(voice))
    return [run for run in inner if run.length >= SHORTEST_PAUSE]


def sentence_cuts(voice: Sequence[float]) -> list[int]:
    """The middle of each pause that could part two sentences, or two languages."""
    cuts = [0]
    for pause in pauses(voice):
        sides = voice[cuts[-1] : pause.start], voice[pause.stop :]
        if pause.length >= SENTENCE_PAUSE and min(map(voiced_frames, sides)) >= SHORTEST_SENTENCE:
            cuts.append(pause.middle)
    return cuts[1:]


def voiced_frames(voice: Sequence[float]) -> int:
    return sum(rating >= OPEN_AT for rating in voice)


def find_miss(
    voice: Sequence[float], pieces: Sequence[bytes], heard_at: Sequence[float]
) -> Miss | None:
    """The longest stretch of speech that no token covers, if it is long enough to be words."""
    covered = _covered(len(voice), pieces, heard_at)
    if not any(covered):
        return None
    gaps = [(voiced_frames(voice[slice(*gap)]), gap) for gap in _runs([not c for c in covered])]
    for missed, gap in sorted(gaps, reverse=True):
        if missed >= SHORTEST_LONE_MISS and (cut := _cut(voice, gap, missed)):
            is_before_cut = 2 * voiced_frames(voice[gap.start : cut]) > missed
            return Miss(cut, is_before_cut, missed / voiced_frames(voice))
    return None


def _cut(voice: Sequence[float], gap: Run, missed: int) -> int | None:
    all_pauses = pauses(voice)
    # A stray token at the first word of a skipped sentence must not hide the pause before it.
    reach = SHORTEST_MISS if missed >= SHORTEST_MISS else 0
    near = [p for p in all_pauses if p.stop >= gap.start - reach and p.start <= gap.stop + reach]
    if near and (missed >= SHORTEST_MISS or _holds_a_lone_word(voice, gap, all_pauses)):
        return max(near, key=lambda pause: pause.length).middle
    if missed < SHORTEST_UNBROKEN_MISS:
        return None
    return gap.start or gap.stop


def _holds_a_lone_word(voice: Sequence[float], gap: Run, all_pauses: list[Run]) -> bool:
    edges = [0, *(pause.middle for pause in all_pauses), len(voice)]
    for start, stop in pairwise(edges):
        voiced = voiced_frames(voice[start:stop])
        missed = voiced_frames(voice[max(start, gap.start) : min(stop, gap.stop)])
        if missed == voiced >= SHORTEST_LONE_MISS:
            return True
    return False


def _covered(frames: int, pieces: Sequence[bytes], heard_at: Sequence[float]) -> list[bool]:
    covered = [False] * frames
    skipped = 1 if _first_token_strayed(pieces, heard_at) else 0
    for piece, moment in zip(pieces[skipped:], heard_at[skipped:], strict=True):
        if letters := letters_of(piece):
            per_letter = REACH_PER_DIGIT if letters.isdigit() else REACH_PER_LETTER
            start = max(0, frames_in(moment - REACH_BEFORE))
            stop = min(frames, frames_in(moment + REACH_AFTER + per_letter * len(letters)))
            covered[start:stop] = [True] * (stop - start)
    return covered


def _first_token_strayed(pieces: Sequence[bytes], heard_at: Sequence[float]) -> bool:
    """It looks at the first speech even where the text skips that, and then far from the second."""
    if len(pieces) < 2 or not letters_of(pieces[1]):  # punctuation explains a pause
        return False
    return heard_at[1] - heard_at[0] > FURTHEST_SECOND_TOKEN


def _runs(flags: Sequence[bool]) -> Iterator[Run]:
    start = 0
    for flag, group in groupby(flags):
        stop = start + len(list(group))
        if flag:
            yield Run(start, stop)
        start = stop
