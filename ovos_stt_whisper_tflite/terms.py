"""Reads the user's vocabulary: the listed terms, text files, and OVOS .voc and .entity files."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from .errors import LimitError, SettingsError

MAX_TERMS = 50_000
MAX_TERM_LENGTH = 200
MAX_FILE_BYTES = 10_000_000
TEMPLATE_SUFFIXES = (".voc", ".entity")
INNERMOST_GROUP = re.compile(r"\(([^()[\]]*)\)|\[([^()[\]]*)\]")


def read_terms(listed: Sequence[str], files: Sequence[Path]) -> list[str]:
    everything = chain((_tidy(term, "vocabulary") for term in listed), *map(_file_terms, files))
    terms = list(islice(everything, MAX_TERMS + 1))
    if len(terms) > MAX_TERMS:
        raise LimitError(f"the vocabulary has over {MAX_TERMS:,} terms; keep those that people say")
    return [term for term in terms if term]


def _tidy(term: str, where: str) -> str:
    if len(term) > MAX_TERM_LENGTH:
        raise LimitError(f"{where} has a term over {MAX_TERM_LENGTH} characters; list one a line")
    term = unicodedata.normalize("NFC", re.sub("[\ufeff\u200b]", "", term))  # macOS decomposes
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", term).split())


def _file_terms(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise LimitError(f"the vocabulary file {path} is over 10 MB; list one term a line")
        text = data.decode(json.detect_encoding(data))  # any Unicode form, with or without a BOM
    except OSError as error:
        raise SettingsError(
            f"cannot read the vocabulary file {path} ({error.strerror}); check vocabulary_files"
        ) from error
    except UnicodeError as error:
        raise SettingsError(f"the vocabulary file {path} is not UTF-8; save it as UTF-8") from error

    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            where = f"line {number} of {path}"
            # Spreadsheets quote a cell that has a comma.
            quoted = re.fullmatch(r'"((?:[^"]|"")*)"', term := _tidy(line.strip(), where))
            term = quoted[1].replace('""', '"') if quoted else term
            if path.suffix.lower() in TEMPLATE_SUFFIXES:
                yield from (_tidy(choice, where) for choice in _expand(f"({term})"))
            else:
                yield term


def _expand(template: str) -> Iterator[str]:
    """`(desk|floor) lamp [two]` stands for four terms; a `{slot}` is not a word."""
    group = INNERMOST_GROUP.search(template)
    if not group:
        yield from re.split(r"\{[^}]*\}", template)
        return
    choices = group[1].split("|") if group[1] is not None else [*group[2].split("|"), ""]
    for choice in choices:
        yield from _expand(template[: group.start()] + choice + template[group.end() :])
