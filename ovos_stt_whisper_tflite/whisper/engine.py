"""Reads one window of audio, up to 30 s: the language, the text, and what both are worth."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..arrays import SAMPLE_RATE, Floats, samples_in
from ..errors import LimitError
from ..languages import Language, parse_language
from ..results import Word
from ..runtime import running_on
from .graphs import Shape
from .judgement import Evidence, gather_evidence
from .network import Network, Pass
from .search import Budget, Search, loop_start, says_something_twice
from .spec import WINDOW_POSITIONS
from .tables import softmax
from .text import timed_words, write
from .timestamps import token_starts
from .vocabulary import Vocabulary
from .window import compact_size

MAX_WAITING_CALLERS = 64
TARGET_PEAK = 0.5  # Whisper's features depend on level, and it errs more on quiet audio
MAX_GAIN = 100.0
WIDE_PADDING = 256  # slots; tells a real repeat from a loop as well as the full window does
WARM_UP_SAMPLES = samples_in(3.75)  # the most that fits a delegate's smaller graph
SAME_LANGUAGE_BONUS = 0.5  # nats, for the language of the phrase before


@dataclass(frozen=True)
class Request:
    languages: tuple[Language, ...]  # the candidates, likeliest first
    task: str
    full_window: bool
    beam_size: int
    vocabulary: Vocabulary
    words: bool = False
    previous_language: Language | None = None


@dataclass(frozen=True)
class Reading:
    text: str  # empty if the audio is not speech
    words: tuple[Word, ...]
    language: Language
    language_probability: float
    evidence: Evidence
    looped: bool  # and never found its end
    repeats: bool  # which is either real or a loop that ended by itself
    cut_short: bool  # there was more text than the decoder has room for


class Engine:
    """One loaded model. Any thread may call it; they take turns."""

    def __init__(self, network: Network, padding_slots: int, cores: frozenset[int]) -> None:
        self.network = network
        self.padding_slots = padding_slots
        self._cores = cores
        self._lock = threading.Lock()
        self._places = threading.Semaphore(MAX_WAITING_CALLERS + 1)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise LimitError(f"{MAX_WAITING_CALLERS} callers are already waiting; try again soon")
        try:
            with self._lock, running_on(self._cores):
                yield
        finally:
            self._places.release()

    def warm_up(self, beam_size: int) -> None:
        """Claims a long command's working memory now, so that the first ones do not wait for it."""
        audio = np.zeros(WARM_UP_SAMPLES, np.float32)
        with self._turn():
            run = Pass(self.network, audio, _shape(audio, self.padding_slots, beam_size))
            run.step([self.network.spec.tokens.start], [(0,)])

    def identify(self, audio: Floats, request: Request) -> tuple[Language, float]:
        with self._turn():
            search = self._encode(audio, request, 0, lambda: False)
            opening, _ = search.read_prompt([self.network.spec.tokens.start])
            return self._choose_language(opening, request)

    def read(
        self, audio: Floats, voice: Sequence[float], request: Request, abandoned: Callable[[], bool]
    ) -> Reading:
        """Raises AbandonedError, between tokens, once `abandoned()` is true."""
        with self._turn():
            reading = self._read(audio, voice, request, 0, abandoned)
            if reading.text and (reading.looped or reading.repeats) and not request.full_window:
                padding = WINDOW_POSITIONS if reading.looped else WIDE_PADDING
                return self._read(audio, voice, request, padding, abandoned)
            return reading

    def _encode(
        self, audio: Floats, request: Request, least_padding: int, abandoned: Callable[[], bool]
    ) -> Search:
        gain = TARGET_PEAK / max(float(np.abs(audio).max()), TARGET_PEAK / MAX_GAIN)
        padding = max(
            least_padding, WINDOW_POSITIONS if request.full_window else self.padding_slots
        )
        run = Pass(self.network, audio * gain, _shape(audio, padding, request.beam_size))
        return Search(
            run, request.vocabulary, request.words, request.task == "translate", abandoned
        )

    def _read(
        self,
        audio: Floats,
        voice: Sequence[float],
        request: Request,
        least_padding: int,
        abandoned: Callable[[], bool],
    ) -> Reading:
        spec, tables = self.network.spec, self.network.tables
        search = self._encode(audio, request, least_padding, abandoned)

        # The first token's state names the language, so guess one and redo only the prompt.
        guess = request.previous_language or request.languages[0]
        opening, row = search.read_prompt(prompt := spec.tokens.prompt(guess.code, request.task))
        language, language_probability = self._choose_language(opening, request)
        if language.code != guess.code:
            search.read_prompt(spec.tokens.prompt(language.code, request.task))

        seconds, room = len(audio) / SAMPLE_RATE, spec.max_tokens - len(prompt)
        # English runs to 4 tokens a second, and Burmese or Tamil to ten times that.
        budget = Budget(usual=int(16 + 8 * seconds), most=min(int(24 + 40 * seconds), room))
        best = search.best(len(prompt), row, budget)
        finished = best.tokens[-1] == spec.tokens.end
        cut_short = not finished and len(best.tokens) == room and not loop_start(best.tokens)
        length = len(best.tokens) - 1 if finished else loop_start(best.tokens) or len(best.tokens)

        pieces = [tables.piece(token) for token in best.tokens[:length]]
        evidence = gather_evidence(self.network, best, length, opening, voice)
        written = language if request.task == "transcribe" else parse_language("en")
        text = write(pieces if evidence.is_speech else [], written, request.vocabulary)
        words: tuple[Word, ...] = ()
        if request.words and text.string:
            attention = [step.attention for step in best.steps if step.attention is not None]
            words = timed_words(text, written, [*token_starts(attention), seconds])
        looped, repeats = not finished and not cut_short, says_something_twice(best.tokens)
        return Reading(
            text.string, words, language, language_probability, evidence, looped, repeats, cut_short
        )

    def _choose_language(self, opening: Floats, request: Request) -> tuple[Language, float]:
        candidates = request.languages
        if len(candidates) == 1:
            return candidates[0], 1.0
        tokens = [self.network.spec.tokens.languages[language.code] for language in candidates]
        bonus = [SAME_LANGUAGE_BONUS * (c == request.previous_language) for c in candidates]
        shares = softmax(self.network.tables.logits(opening, np.array(tokens)) + np.array(bonus))
        return candidates[int(shares.argmax())], float(shares.max())


def _shape(audio: Floats, padding_slots: int, beam_size: int) -> Shape:
    slots = 16 * (2 + len(audio) // (3 * SAMPLE_RATE))  # for usual speech; the cache can grow
    return Shape(compact_size(len(audio), padding_slots), beam_size, slots)
