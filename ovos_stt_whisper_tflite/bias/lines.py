"""Reads the user's lists: one entry a line, however the file was saved."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ..errors import LimitError, SettingsError

MAX_FILE_BYTES = 10_000_000


def tidy(entry: str, where: str, longest: int) -> str:
    if len(entry) > longest:
        raise LimitError(f"{where} has an entry over {longest:,} characters; list one a line")
    entry = unicodedata.normalize("NFC", re.sub("[\ufeff\u200b]", "", entry))  # macOS decomposes
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", entry).split())


def file_lines(path: Path, kind: str, longest: int) -> Iterator[tuple[str, str]]:
    """Each entry, and where it stands. `kind` is as in the setting: "vocabulary" or "sentence"."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise LimitError(f"the {kind} file {path} is over 10 MB; keep what people say")
        text = data.decode(json.detect_encoding(data))  # any Unicode form, with or without a BOM
    except OSError as error:
        raise SettingsError(
            f"cannot read the {kind} file {path} ({error.strerror}); check {kind}_files"
        ) from error
    except UnicodeError as error:
        raise SettingsError(f"the {kind} file {path} is not UTF-8; save it as UTF-8") from error

    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line and not line.startswith("#"):
            where = f"line {number} of {path}"
            entry = tidy(line, where, longest)
            # Spreadsheets quote a cell that has a comma.
            if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', entry):
                entry = quoted[1].replace('""', '"')
            yield entry, where
