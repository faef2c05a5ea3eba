"""Reads the user's vocabulary: the listed terms, text files, and OVOS .voc and .entity files."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..errors import LimitError, SettingsError

MAX_TERMS = 50_000
MAX_TERM_LENGTH = 200
MAX_FILE_BYTES = 10_000_000
TEMPLATE_SUFFIXES = (".voc", ".entity")
MAX_TEMPLATE_LENGTH = 1000
TOO_MANY = f"the vocabulary has over {MAX_TERMS:,} terms; keep those that people say"


def read_terms(listed: Sequence[str], files: Sequence[Path]) -> list[str]:
    terms: dict[str, None] = {}
    everything = chain((_tidy(term, "vocabulary") for term in listed), *map(_file_terms, files))
    for term in filter(None, everything):
        terms[term] = None
        if len(terms) > MAX_TERMS:
            raise LimitError(TOO_MANY)
    return list(terms)


def _tidy(term: str, where: str, longest: int = MAX_TERM_LENGTH) -> str:
    if len(term) > longest:
        raise LimitError(f"{where} has a term over {longest} characters; list one a line")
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

    is_template = path.suffix.lower() in TEMPLATE_SUFFIXES
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            where = f"line {number} of {path}"
            term = _tidy(
                line.strip(), where, MAX_TEMPLATE_LENGTH if is_template else MAX_TERM_LENGTH
            )
            # Spreadsheets quote a cell that has a comma.
            if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', term):
                term = quoted[1].replace('""', '"')
            if is_template:
                for choice in _expand(term):  # a {slot} is not a word
                    yield from (_tidy(part, where) for part in re.split(r"\{[^}]*\}", choice))
            else:
                yield term


def _expand(template: str) -> list[str]:
    """`(desk|floor) lamp [two]` stands for four terms."""
    outer: list[tuple[list[str], list[str]]] = []
    earlier: list[str] = []  # from before the last `|` of this group
    current = [""]
    for part in re.split(r"([()[\]|])", template):
        if part in ("(", "["):
            outer.append((earlier, current))
            earlier, current = [], [""]
        elif part == "|":
            earlier, current = earlier + current, [""]
        else:
            endings = [part]
            if part in (")", "]") and outer:
                endings = earlier + current + [""] * (part == "]")
                earlier, current = outer.pop()
            if len(earlier) + len(current) * len(endings) > MAX_TERMS:
                raise LimitError(TOO_MANY)
            current = [start + ending for start in current for ending in endings]
    return [template] if outer else earlier + current
