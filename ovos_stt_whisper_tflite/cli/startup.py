"""Makes the command line's pipeline from its flags and the assistant's config."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from ..audio.vad import SILERO
from ..errors import LanguageError, SettingsError
from ..ovos import config
from ..pipeline import Pipeline
from ..settings import PARSERS, PLUGIN_NAME, Settings
from ..store.progress import Progress
from .config_files import unreadable_files
from .terminal import complain, native_chatter_hidden


class DownloadBar:
    """A bar on a terminal; elsewhere, a line for each tenth of a download."""

    def __init__(self) -> None:
        self._stage: tuple[str, bool, int] | None = None
        self._bar: Any = None

    def update(self, progress: Progress) -> None:
        in_steps = progress.total and not progress.building and not sys.stderr.isatty()
        tenths = 10 * progress.downloaded // progress.total if in_steps else 0
        stage = progress.model, progress.building, tenths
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


def _options(flags: dict[str, Any], block: Any = None) -> dict[str, Any]:
    if lang := flags.get("lang") or config.system_language():
        flags = {**flags, "lang": lang}
    return config.read_options(block, **flags)


def sift_settings(flags: dict[str, Any]) -> tuple[Settings, dict[str, str]]:
    """The settings without the bad ones; and by key, what is wrong with those."""
    block = config.section("stt").get(PLUGIN_NAME) or {}
    if isinstance(block, dict):  # `doctor` has its own words for unknown keys
        block = {key: value for key, value in block.items() if key in PARSERS}
    faults = {}
    try:
        options = _options(flags, block)
    except (SettingsError, LanguageError) as error:
        options, faults[PLUGIN_NAME] = flags, str(error)
    with suppress(SettingsError, LanguageError):
        return Settings.parse(options), faults

    settings = Settings()
    usable: dict[str, Any] = {}
    for key in filter(options.__contains__, PARSERS):  # models first: they decide the languages
        try:
            settings = Settings.parse({**usable, key: options[key]})
            usable[key] = options[key]
        except (SettingsError, LanguageError) as error:
            faults[key] = str(error)
    return settings, faults


@contextmanager
def open_pipeline(flags: dict[str, Any], skips_bad_settings: bool = False) -> Iterator[Pipeline]:
    if skips_bad_settings:
        settings, _ = sift_settings(flags)
    else:
        for line in unreadable_files():
            complain(line)
        settings = Settings.parse(_options(flags))
    with native_chatter_hidden():
        SILERO.get()  # LiteRT announces itself once, with the first graph
    bar = DownloadBar()
    try:
        with closing(Pipeline(settings, bar.update)) as pipeline:
            yield pipeline
    finally:
        bar.close()
