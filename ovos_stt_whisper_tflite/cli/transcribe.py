"""`whisper-tflite transcribe`"""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ..arrays import SAMPLE_RATE, Floats
from ..audio.files import file_blocks
from ..errors import AudioError, LimitError, SettingsError
from ..pipeline import Pipeline
from .formats import FORMATS, SUBTITLES, as_labelled_txt
from .terminal import CLEAR_LINE, complain, printable

STANDARD_INPUT = "-"
# What to take from a folder; a file that is named is tried whatever it is called.
AUDIO_SUFFIXES = {
    *(".wav", ".flac", ".aif", ".aiff", ".aifc", ".au", ".caf", ".w64", ".mp3", ".ogg", ".oga"),
    *(".opus", ".m4a", ".m4b", ".aac", ".amr", ".wma", ".webm", ".mka", ".mp4", ".mkv", ".mov"),
}


def run(pipeline: Pipeline, arguments: Namespace) -> int:
    output = None if arguments.output == "-" else arguments.output
    suffix = Path(output or "").suffix.lower().lstrip(".")
    kind = arguments.format or (suffix if suffix in FORMATS else "txt")
    found = {name: _recordings(name) for name in arguments.inputs}
    recordings = {path: own for some in found.values() for path, own in some.items()}
    if len(recordings) > 1 and not arguments.output_dir and (output or kind in SUBTITLES):
        raise SettingsError("several recordings need a file each; use --output-dir")

    targets = dict.fromkeys(recordings, Path(output) if output else None)
    write = FORMATS[kind]
    if arguments.output_dir:
        targets.update(_targets(recordings, Path(arguments.output_dir), kind))
    elif kind == "txt" and len(recordings) > 1:
        write = as_labelled_txt

    empty_folders = [name for name, some in found.items() if not some]
    for name in empty_folders:
        complain(f"the folder {name} has no recordings; check the path")
    failures = len(empty_folders)
    words = arguments.words or kind in SUBTITLES
    for name, target in targets.items():
        try:
            _check_target(target, name, arguments.overwrite)
            with closing(Recording(name)) as recording:
                segments = pipeline.segments(recording.blocks(), words=words)
                _emit(write(name, segments), target)
        except BrokenPipeError:
            raise
        except (AudioError, LimitError, OSError) as error:
            complain(error)
            failures += 1
    return 1 if failures else 0


class Recording:
    """A file's blocks, with a progress bar on a terminal."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._seconds: float | None = None
        self._bar: Any = None
        source = sys.stdin.buffer if name == STANDARD_INPUT else name
        self._blocks = file_blocks(source, lambda seconds: setattr(self, "_seconds", seconds))
        self._first = next(self._blocks)  # so that a bad file is refused before any download

    def blocks(self) -> Iterator[Floats]:
        if sys.stderr.isatty():
            from tqdm import tqdm

            name = printable(Path(self._name).name)
            layout = "{l_bar}{bar}| {remaining} left" if self._seconds else "{desc}: {n:.0f} s"
            self._bar = tqdm(None, name, self._seconds, leave=False, delay=0.5, bar_format=layout)
        yield self._first
        for block in self._blocks:
            if self._bar is not None:
                self._bar.update(len(block) / SAMPLE_RATE)
            yield block

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _recordings(name: str) -> dict[str, Path]:
    """Each recording's path, and its place below the folder that was named."""
    folder = Path(name)
    if name == STANDARD_INPUT or not folder.is_dir():
        return {name: Path("stdin" if name == STANDARD_INPUT else folder.name)}
    paths = {str(path): path.relative_to(folder) for path in sorted(folder.rglob("*"))}
    return {
        path: own
        for path, own in paths.items()
        if own.suffix.lower() in AUDIO_SUFFIXES
        and not any(part.startswith(".") for part in own.parts)
        and not os.path.isdir(path)
    }


def _targets(recordings: dict[str, Path], folder: Path, kind: str) -> dict[str, Path]:
    """talk.wav gives talk.srt, or talk.wav.srt if there is a talk.mp3 too."""
    stems = Counter(own.parent / own.stem for own in recordings.values())
    targets = {
        name: folder
        / own.parent
        / f"{own.name if stems[own.parent / own.stem] > 1 else own.stem}.{kind}"
        for name, own in recordings.items()
    }
    for target, count in Counter(targets.values()).items():
        if count > 1:
            raise SettingsError(f"two recordings would write {target}; name their folder instead")
    return targets


def _check_target(target: Path | None, recording: str, overwrite: bool) -> None:
    if target and target.exists():
        if not target.is_file() or target.resolve() == Path(recording).resolve():
            raise FileExistsError(f"{target} cannot take the text; choose another output")
        if not overwrite:
            raise FileExistsError(f"{target} exists; pass --overwrite to replace it")


def _emit(pieces: Iterable[str], target: Path | None) -> None:
    if target is None:
        over_bar = CLEAR_LINE if sys.stdout.isatty() else ""
        for piece in pieces:
            print(over_bar + piece, end="", flush=True)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".whisper-tflite-{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(pieces)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
