"""Finds the recordings in a folder, and accounts for everything else in it."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from ..audio.files import file_blocks
from ..errors import AudioError
from .terminal import native_chatter_hidden

# A file so named is a recording even if it cannot be read, and is then reported as a failure.
RECORDING_SUFFIXES = {
    *(".wav", ".flac", ".aif", ".aiff", ".aifc", ".au", ".caf", ".w64", ".mp3", ".ogg", ".oga"),
    *(".opus", ".m4a", ".m4b", ".aac", ".amr", ".wma", ".webm", ".mka", ".mp4", ".mkv", ".mov"),
    *(".avi", ".ts", ".m4v", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob", ".flv", ".wmv", ".asf"),
    *(".3gp", ".3g2", ".ogv", ".mxf", ".mp2", ".ac3", ".eac3", ".dts", ".ape", ".wv", ".spx"),
}


class Folder:
    def __init__(self, root: Path) -> None:
        self.recordings: list[Path] = []
        self.passed_over: Counter[str] = Counter()  # by kind
        self.errors: list[OSError] = []
        self._searched: set[Path] = set()
        self._search(root)

    def _search(self, folder: Path) -> None:
        if folder.resolve() in self._searched:  # links can lead in a circle
            return
        self._searched.add(folder.resolve())
        try:
            # Links last, so that a recording is found under its own name.
            paths = sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path))
        except OSError as error:
            self.errors.append(error)
            return
        for path in paths:
            if path.name.startswith("."):
                self.passed_over["hidden"] += 1
            elif path.is_dir():
                self._search(path)
            elif path.suffix.lower() in RECORDING_SUFFIXES or _has_sound(path):
                self.recordings.append(path)
            else:
                self.passed_over[path.suffix.lower() or "with no suffix"] += 1


def _has_sound(path: Path) -> bool:
    if not path.is_file():  # opening a named pipe would wait for a writer
        return False
    try:
        with native_chatter_hidden(), closing(file_blocks(path)) as blocks:
            next(blocks)
    except AudioError:
        return False
    return True
