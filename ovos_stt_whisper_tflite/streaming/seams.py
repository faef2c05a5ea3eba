"""Joins two readings of overlapping audio, so that no word is lost or doubled."""

from collections.abc import Sequence
from dataclasses import replace

from ..results import Word, phrase_gap

SAME_MOMENT = 0.3  # seconds


def stitch(earlier: Sequence[Word], later: Sequence[Word], middle: float) -> list[Word]:
    """Switches readings at a word that both heard, as near `middle` as there is one.

    Each reading is least reliable at its own edge of the overlap.
    """
    if later and earlier:
        gap = phrase_gap(earlier[-1].text, later[0].text)
        later = [replace(later[0], text=gap + later[0].text), *later[1:]]
    shared = [
        (abs(first.end - middle), i, j)
        for i, first in enumerate(earlier)
        for j, second in enumerate(later)
        if abs(first.end - second.end) <= SAME_MOMENT and _letters(first) == _letters(second)
    ]
    if shared:
        _, i, j = min(shared)
        head, tail = earlier[: i + 1], later[j + 1 :]
    else:
        tail = [word for word in later if not earlier or word.start + word.end >= 2 * middle]
        head = [word for word in earlier if not tail or word.start + word.end < 2 * middle]
    # The readings' clocks can differ by a little, and times must not run backwards.
    seam = head[-1].end if head else 0.0
    return [*head, *(replace(w, start=max(w.start, seam), end=max(w.end, seam)) for w in tail)]


def _letters(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text.casefold()))
