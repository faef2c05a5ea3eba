"""Cuts a stream of samples into phrases of speech, the same however the stream is chunked."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ..arrays import Floats, samples_in
from ..audio.level import levelled
from ..audio.vad import FRAME_SAMPLES, Framer, VoiceDetector, seconds_at
from .endpointing import (
    LEAD_IN,
    OPEN_AT,
    OVERLAP,
    STAY_AT,
    UTTERANCE,
    Endpointer,
    PausePolicy,
    Span,
)

BLOCK_SAMPLES = samples_in(4)  # bounds the working memory, whatever size the caller feeds
SILENT_FRAME = np.zeros(FRAME_SAMPLES, np.float32), 0.0


@dataclass(frozen=True)
class Phrase:
    span: Span
    audio: Floats
    voice: list[float]  # each frame's rating

    @property
    def speech_seconds(self) -> tuple[float, float]:
        """When the speech starts and ends, without the pre-roll and hangover."""
        frames = list(enumerate(self.voice, self.span.start))
        first = next((n for n, rating in frames if rating >= OPEN_AT), self.span.start)
        last = next((n for n, rating in reversed(frames) if rating >= STAY_AT), first)
        return seconds_at(first), seconds_at(last + 1)

    @property
    def can_be_halved(self) -> bool:
        return len(self.voice) > 2 * OVERLAP

    def halves(self) -> tuple[Phrase, Phrase]:
        """Two phrases that overlap, as those of unbroken speech do."""
        stop = (len(self.voice) + OVERLAP) // 2
        first, second = self.part(0, stop), self.part(stop - OVERLAP, len(self.voice))
        return (
            replace(first, span=replace(first.span, runs_on=True)),
            replace(second, span=replace(second.span, follows_on=True)),
        )

    def can_be_cut_at(self, frame: int) -> bool:
        """Not where another phrase overlaps it, since the two are joined there word by word."""
        in_first_seam = self.span.follows_on and 0 < frame < OVERLAP
        in_last_seam = self.span.runs_on and 0 < len(self.voice) - frame < OVERLAP
        return not in_first_seam and not in_last_seam

    def cut_at(self, frame: int) -> tuple[Phrase, Phrase]:
        return self.part(0, frame), self.part(frame, len(self.voice))

    def part(self, start: int, stop: int) -> Phrase:
        span = Span(
            self.span.start + start,
            self.span.start + stop,
            runs_on=self.span.runs_on and stop == len(self.voice),
            follows_on=self.span.follows_on and start == 0,
        )
        samples = slice(start * FRAME_SAMPLES, stop * FRAME_SAMPLES)
        return Phrase(span, self.audio[samples], self.voice[start:stop])

    def levelled(self) -> Floats:
        return levelled(self.audio, self.voice)


class Segmenter:
    def __init__(self, policy: PausePolicy) -> None:
        self._endpointer = Endpointer(policy)
        self._detector = VoiceDetector()
        self._framer = Framer()
        self._frames: deque[tuple[Floats, float]] = deque([SILENT_FRAME] * LEAD_IN)
        self._first_frame = -LEAD_IN
        self.latest_ratings: list[float] = []  # of the frames that the last samples completed

    @property
    def open_span(self) -> Span | None:
        """The phrase in progress, as it would be if no more speech came."""
        return self._endpointer.open_span

    @property
    def frames_fed(self) -> int:
        return self._first_frame + len(self._frames)

    @property
    def paused(self) -> bool:
        return self._endpointer.paused

    @property
    def fading(self) -> bool:
        return self._endpointer.fading

    def is_silent_from(self, frame: int) -> bool:
        return frame >= self._endpointer.sound_stop

    def feed(self, samples: Floats) -> list[Phrase]:
        """Returns the phrases that these samples end."""
        frames = self._framer.frames(samples)
        self.latest_ratings = ratings = self._detector.rate(frames)
        self._frames.extend(zip(frames, ratings, strict=True))
        phrases = [self.phrase(span) for span in map(self._endpointer.push, ratings) if span]
        while self._first_frame < self._endpointer.earliest_needed:
            self._frames.popleft()
            self._first_frame += 1
        return phrases

    def drop(self) -> None:
        self._endpointer.drop()

    def finish(self) -> list[Phrase]:
        phrases = self.feed(np.zeros(-len(self._framer.rest) % FRAME_SAMPLES, np.float32))
        span = self._endpointer.close()
        return [*phrases, self.phrase(span)] if span else phrases

    def phrase(self, span: Span) -> Phrase:
        kept = islice(self._frames, span.start - self._first_frame, span.stop - self._first_frame)
        frames, ratings = zip(*kept, strict=True)
        return Phrase(span, np.concatenate(frames), list(ratings))


def phrases_in(blocks: Iterable[Floats]) -> Iterator[Phrase]:
    """Those of a recording, each as soon as it has ended."""
    segmenter = Segmenter(UTTERANCE)
    for block in blocks:
        for start in range(0, len(block), BLOCK_SAMPLES):
            yield from segmenter.feed(block[start : start + BLOCK_SAMPLES])
    yield from segmenter.finish()


def first_speech(blocks: Iterable[Floats], samples: int) -> Floats:
    """The first `samples` of a recording's phrases, end to end."""
    speech: Floats = np.zeros(0, np.float32)
    for phrase in phrases_in(blocks):
        speech = np.concatenate([speech, phrase.levelled()])
        if len(speech) >= samples:
            break
    return speech[:samples]


def trailing_silence(blocks: Iterable[Floats]) -> float:
    """Seconds since the last speech in a short recording; infinite if it has none."""
    samples = np.concatenate([np.zeros(0, np.float32), *blocks])
    frames = samples[len(samples) % FRAME_SAMPLES :].reshape(-1, FRAME_SAMPLES)
    ratings = VoiceDetector().rate(frames)
    since_speech = (n for n, rating in enumerate(reversed(ratings)) if rating >= OPEN_AT)
    return next(map(seconds_at, since_speech), math.inf)
