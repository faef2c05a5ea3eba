"""A live stream: samples in, segments out. It has no thread and no clock."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import pairwise

from ..arrays import Floats
from ..audio.vad import frames_in, seconds_at
from ..reader import LONGEST_COMMAND
from ..reading import Reading, with_text
from ..relay import Relay
from ..results import Partial, Segment
from .assembly import Assembler
from .endpointing import OPEN_AT, UTTERANCE, PausePolicy, Span, is_fresh_sound
from .segmenter import Phrase, Segmenter

PARTIAL_EVERY = frames_in(0.2)
OPENING_BURST = frames_in(0.5)  # a listener sends its rewound chunks faster than any model reads


@dataclass
class Look:
    """A reading that has been started."""

    span: Span
    future: Future[list[Reading]]
    final: Future[list[Reading]] | None = None  # with the second model's part, once begun
    in_mid_speech: bool = False
    is_glance: bool = False  # it did not wait for the hangover
    shown: bool = False  # as a partial

    def stop_revising(self) -> None:
        if self.final and self.final is not self.future:
            self.final.cancel()
            self.final = None


class Transcription:
    """One stream, used from one thread at a time. One phrase of it is being read at most."""

    def __init__(self, relay: Relay, policy: PausePolicy = UTTERANCE, words: bool = False) -> None:
        self._relay = relay
        self._keeps_words = words
        self._segmenter = Segmenter(policy)
        self._assembler = Assembler(words)
        self._ended: deque[Phrase] = deque()
        self._waiting_frames = 0
        self._look: Look | None = None
        self._last_look_stop = 0
        self._is_slow = False  # speech has resumed before a glance was done
        self._is_watched = False  # the caller wants the first model's readings too
        self._latest: deque[Reading] = deque(maxlen=2)  # of ended phrases, that have text

    @property
    def waiting_seconds(self) -> float:
        """Of phrases that have ended, and have not been read."""
        return seconds_at(self._waiting_frames)

    @property
    def in_progress(self) -> Future[list[Reading]] | None:
        """A look ahead that has yet to be shown."""
        return self._look.future if self._look and not self._look.shown else None

    @property
    def settled_seconds(self) -> float:
        """No speech that is yet to be read starts before this."""
        if self._ended:
            return seconds_at(self._ended[0].span.start)
        span = self._segmenter.open_span
        return seconds_at(span.start if span else self._segmenter.frames_fed)

    def opening(self, frames: int) -> Phrase | None:
        """The phrase in progress, if it is next to be read: at a pause, or its first `frames`."""
        span = self._segmenter.open_span
        if not span or self._ended:
            return None
        if span.stop - span.start >= frames:
            return self._segmenter.phrase(replace(span, stop=span.start + frames))
        return self._segmenter.phrase(span) if self._segmenter.paused else None

    @property
    def latest_ratings(self) -> list[float]:
        return self._segmenter.latest_ratings

    def feed(self, samples: Floats) -> None:
        self._queue(self._segmenter.feed(samples))

    def finish(self) -> None:
        """Ends the phrase in progress."""
        self._queue(self._segmenter.finish())

    def drop(self) -> None:
        """Forgets the phrase in progress, which must be the first."""
        self._segmenter.drop()
        self.cancel()

    def cancel(self) -> None:
        if self._look:
            self._look.stop_revising()
            self._look.future.cancel()
        self._look = None

    def segments(self, *, wait: bool = True) -> Iterator[Segment]:
        """Those of the phrases that have ended; without `wait`, only as far as they are read."""
        return (segment for segment, _ in self.segments_and_readings(wait=wait))

    def segments_and_readings(self, *, wait: bool = True) -> Iterator[tuple[Segment, Reading]]:
        while self._ended:
            phrase = self._ended[0]
            look = self._look
            if not look or not self._covers(look, phrase.span):
                look = self._start(phrase, in_full=True)
            final = self._revise(look, phrase)
            if not wait and not final.done():
                return
            try:
                readings = final.result()
            finally:
                self.cancel()  # stops the decode if Ctrl-C ended the wait
            self._ended.popleft()
            self._waiting_frames -= len(phrase.voice)
            self._latest += with_text(readings)
            for reading in readings:
                if segment := self._assembler.segment(reading):
                    yield segment, reading

    def look_ahead(self, *, partials: bool = False) -> None:
        """Starts on the phrase in progress, so that its text is ready if no more speech follows.

        That is at a pause, and for `partials` during speech too. It never waits.
        """
        span, paused = self._segmenter.open_span, self._segmenter.paused
        if not span or self._ended:
            return
        if span.stop <= LONGEST_COMMAND:
            self._relay.expect_command()
        self._is_watched |= partials
        look = self._look
        if look and self._covers(look, span):
            if look.is_glance and paused:
                look = self._replace_glance(look, span)
            if paused and not look.final:
                self._revise(look, self._segmenter.phrase(span))
            return
        if look and not look.future.done():
            if look.in_mid_speech and not paused:
                return  # a partial may lag behind the speech, but must not hold up the final
            if look.is_glance and look.span.stop > OPENING_BURST:
                self._is_slow = True
            self.cancel()
        elif look:
            look.stop_revising()
        if paused:
            self._last_look_stop = span.stop
            phrase = self._segmenter.phrase(span)
            look = self._start(phrase, in_full=not self._is_watched)
            self._revise(look, phrase)
        elif partials and span.stop - self._last_look_stop >= PARTIAL_EVERY:
            self._last_look_stop = span.stop
            self._start(self._segmenter.phrase(span)).in_mid_speech = True

    def glance(self) -> list[Reading] | None:
        """Starts on the phrase as soon as the voice fades, for a caller that may end the stream.

        Returns the last readings that have text, or None while some speech is unread.
        """
        self._is_watched = True
        span, look = self._segmenter.open_span, self._look
        if self._ended:
            return None
        if not span:
            return list(self._latest)
        if not look or not self._covers(look, span):
            if self._is_time_to_glance():
                self._start(self._segmenter.phrase(span)).is_glance = True
            return None
        if not look.future.done() or look.future.exception():  # `segments` will raise it
            return None
        return [*self._latest, *with_text(look.future.result())]

    def partial(self) -> Partial | None:
        """What the last look ahead found, once."""
        look = self._look
        if not look or look.shown or not look.future.done():
            return None
        look.shown = True
        return self._assembler.partial(look.future.result())

    def _is_time_to_glance(self) -> bool:
        """Ratings dip between words too, and a slow model's encoder would hold up the next look."""
        is_quiet = all(rating < OPEN_AT for rating in self.latest_ratings[-1:])
        return self._segmenter.fading and (is_quiet or not self._is_slow)

    def _replace_glance(self, glance: Look, span: Span) -> Look:
        """The hangover may hold a faint last sound, so the phrase is read again with it.

        A model that is still busy with the glance is spared that, unless such a sound is likely.
        """
        phrase = self._segmenter.phrase(span)
        unread = pairwise(phrase.voice[glance.span.stop - span.start - 1 :])
        has_sound = any(is_fresh_sound(rating, previous, OPEN_AT) for previous, rating in unread)
        if has_sound or glance.future.done():
            return self._start(phrase)
        glance.span, glance.is_glance = span, False
        return glance

    def _covers(self, look: Look, span: Span) -> bool:
        if not look.is_glance:
            return look.span == span
        is_same_phrase = replace(look.span, stop=span.stop) == span
        return is_same_phrase and self._segmenter.is_silent_from(look.span.stop)

    def _queue(self, phrases: list[Phrase]) -> None:
        self._ended += phrases
        self._waiting_frames += sum(len(phrase.voice) for phrase in phrases)

    def _start(self, phrase: Phrase, in_full: bool = False) -> Look:
        """Unless `in_full`, only the first model reads it for now."""
        self.cancel()
        reader = self._relay if in_full else self._relay.first
        reading = reader.read([phrase], self._assembler.language, self._keeps_words)
        self._look = Look(phrase.span, reading, final=reading if in_full else None)
        return self._look

    def _revise(self, look: Look, phrase: Phrase) -> Future[list[Reading]]:
        look.final = look.final or self._relay.revise(phrase, look.future, self._keeps_words)
        return look.final
