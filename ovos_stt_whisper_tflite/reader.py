"""How a phrase is read: by which model, in which language, and when it is read again."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, zip_longest
from typing import NamedTuple

from .arrays import Floats
from .audio.vad import frames_in, seconds_at
from .bias.close_calls import confidence_in
from .bias.grammar import Grammar
from .bias.knowledge import Knowledge
from .coverage import Miss, find_miss, sentence_cuts, voiced_frames
from .decode_thread import DecodeThread, Priority
from .futures import Chain, result_of, start_chain
from .high_voices import lowered, on_first_clock
from .languages import COMMON_CODES, Language
from .model import Decoding, Effort, Ending, LanguageGuess, Request, Sequel
from .reading import Reading, adds_text, are_in_several_languages
from .settings import Settings
from .streaming.segmenter import Phrase
from .text import timed_words, write, write_as_known

LONGEST_COMMAND = frames_in(10)  # as in the listener; audio that goes on is a recording
# The usual window can cause either, so a wider one tells whether they were really said.
DOUBTFUL_ENDINGS = (Ending.REPEATED, Ending.LOOPED)
# A reading of part of the speech has too few words for its voice, and so looks less like speech.
WORTH_ANOTHER_LOOK = 0.02
MOST_CUTS = 6  # one within another; it bounds the time that a phrase can take
LANGUAGE_DOUBT = 0.88  # a language's probability in one stretch, over that in the next


class Context(NamedTuple):
    previous_language: Language | None
    timed: bool
    priority: Priority
    cuts_left: int = MOST_CUTS


@dataclass(frozen=True)
class Reader:
    """It keeps nothing between phrases, so a reading can be started early and thrown away."""

    settings: Settings
    knowledge: Knowledge
    languages: tuple[Language, ...]  # the candidates, likeliest first
    model: DecodeThread  # names the language, and reads those that have no specialist
    specialists: Mapping[Language, DecodeThread]
    live: bool = False
    only_known: bool = False  # other speech may come back empty, and sooner

    def read(
        self, phrases: Sequence[Phrase], previous_language: Language | None, timed: bool
    ) -> Future[list[Reading]]:
        """One reading of each; or one of each part, if a pass leaves some of the speech out."""
        if self.live:  # dictation keeps one reader for hours
            self.knowledge.refresh_soon()
        context = Context(previous_language, timed, self._priority(phrases[-1]))
        return start_chain(self._read_in_order(phrases, context))

    def identify(self, audio: Floats) -> Future[LanguageGuess]:
        request = self._request(audio, ())
        priority = Priority.LIVE if self.live else Priority.SHORT
        return self.model.submit(lambda model: model.identify(request), priority)

    def go_on(
        self, audio: Floats, voice: Sequence[float], language: Language, text: str
    ) -> Future[Sequel]:
        request = replace(self._request(audio, voice), languages=(language,))
        model = self.specialists.get(language, self.model)
        return model.submit(lambda it: it.go_on(request, text), Priority.LIVE)

    def expect_command(self) -> None:
        """Keeps the models free for a phrase that is still being spoken."""
        for model in (self.model, *self.specialists.values()):
            model.reserve()

    def may_be_a_command(self, phrase: Phrase) -> bool:
        """What comes late in a recording is none."""
        length = len(phrase.voice) if self.live else phrase.span.stop
        return length <= LONGEST_COMMAND

    def _read_in_order(self, phrases: Sequence[Phrase], context: Context) -> Chain[list[Reading]]:
        drafts = yield from self._drafts(phrases, context)
        readings: list[Reading] = []
        previous = context.previous_language
        for phrase, draft in zip_longest(phrases, drafts):
            # A draft could not know the language of the phrase before it, which may tip its own.
            if draft and previous not in (context.previous_language, draft.guess.language):
                draft = None
            timed = context.timed or phrase.span.has_seam
            own = context._replace(previous_language=previous, timed=timed)
            for reading in (yield from self._read(phrase, own, draft)):
                readings.append(reading)
                previous = reading.language if reading.text else previous
        return readings

    def _drafts(self, phrases: Sequence[Phrase], context: Context) -> Chain[list[Decoding]]:
        """A first decoding of each, from one pass; or none, if the model is wanted meanwhile."""
        if len(phrases) == 1 or self.specialists:
            return []
        requests = [self._phrase_request(phrase, context) for phrase in phrases]
        attempt = self.model.attempt(lambda model: model.decode(requests), context.priority)
        return (yield from result_of(attempt)) or []

    def _read(
        self, phrase: Phrase, context: Context, draft: Decoding | None = None
    ) -> Chain[list[Reading]]:
        decoding = yield from self._route(phrase, context, draft)
        if not decoding.is_speech and not self.only_known and (lower := lowered(phrase)):
            again = yield from self._route(lower, context, None)
            decoding = on_first_clock(again) if again.is_speech else decoding
        if decoding.ending is Ending.OUT_OF_ROOM and phrase.can_be_halved:
            return (yield from self._read_parts(phrase.halves(), context._replace(timed=True)))

        whole = self._reading(phrase, decoding)
        if decoding.speech_probability < WORTH_ANOTHER_LOOK:
            return [whole]
        deeper = context._replace(cuts_left=context.cuts_left - 1)
        if context.cuts_left and (cut := _language_change(decoding.guess, self._cuts(phrase))):
            parts = yield from self._read_parts(phrase.cut_at(cut), deeper)
            if are_in_several_languages(parts) or adds_text(parts, whole):
                return parts
        miss = find_miss(phrase.voice, decoding.pieces, decoding.heard_at)
        if miss and phrase.can_be_cut_at(miss.start) and phrase.can_be_cut_at(miss.stop):
            if not context.cuts_left:
                return [whole.with_missing(miss.share)]
            return (yield from self._mend(whole, miss, deeper))
        return [whole]

    def _read_parts(self, parts: tuple[Phrase, Phrase], context: Context) -> Chain[list[Reading]]:
        earlier = yield from self._read(parts[0], context)
        later = yield from self._read(parts[1], context)
        return earlier + later

    def _mend(self, whole: Reading, miss: Miss, context: Context) -> Chain[list[Reading]]:
        """Reads the missed part and each side of it alone, so that no word can come twice."""
        phrase = whole.phrase
        missed = yield from self._read(phrase.part(miss.start, miss.stop), context)
        if not any(reading.text for reading in missed):  # a breath or a cough, most likely
            chance = max(reading.speech_probability for reading in missed)
            return [whole.with_missing(miss.share * chance)]

        before = yield from self._read_voice(phrase.part(0, miss.start), context)
        after = yield from self._read_voice(phrase.part(miss.stop, len(phrase.voice)), context)
        sides = before + after
        if len(sides) == 1 and not sides[0].text and not miss.has_tokens:
            # All of the first text came from that side, which is too little to judge alone.
            kept = [whole.narrowed_to(sides[0].phrase)]
            before, after = (kept, []) if before else ([], kept)
        parts = before + missed + after
        return parts if adds_text(parts, whole) else [whole]

    def _read_voice(self, part: Phrase, context: Context) -> Chain[list[Reading]]:
        return (yield from self._read(part, context)) if voiced_frames(part.voice) else []

    def _route(self, phrase: Phrase, context: Context, draft: Decoding | None) -> Chain[Decoding]:
        if draft and draft.ending not in DOUBTFUL_ENDINGS:
            return draft
        request = self._phrase_request(phrase, context)
        if not self.specialists:  # one pass both names the language and reads
            return (yield from _decode_and_check(self.model, request, context.priority, draft))
        naming = self.model.submit(lambda model: model.identify(request), context.priority)
        guess = yield from result_of(naming)
        narrowed = replace(
            request, languages=(guess.language,), previous_language=None, stretches=()
        )
        chosen = self.specialists.get(guess.language, self.model)
        decoding = yield from _decode_and_check(chosen, narrowed, context.priority)
        return replace(decoding, guess=guess)

    def _cuts(self, phrase: Phrase) -> list[int]:
        """The frames at which the language could change."""
        cuts = sentence_cuts(phrase.voice) if len(self.languages) > 1 else []
        return list(filter(phrase.can_be_cut_at, cuts))

    def _phrase_request(self, phrase: Phrase, context: Context) -> Request:
        cuts = self._cuts(phrase)
        edges = map(seconds_at, [0, *cuts, len(phrase.voice)] if cuts else [])
        return replace(
            self._request(phrase.levelled(), phrase.voice),
            previous_language=context.previous_language,
            stretches=list(pairwise(edges)),
            timed=context.timed or phrase.span.has_seam,
            grammar=partial(self._grammar, phrase),
        )

    def _request(self, audio: Floats, voice: Sequence[float]) -> Request:
        household = self.settings.household
        return Request(
            audio,
            voice,
            self.languages,
            familiar=household if len(self.languages) >= len(COMMON_CODES) else (),
            task=self.settings.task,
            effort=Effort.MOST if self.settings.window == "full" else Effort.USUAL,
            beam_size=self.settings.beam_size,
            bias=self.knowledge.bias,
            only_known=self.only_known,
        )

    def _grammar(self, phrase: Phrase, code: str) -> Grammar | None:
        is_short = len(phrase.voice) <= LONGEST_COMMAND and not phrase.span.has_seam
        is_spoken_so = self.settings.task == "transcribe"
        return self.knowledge.grammar(code) if is_short and is_spoken_so else None

    def _priority(self, phrase: Phrase) -> Priority:
        if self.live:
            return Priority.LIVE
        return Priority.SHORT if self.may_be_a_command(phrase) else Priority.LONG

    def _reading(self, phrase: Phrase, decoding: Decoding) -> Reading:
        written = self.settings.written_language(decoding.guess.language)
        pieces = decoding.pieces if decoding.is_speech else ()
        text = write(pieces, written, self.knowledge.respeller)
        grammar = self._grammar(phrase, written.code) if text.string else None
        parse = grammar.recognise(text.string) if grammar else None
        confidence = decoding.confidence
        if parse and parse.match.is_sentence:
            write_as_known(text, parse.spans)
            confidence = confidence_in(parse, confidence, decoding.correction)
        words = timed_words(text, written, decoding.times) if text.string and decoding.times else ()
        return Reading(
            phrase,
            text.string,
            words,
            decoding.guess.language,
            decoding.guess.probability,
            decoding.speech_probability,
            confidence,
            parse,
            decoding.is_near_opening,
            decoding.other_last_words,
        )


def _language_change(guess: LanguageGuess, cuts: list[int]) -> int | None:
    """The cut across which the language's probability changes most, if that is by enough."""
    ratios = [min(pair) / max(*pair, 1e-9) for pair in pairwise(guess.by_stretch)]
    ratio, cut = min(zip(ratios, cuts, strict=False), default=(1.0, 0))
    return cut if ratio < LANGUAGE_DOUBT else None


def _decode_and_check(
    model: DecodeThread, request: Request, priority: Priority, draft: Decoding | None = None
) -> Chain[Decoding]:
    decoding = draft or (yield from _decode(model, request, priority))
    is_doubtful = decoding.ending in DOUBTFUL_ENDINGS and decoding.is_speech
    if is_doubtful and request.effort is Effort.USUAL:
        return (yield from _decode(model, replace(request, effort=Effort.MORE), priority))
    return decoding


def _decode(model: DecodeThread, request: Request, priority: Priority) -> Chain[Decoding]:
    [decoding] = yield from result_of(model.submit(lambda it: it.decode([request]), priority))
    return decoding
