"""The library API, which the plugin and the command line are built on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .arrays import SAMPLE_RATE, Floats, samples_in
from .audio.pcm import array_blocks
from .errors import AudioError, LanguageError
from .languages import Language, distinct, parse_language
from .results import Segment, Transcript
from .settings import Settings
from .store.models import Models, Patience
from .store.progress import Progress
from .streaming.endpointing import UTTERANCE, PausePolicy
from .streaming.phrases import first_speech
from .streaming.transcription import Transcription
from .terms import read_terms
from .whisper.engine import Engine, Reading, Request
from .whisper.vocabulary import Vocabulary

Audio = str | PathLike[str] | IO[bytes] | NDArray[Any]

DETECTION_SAMPLES = samples_in(12)
WAIT = Patience()


class Recognizer:
    """Speech to text. Takes the settings in docs/configuration.md as keywords.

    The model is installed and loaded on first need. Any thread may call any method.
    """

    def __init__(
        self, *, on_progress: Callable[[Progress], None] | None = None, **settings: Any
    ) -> None:
        self.settings = Settings.parse(settings)
        self.models = Models(self.settings, on_progress)

    def transcribe(
        self,
        audio: Audio,
        *,
        lang: str | None = None,
        sample_rate: int = SAMPLE_RATE,
        words: bool = False,
    ) -> Transcript:
        """`audio` is a path, a binary file, or an array of samples at `sample_rate`."""
        segments = self.segments(audio, lang=lang, sample_rate=sample_rate, words=words)
        return Transcript(tuple(segments))

    def segments(
        self,
        audio: Audio,
        *,
        lang: str | None = None,
        sample_rate: int = SAMPLE_RATE,
        words: bool = False,
    ) -> Iterator[Segment]:
        """Like `transcribe`, but yields each phrase as soon as it is read."""
        blocks = _blocks(audio, sample_rate)
        return self.open(self.settings.candidates(lang), words=words).run(blocks)

    def detect_language(
        self, audio: Audio, among: Iterable[str] | None = None, *, sample_rate: int = SAMPLE_RATE
    ) -> tuple[str, float]:
        """One of the tags in `among`, and its probability; 0 where there is no speech."""
        return self.identify(_blocks(audio, sample_rate), among, WAIT)

    def close(self) -> None:
        """Frees the model, unless another recogniser shares it, and stops any download."""
        self.models.close()

    def __enter__(self) -> Recognizer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # What follows serves the plugin and the command line; it is not part of the public API.

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(read_terms(self.settings.vocabulary, self.settings.vocabulary_files))

    def _request(
        self, engine: Engine, languages: Iterable[Language], words: bool = False
    ) -> Request:
        codes = engine.network.spec.languages
        known = tuple(language for language in languages if language.code in codes)
        task, window, beam_size = self.settings.task, self.settings.window, self.settings.beam_size
        return Request(known, task, window == "full", beam_size, self._vocabulary, words)

    def engine(self, languages: tuple[Language, ...] = (), patience: Patience = WAIT) -> Engine:
        """The loaded model for `languages`, or for the configured ones."""
        languages = languages or self.settings.candidates()
        return self.models.engine(self.models.source(languages), languages, patience)

    def open(
        self,
        languages: tuple[Language, ...],
        patience: Patience = WAIT,
        policy: PausePolicy = UTTERANCE,
        words: bool = False,
    ) -> Transcription:
        _ = self._vocabulary  # a bad file is reported before any download
        engine = self.engine(languages, patience)
        request = self._request(engine, languages, words)
        specialists = {
            language: self.engine((language,), patience)
            for language in request.languages
            if language.code in self.settings.model
            and self.models.source([language]) != self.models.source(languages)
        }

        def detect_then_read(
            audio: Floats, voice: Sequence[float], request: Request, abandoned: Callable[[], bool]
        ) -> Reading:
            language, probability = engine.identify(audio, request)
            narrowed = replace(request, languages=(language,), previous_language=None)
            reading = specialists.get(language, engine).read(audio, voice, narrowed, abandoned)
            return replace(reading, language_probability=probability)

        return Transcription(detect_then_read if specialists else engine.read, request, policy)

    def identify(
        self, blocks: Iterable[Floats], among: Iterable[str] | None, patience: Patience
    ) -> tuple[str, float]:
        languages = self._among(among)
        speech = first_speech(blocks, DETECTION_SAMPLES)
        if not len(speech):
            return languages[0].tag, 0.0
        engine = self.engine(languages, patience)
        language, probability = engine.identify(speech, self._request(engine, languages))
        return language.tag, probability

    def _among(self, tags: Iterable[str] | None) -> tuple[Language, ...]:
        tags = [tags] if isinstance(tags, str) else sorted(tags or ())
        if not tags:
            return self.settings.candidates("auto")
        known = []
        for tag in tags:
            with suppress(LanguageError):  # a host may offer every language that it has
                known.append(parse_language(tag))
        known.sort(key=lambda language: language not in self.settings.household)
        return distinct(known or [parse_language(tags[0])])


def _blocks(audio: Audio, sample_rate: int) -> Iterator[Floats]:
    if isinstance(audio, np.ndarray):
        return array_blocks(audio, sample_rate)
    if not isinstance(audio, str | PathLike) and not hasattr(audio, "read"):
        raise AudioError(f"cannot use {type(audio).__name__} as audio; pass a path, file or array")
    from .audio.files import file_blocks  # brings libsndfile

    return file_blocks(audio)
