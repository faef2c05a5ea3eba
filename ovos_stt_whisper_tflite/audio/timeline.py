"""Lays what a decoder finds on the recording's clock, and reports damage once all is read."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from typing import cast

import numpy as np

from ..arrays import SAMPLE_RATE, Floats, samples_in
from ..errors import DamagedAudioError, TruncatedAudioError
from .pcm import BLOCK_FRAMES, Converter

MAX_GAP_HOURS = 2  # of all a recording's gaps together, since silence takes time to read too
CLOSED_GAP_SECONDS = 1.0  # what is left of a gap past that limit
BLOCK_SECONDS = 0.5  # at least; a decoder's own frames are too short to handle one by one
HELD_SECONDS = 0.5  # of sound, which a decoder may still give after finding the end missing


@dataclass(frozen=True)
class Sound:
    rate: int
    frames: Floats  # (frames, channels)

    @property
    def seconds(self) -> float:
        return len(self.frames) / self.rate


@dataclass(frozen=True)
class Gap:
    """Time that passes with no sound."""

    seconds: float


@dataclass(frozen=True)
class Damage:
    """Sound is missing here."""


Event = Sound | Gap | Damage


@dataclass(frozen=True)
class Decoded:
    seconds: float | None  # as far as the file states it
    events: Iterator[Event]


class Timeline:
    """For one recording."""

    def __init__(self) -> None:
        self._converter = Converter(SAMPLE_RATE, 1)
        self._sound_seconds = self._gap_seconds = 0.0
        self._first_fault: str | None = None
        self._sound_since_damage = math.inf  # seconds

    def blocks(self, events: Iterable[Event]) -> Iterator[Floats]:
        for event in _gathered(events):
            if isinstance(event, Sound):
                yield from self._sound(event)
            elif isinstance(event, Gap):
                yield from self._gap(event.seconds)
            else:
                self._note(f"it is damaged at {self._now()}")
                self._sound_since_damage = 0.0
        if not self._sound_seconds:
            raise TruncatedAudioError("it holds no audio, or is cut short; record or copy it again")
        yield self._converter.finish()
        if self._sound_since_damage < HELD_SECONDS:
            raise TruncatedAudioError(f"it is cut short or damaged at {self._now()}; copy it again")
        if self._first_fault:
            raise DamagedAudioError(f"{self._first_fault}; the rest was read, so check it there")

    def _sound(self, sound: Sound) -> Iterator[Floats]:
        frames = sound.frames
        if not np.isfinite(frames).all():
            self._note(f"it holds NaN or infinite samples after {self._now()}")
            frames = np.where(np.abs(frames) <= 1, frames, np.float32(0))
        if (sound.rate, frames.shape[1]) != (self._converter.rate, self._converter.channels):
            yield from self._restart(sound.rate, frames.shape[1])
        self._sound_seconds += sound.seconds
        self._sound_since_damage += sound.seconds
        yield self._converter.convert(frames)

    def _gap(self, seconds: float) -> Iterator[Floats]:
        yield from self._restart(SAMPLE_RATE, 1)
        if self._gap_seconds + seconds > MAX_GAP_HOURS * 3600:
            self._note(
                f"its gaps pass the limit of {MAX_GAP_HOURS} hours at {self._now()}, "
                "so later times are early"
            )
            seconds = min(seconds, CLOSED_GAP_SECONDS)
        self._gap_seconds += seconds
        for left in range(samples_in(seconds), 0, -BLOCK_FRAMES):
            yield np.zeros(min(left, BLOCK_FRAMES), np.float32)

    def _restart(self, rate: int, channels: int) -> Iterator[Floats]:
        if len(held_back := self._converter.finish()):
            yield held_back
        self._converter = Converter(rate, channels)

    def _note(self, fault: str) -> None:
        self._first_fault = self._first_fault or fault

    def _now(self) -> timedelta:
        return timedelta(seconds=int(self._sound_seconds + self._gap_seconds))


def _gathered(events: Iterable[Event]) -> Iterator[Event]:
    """Joins short sounds that follow one another, and leaves out empty ones."""
    for form, run in groupby(events, _form):
        if form is None:
            yield from run
            continue
        rate, parts, length = form[0], [], 0
        for sound in cast(Iterator[Sound], run):
            parts.append(sound.frames)
            length += len(sound.frames)
            if length >= BLOCK_SECONDS * rate:
                yield Sound(rate, np.concatenate(parts))
                parts, length = [], 0
        if length:
            yield Sound(rate, np.concatenate(parts))


def _form(event: Event) -> tuple[int, int] | None:
    return (event.rate, event.frames.shape[1]) if isinstance(event, Sound) else None
