"""Makes the command line's pipeline from its flags and the assistant's config."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from ..audio.vad import SILERO
from ..ovos import config
from ..pipeline import Pipeline
from ..settings import Settings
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
def open_pipeline(flags: dict[str, Any]) -> Iterator[Pipeline]:
    lang = flags.get("lang") or config.system_language()
    options = config.read_options(**{**flags, "lang": lang} if lang else flags)
    with native_chatter_hidden():
        SILERO.get()  # LiteRT announces itself once, with the first graph
    bar = DownloadBar()
    try:
        with closing(Pipeline(Settings.parse(options), bar.update)) as pipeline:
            yield pipeline
    finally:
        bar.close()
