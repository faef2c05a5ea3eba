"""Makes the command line's recogniser from its flags and the assistant's config."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import assistant
from ..audio.vad import shared_silero
from ..recognizer import Recognizer
from ..store.progress import Progress
from .terminal import native_chatter_hidden


class DownloadBar:
    """A bar on a terminal; elsewhere, one line for each stage."""

    def __init__(self) -> None:
        self._stage: tuple[str, bool] | None = None
        self._bar: Any = None

    def update(self, progress: Progress) -> None:
        stage = progress.model, progress.building
        if progress.done:
            self.close()
        elif stage != self._stage and (progress.downloaded or progress.building):
            self._stage = stage
            self.close()
            if progress.building or not sys.stderr.isatty():
                print(f"whisper-tflite: {progress}", file=sys.stderr)
            else:
                from tqdm import tqdm

                self._bar = tqdm(desc=progress.model, unit="B", unit_scale=True, leave=False)
        if self._bar is not None:
            self._bar.total = progress.total or None
            self._bar.update(progress.downloaded - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


@contextmanager
def open_recognizer(flags: dict[str, Any]) -> Iterator[Recognizer]:
    lang = flags.get("lang") or assistant.system_language()
    options = assistant.read_options(**{**flags, "lang": lang} if lang else flags)
    with native_chatter_hidden():
        shared_silero()  # LiteRT announces itself once, with the first graph
    bar = DownloadBar()
    try:
        with Recognizer(on_progress=bar.update, **options) as recognizer:
            yield recognizer
    finally:
        bar.close()
