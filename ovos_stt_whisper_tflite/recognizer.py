"""The library API."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .arrays import SAMPLE_RATE, Floats
from .audio.pcm import array_blocks
from .errors import AudioError
from .pipeline import Pipeline
from .results import Segment, Transcript
from .settings import Settings

Audio = str | PathLike[str] | IO[bytes] | NDArray[Any]


class Recognizer:
    """Speech to text. Takes the settings in docs/configuration.md as keywords.

    The model is installed and loaded on first need. Any thread may call any method.
    """

    def __init__(self, **settings: Any) -> None:
        self._pipeline = Pipeline(Settings.parse(settings))
        self._has_lang = bool(str(settings.get("lang") or "").strip())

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
        blocks, detect = _blocks(audio, sample_rate), not lang and not self._has_lang
        is_live = _is_live(audio)
        return self._pipeline.segments(blocks, lang, words=words, detect=detect, is_live=is_live)

    def detect_language(
        self, audio: Audio, among: Iterable[str] | None = None, *, sample_rate: int = SAMPLE_RATE
    ) -> tuple[str, float]:
        """One of the tags in `among`, and its probability; 0 where there is no speech."""
        return self._pipeline.identify(_blocks(audio, sample_rate), among)

    def close(self) -> None:
        """Frees the model, unless another recogniser shares it, and stops any download."""
        self._pipeline.close()

    def __enter__(self) -> Recognizer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _is_live(audio: Audio) -> bool:
    if isinstance(audio, np.ndarray):
        return False
    from .audio.files import may_be_live

    return may_be_live(audio)


def _blocks(audio: Audio, sample_rate: int) -> Iterator[Floats]:
    if isinstance(audio, np.ndarray):
        return array_blocks(audio, sample_rate)
    if not isinstance(audio, str | PathLike) and not hasattr(audio, "read"):
        raise AudioError(f"cannot use {type(audio).__name__} as audio; pass a path, file or array")
    from .audio.files import file_blocks  # brings libsndfile

    return file_blocks(audio)
