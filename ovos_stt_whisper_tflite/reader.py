"""How a phrase is read: by which model, in which language, and when it is read again."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

from .arrays import Floats
from .audio.vad import frames_in
from .bias.vocabulary import Vocabulary
from .decode_thread import DecodeThread, Priority
from .futures import Chain, result_of, start_chain
from .languages import Language, parse_language
from .model import Decoding, Effort, Ending, Request
from .results import Word
from .settings import Settings
from .streaming.segmenter import Phrase
from .text import timed_words, write

LONGEST_COMMAND = frames_in(10)  # as in the listener; audio that goes on is a recording
# The compact window can cause either, so a wider one tells whether they were really said.
EFFORT_TO_CHECK = {Ending.REPEATED: Effort.MORE, Ending.LOOPED: Effort.MOST}


@dataclass(frozen=True)
class Reading:
    phrase: Phrase
    text: str  # empty if the audio is not speech
    words: tuple[Word, ...]  # if they were timed; on the phrase's own clock
    language: Language
    language_probability: float
    confidence: float


@dataclass(frozen=True)
class Reader:
    """It keeps nothing between phrases, so a reading can be started early and thrown away."""

    settings: Settings
    vocabulary: Vocabulary
    languages: tuple[Language, ...]  # the candidates, likeliest first
    model: DecodeThread  # names the language, and reads those that have no specialist
    specialists: Mapping[Language, DecodeThread]
    live: bool = False

    def read(
        self, phrase: Phrase, previous_language: Language | None, timed: bool
    ) -> Future[list[Reading]]:
        """One reading; or several, of overlapping parts, if one pass cannot hold the text."""
        return start_chain(self._read(phrase, previous_language, timed))

    def identify(self, audio: Floats) -> Future[tuple[Language, float]]:
        request = self._request(audio, ())
        priority = Priority.LIVE if self.live else Priority.SHORT
        return self.model.submit(lambda model: model.identify(request), priority)

    def expect_command(self) -> None:
        """Keeps the models free for a phrase that is still being spoken."""
        for model in (self.model, *self.specialists.values()):
            model.reserve()

    def _read(
        self, phrase: Phrase, previous_language: Language | None, timed: bool
    ) -> Chain[list[Reading]]:
        request = replace(
            self._request(phrase.audio, phrase.voice),
            previous_language=previous_language,
            timed=timed,
        )
        decoding = yield from self._route(request, self._priority(phrase))
        if decoding.ending is not Ending.OUT_OF_ROOM or not phrase.can_be_halved:
            return [self._reading(phrase, decoding)]
        first, second = phrase.halves()
        earlier = yield from self._read(first, previous_language, timed=True)
        later = yield from self._read(second, earlier[-1].language, timed=True)
        return earlier + later

    def _route(self, request: Request, priority: Priority) -> Chain[Decoding]:
        if not self.specialists:  # one pass both names the language and reads
            return (yield from _decode_and_check(self.model, request, priority))
        naming = self.model.submit(lambda model: model.identify(request), priority)
        language, probability = yield from result_of(naming)
        narrowed = replace(request, languages=(language,), previous_language=None)
        chosen = self.specialists.get(language, self.model)
        decoding = yield from _decode_and_check(chosen, narrowed, priority)
        return replace(decoding, language_probability=probability)

    def _request(self, audio: Floats, voice: Sequence[float]) -> Request:
        return Request(
            audio,
            voice,
            self.languages,
            task=self.settings.task,
            effort=Effort.MOST if self.settings.window == "full" else Effort.USUAL,
            beam_size=self.settings.beam_size,
            bias=self.vocabulary.bias,
        )

    def _priority(self, phrase: Phrase) -> Priority:
        if self.live:
            return Priority.LIVE
        return Priority.SHORT if phrase.span.stop <= LONGEST_COMMAND else Priority.LONG

    def _reading(self, phrase: Phrase, decoding: Decoding) -> Reading:
        written = parse_language("en") if self.settings.task == "translate" else decoding.language
        pieces = decoding.pieces if decoding.is_speech else ()
        text = write(pieces, written, self.vocabulary.respeller)
        words = timed_words(text, written, decoding.times) if text.string and decoding.times else ()
        return Reading(
            phrase,
            text.string,
            words,
            decoding.language,
            decoding.language_probability,
            decoding.confidence,
        )


def _decode_and_check(model: DecodeThread, request: Request, priority: Priority) -> Chain[Decoding]:
    decoding = yield from _decode(model, request, priority)
    effort = EFFORT_TO_CHECK.get(decoding.ending)
    if effort and decoding.is_speech and request.effort is Effort.USUAL:
        return (yield from _decode(model, replace(request, effort=effort), priority))
    return decoding


def _decode(model: DecodeThread, request: Request, priority: Priority) -> Chain[Decoding]:
    return result_of(model.submit(lambda loaded: loaded.decode(request), priority))
