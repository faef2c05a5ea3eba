"""Readings of phrases into what users see: segments on the stream's clock, and partials."""

import os
import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from ..audio.vad import seconds_at
from ..languages import Language, written_without_spaces
from ..reading import Reading
from ..results import Partial, Segment, Word, join_phrases
from .endpointing import OVERLAP
from .seams import stitch


class Assembler:
    """Takes the readings of one stream, in order."""

    def __init__(self, keeps_words: bool = False) -> None:
        self._keeps_words = keeps_words
        self.language: Language | None = None  # of the last phrase that had text
        self._held: Segment | None = None  # the words that the next phrase hears again
        self._last_partial = ""

    def segment(self, reading: Reading) -> Segment | None:
        """None for a phrase that adds no text."""
        segment = self._timed_segment(reading)
        return segment if self._keeps_words or not segment else replace(segment, words=())

    def _timed_segment(self, reading: Reading) -> Segment | None:
        held, self._held, self._last_partial = self._held, None, ""
        if reading.text:
            self.language = reading.language
        # Held words that the next phrase did not hear keep their own language and confidence.
        segment = held if held and not reading.text else _untimed_segment(reading)
        words = _stream_words(reading, held.words if held else None)
        if not words:
            return segment if segment.text else None

        span = reading.phrase.span
        if span.runs_on:
            overlap_starts = seconds_at(span.stop - OVERLAP)
            settled = sum(word.start < overlap_starts for word in words)
            self._held = replace(segment, text="", words=tuple(words[settled:]))
            words = words[:settled]
        return _with_words(segment, words) if words else None

    def partial(self, readings: Sequence[Reading]) -> Partial | None:
        """For the phrase in progress; None while there is nothing to show or take back."""
        trial = copy(self)
        texts = [segment.text for segment in map(trial.segment, readings) if segment]
        text = join_phrases(texts)
        previous, self._last_partial = self._last_partial, text
        if not text and not previous:
            return None

        firm = os.path.commonprefix([previous, text])  # noqa: RUF071, as characters are meant
        if firm != text and not written_without_spaces(firm[-1:]):
            firm = re.sub(r"\S*$", "", firm)  # whole words only
        start, _ = readings[0].phrase.speech_seconds
        _, end = readings[-1].phrase.speech_seconds
        return Partial(firm, text[len(firm) :], start, end)


def _untimed_segment(reading: Reading) -> Segment:
    start, end = reading.phrase.speech_seconds
    language, probability = reading.language.tag, reading.language_probability
    confidence, match = reading.confidence, reading.match
    return Segment(reading.text, start, end, language, probability, confidence, match=match)


def _stream_words(reading: Reading, overlapping: Sequence[Word] | None) -> list[Word]:
    """On the stream's clock, and joined to the words of a phrase that this one overlaps."""
    offset = seconds_at(reading.phrase.span.start)
    words = [
        Word(word.text, max(0, offset + word.start), max(0, offset + word.end))
        for word in reading.words
    ]
    if words:  # alignment gives the first word all of the pre-roll
        first, (onset, _) = words[0], reading.phrase.speech_seconds
        words[0] = replace(first, start=max(first.start, min(onset, first.end)))
    if overlapping is None:
        return words
    return stitch(overlapping, words, middle=offset + seconds_at(OVERLAP) / 2)


def _spell(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words).strip()


def _with_words(segment: Segment, words: Sequence[Word]) -> Segment:
    start, end = words[0].start, words[-1].end
    return replace(segment, text=_spell(words), start=start, end=end, words=tuple(words))
