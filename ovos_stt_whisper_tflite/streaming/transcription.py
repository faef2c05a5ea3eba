"""The streaming core: samples in, segments out. It has no thread and no clock."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..arrays import Floats, samples_in
from ..audio.vad import frames_in
from ..errors import AudioError
from ..languages import written_without_spaces
from ..results import Partial, Segment, Word
from ..whisper.engine import Reading, Request
from ..whisper.search import AbandonedError
from .endpointing import OVERLAP, PausePolicy, Span
from .phrases import Phrase, PhraseCutter, seconds_at
from .seams import stitch

Reader = Callable[[Floats, Sequence[float], Request, Callable[[], bool]], Reading]

BLOCK_SAMPLES = samples_in(4)  # bounds the working memory, whatever size the caller feeds
PARTIAL_EVERY = frames_in(0.2)


class Transcription:
    def __init__(self, read: Reader, request: Request, policy: PausePolicy) -> None:
        self._reader = read
        self._request = request
        self._cutter = PhraseCutter(policy)
        self._ended: deque[Phrase] = deque()
        self._early: tuple[Span, Reading] | None = None
        self._held: Segment | None = None  # the words that the next phrase hears again
        self._last_look = 0
        self._last_partial = ""

    def feed(self, samples: Floats) -> None:
        self._ended.extend(self._cutter.feed(samples))

    def finish(self) -> None:
        self._ended.extend(self._cutter.finish())

    @property
    def has_ended_phrases(self) -> bool:
        return bool(self._ended)

    def run(self, blocks: Iterable[Floats]) -> Iterator[Segment]:
        """A whole recording, segment by segment."""
        damage = None
        try:
            for block in blocks:
                for start in range(0, len(block), BLOCK_SAMPLES):
                    self.feed(block[start : start + BLOCK_SAMPLES])
                    yield from self.segments()
        except AudioError as error:
            damage = error  # what came before it is still worth having
        self.finish()
        yield from self.segments()
        if damage:
            raise damage

    def segments(self, abandoned: Callable[[], bool] = lambda: False) -> Iterator[Segment]:
        """Reads the phrases that have ended, unless `look_ahead` already has."""
        while self._ended:
            phrase = self._ended.popleft()
            if self._early and self._early[0] == phrase.span:
                reading = self._early[1]
            else:
                reading = self._read(phrase, abandoned)
            self._early, self._last_partial = None, ""
            if reading.cut_short and len(phrase.voice) > 2 * OVERLAP:
                self._ended.extendleft(reversed(phrase.halves()))
            elif segment := self._segment(phrase, reading):
                yield segment if self._request.words else replace(segment, words=())

    def wants_look(self, partials: bool) -> bool:
        """Whether to read the phrase in progress: at a pause, and for `partials` in speech too."""
        span = self._cutter.endpointer.open_span
        if not span or (self._early and self._early[0] == span):
            return False
        due = span.stop - self._last_look >= PARTIAL_EVERY
        return self._cutter.endpointer.paused or (partials and due)

    def look_ahead(self, catch_up: Callable[[], bool]) -> Partial | None:
        """Reads the phrase in progress, so that its text is ready if no more speech follows.

        `catch_up` runs between tokens. It feeds what has arrived, and returns True to give up.
        """
        endpointer = self._cutter.endpointer
        span, paused = endpointer.open_span, endpointer.paused
        if not span:
            return None
        self._last_look = span.stop

        def stale() -> bool:
            if catch_up():
                return True
            if self._ended:
                return self._ended[0].span != span
            # A partial may lag behind the speech, but must not hold up the final.
            return endpointer.open_span != span and (paused or endpointer.paused)

        phrase = self._cutter.phrase(span)
        with suppress(AbandonedError):
            self._early = span, self._read(phrase, stale)
            return self._partial(phrase, self._early[1])
        return None

    def _read(self, phrase: Phrase, abandoned: Callable[[], bool]) -> Reading:
        at_seam = phrase.span.runs_on or self._held is not None
        request = replace(self._request, words=self._request.words or at_seam)
        return self._reader(phrase.audio, phrase.voice, request, abandoned)

    def _words(self, phrase: Phrase, reading: Reading) -> list[Word]:
        """On the stream's clock, and joined to those held from the phrase before."""
        offset, (onset, _) = seconds_at(phrase.span.start), phrase.speech_seconds
        words = [
            Word(w.text, max(0, offset + w.start), max(0, offset + w.end)) for w in reading.words
        ]
        if words:  # alignment gives the first word all of the pre-roll
            words[0] = replace(words[0], start=max(words[0].start, min(onset, words[0].end)))
        if self._held:
            return stitch(self._held.words, words, offset + seconds_at(OVERLAP) / 2)
        return words

    def _segment(self, phrase: Phrase, reading: Reading) -> Segment | None:
        if reading.text:
            self._request = replace(self._request, previous_language=reading.language)
        segment = Segment(
            reading.text,
            *phrase.speech_seconds,
            reading.language.tag,
            reading.language_probability,
            reading.evidence.confidence,
        )
        words = self._words(phrase, reading)
        if self._held and not reading.text:
            segment = self._held
        self._held = None
        if not words:
            return segment if segment.text else None
        if phrase.span.runs_on:
            count = sum(word.start < seconds_at(phrase.span.stop - OVERLAP) for word in words)
            self._held = replace(segment, text="", words=tuple(words[count:]))
            words = words[:count]
        return _with_words(segment, words) if words else None

    def _partial(self, phrase: Phrase, reading: Reading) -> Partial | None:
        text = _spell(self._words(phrase, reading)) if self._held else reading.text
        previous, self._last_partial = self._last_partial, text
        if not text and not previous:
            return None
        pairs = enumerate(zip(previous, text, strict=False))
        firm = text[: next((n for n, (old, new) in pairs if old != new), len(previous))]
        if firm != text and not written_without_spaces(firm[-1:]):
            firm = re.sub(r"\S*$", "", firm)  # whole words only
        return Partial(firm, text[len(firm) :], *phrase.speech_seconds)


def _spell(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words).strip()


def _with_words(segment: Segment, words: Sequence[Word]) -> Segment:
    start, end = words[0].start, words[-1].end
    return replace(segment, text=_spell(words), start=start, end=end, words=tuple(words))
