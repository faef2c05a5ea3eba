"""Two models: the quick one listens, and the larger reads what that does not recognise."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from .audio.vad import frames_in
from .decode_thread import DecodeThread
from .foreign import is_foreign
from .futures import Chain, result_of, start_chain
from .languages import Language
from .letters import folded_words
from .reader import Reader
from .reading import Reading, with_text
from .streaming.segmenter import Phrase

LOG = logging.getLogger(__name__)

# Confidences, from which the first model's reading is final.
CLEAR_SENTENCE = 0.5
CLEAR_LONE_WORD = 0.9
CLEAR_VOICE = 0.9  # a frame's rating
# In frames of clear voice.
PLAINLY_SPEECH = frames_in(1.5)  # a laugh can come near it
LONGEST_KNOWN = frames_in(3.5)  # hardly any command has more


@dataclass(frozen=True)
class Second:
    thread: DecodeThread
    names_languages: bool
    can_be_told_language: bool


class FirstsPart(Enum):
    """What the first model can add to a phrase."""

    ALL = auto()
    KNOWN_SENTENCE = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Relay:
    """Like a reader, it keeps nothing between phrases."""

    first: Reader
    seconds: Mapping[Language, Second] = field(default_factory=dict)

    def read(
        self, phrases: Sequence[Phrase], previous_language: Language | None, timed: bool
    ) -> Future[list[Reading]]:
        if not self.seconds:
            return self.first.read(phrases, previous_language, timed)
        return start_chain(self._read_in_order(phrases, previous_language, timed))

    def revise(
        self, phrase: Phrase, first: Future[list[Reading]], timed: bool
    ) -> Future[list[Reading]]:
        """For a caller that wanted the first model's reading too. Cancelling reaches that."""
        return start_chain(self._revise(phrase, first, timed)) if self.seconds else first

    def expect_command(self) -> None:
        self.first.expect_command()
        for second in set(self.seconds.values()):
            second.thread.reserve()

    def _read_in_order(
        self, phrases: Sequence[Phrase], previous: Language | None, timed: bool
    ) -> Chain[list[Reading]]:
        readings: list[Reading] = []
        for part, run in groupby(phrases, self._firsts_part):
            alike = list(run)
            groups = [alike] if part is FirstsPart.NOTHING else [[phrase] for phrase in alike]
            for group in groups:
                readings += yield from self._read(part, group, previous, timed)
                previous = next((r.language for r in reversed(readings) if r.text), previous)
        return readings

    def _firsts_part(self, phrase: Phrase) -> FirstsPart:
        voice = sum(rating >= CLEAR_VOICE for rating in phrase.voice)
        if voice < PLAINLY_SPEECH:
            return FirstsPart.ALL
        may_be_known = self.first.may_be_a_command(phrase) and voice <= LONGEST_KNOWN
        if not may_be_known or not self.first.knowledge.has_sentences:
            return FirstsPart.NOTHING
        return FirstsPart.ALL if len(self.first.languages) > 1 else FirstsPart.KNOWN_SENTENCE

    def _read(
        self, part: FirstsPart, phrases: list[Phrase], previous: Language | None, timed: bool
    ) -> Chain[list[Reading]]:
        if part is FirstsPart.ALL:
            [phrase] = phrases
            first = self.first.read(phrases, previous, timed)
            return (yield from self._revise(phrase, first, timed))
        if part is FirstsPart.KNOWN_SENTENCE:
            seeker = replace(self.first, only_known=True)
            readings = yield from result_of(seeker.read(phrases, previous, timed))
            if _is_clear_sentence(with_text(readings)):
                return readings
        return (yield from self._read_without_first(phrases, previous, timed))

    def _read_without_first(
        self, phrases: list[Phrase], previous: Language | None, timed: bool
    ) -> Chain[list[Reading]]:
        tried = yield from _attempt(self._second_reader, phrases, previous, timed)
        if not tried:
            return (yield from result_of(self.first.read(phrases, previous, timed)))
        readings: list[Reading] = []
        for reading in tried:
            if reading.language in self.seconds and not self._is_usable([reading]):
                readings += yield from result_of(self.first.read([reading.phrase], previous, timed))
            else:
                readings.append(reading)
        return readings

    @cached_property
    def _second_reader(self) -> Reader:
        """The first model still names the language, if no second one can."""
        first = self.first
        second, *others = set(self.seconds.values())
        serves_all = not others and len(self.seconds) == len(first.languages)
        if serves_all and (second.names_languages or len(first.languages) == 1):
            return replace(first, model=second.thread, specialists={})
        threads = {language: each.thread for language, each in self.seconds.items()}
        return replace(first, specialists={**first.specialists, **threads})

    def _revise(
        self, phrase: Phrase, first: Future[list[Reading]], timed: bool
    ) -> Chain[list[Reading]]:
        readings = yield from result_of(first)
        spoken = with_text(readings)
        if not spoken or _is_clear_sentence(spoken):
            return readings
        if len({reading.language for reading in spoken}) == 1:
            return (yield from self._read_again(phrase, spoken, timed)) or readings
        revised: list[Reading] = []
        for part in readings:
            again = (yield from self._read_again(part.phrase, [part], timed)) if part.text else []
            revised += again or [part]
        return revised

    def _read_again(
        self, phrase: Phrase, heard: list[Reading], timed: bool
    ) -> Chain[list[Reading]]:
        """In the language that the first model `heard`. Nothing, if the first one's text stands."""
        language, probability = heard[0].language, heard[0].language_probability
        second = self.seconds.get(language)
        # One word is too little to guess a language from.
        if not second or (self._is_clear_lone_word(heard) and not second.can_be_told_language):
            return []
        reader = replace(self.first, languages=(language,), model=second.thread, specialists={})
        readings = yield from _attempt(reader, [phrase], None, timed)
        if not self._is_usable(readings):
            return []
        return [replace(reading, language_probability=probability) for reading in readings]

    def _is_clear_lone_word(self, spoken: Sequence[Reading]) -> bool:
        """One of the user's own terms counts as clear."""
        words = [word for reading in spoken for word in folded_words(reading.text)]
        if len(words) != 1:
            return False
        is_term = words[0] in self.first.knowledge.respeller.terms
        return is_term or spoken[0].confidence >= CLEAR_LONE_WORD

    def _is_usable(self, readings: Sequence[Reading]) -> bool:
        text = " ".join(reading.text for reading in with_text(readings))
        if not text:
            return False
        written = self.first.settings.written_language(readings[0].language)
        return not is_foreign(text, written.code)


def _is_clear_sentence(spoken: Sequence[Reading]) -> bool:
    """What an open slot took is no more known than any other speech."""
    parse = spoken[0].parse if len(spoken) == 1 else None
    is_known = parse is not None and parse.match.is_sentence and not parse.open_letters
    return is_known and spoken[0].confidence >= CLEAR_SENTENCE


def _attempt(
    reader: Reader, phrases: Sequence[Phrase], previous: Language | None, timed: bool
) -> Chain[list[Reading]]:
    try:
        return (yield from result_of(reader.read(phrases, previous, timed)))
    except Exception as error:  # whatever it is, the first model can still answer
        LOG.warning("the second model failed, so the first one's text stands: %r", error)
        return []
