"""Reads one of a skill's files. A bad one counts as empty, and is named in the log."""

import json
import stat
from pathlib import Path

from .notices import log_once
from .resources import Lines, meaningful, plain

MAX_FILE_BYTES = 10_000_000
MEDIA_HEADER = "label,sample"


def read_lines(path: Path) -> Lines:
    try:
        return meaningful(_text(path).splitlines())
    except OSError as error:
        _skip(path, error.strerror)
    except UnicodeError:
        _skip(path, "it is not UTF-8")
    except ValueError as error:
        _skip(path, error)
    return ()


def read_media(path: Path) -> Lines:
    """The names in a media skill's table. OVOS writes it unquoted, and in no fixed order."""
    rows = read_lines(path)
    if rows and rows[0] != MEDIA_HEADER:
        _skip(path, f"it does not begin with {MEDIA_HEADER!r}")
        return ()
    return meaningful(sorted(plain(row.partition(",")[2]) for row in rows[1:]))


def _text(path: Path) -> str:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise ValueError("it is not a file")
    if status.st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 1_000_000} MB")
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data))  # any Unicode form, with or without a BOM
    if "\0" in text:
        raise ValueError("it is not text")
    return text


def _skip(path: Path, reason: object) -> None:
    log_once(str(path), f"skipped the skill file {path}: {reason}")
