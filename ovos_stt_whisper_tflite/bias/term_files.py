"""Reads the user's vocabulary: the listed terms, text files, and OVOS .voc and .entity files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..errors import LimitError
from .lines import file_lines, tidy
from .templates import TemplateError, count_sentences, parse, phrases

MAX_TERMS = 50_000
MAX_TERM_LENGTH = 200
TEMPLATE_SUFFIXES = (".voc", ".entity")
MAX_TEMPLATE_LENGTH = 1000
TOO_MANY = f"the vocabulary has over {MAX_TERMS:,} terms; keep those that people say"


def read_terms(listed: Sequence[str], files: Sequence[Path]) -> list[str]:
    terms: dict[str, None] = {}
    tidied = (tidy(term, "vocabulary", MAX_TERM_LENGTH) for term in listed)
    for term in filter(None, chain(tidied, *map(_file_terms, files))):
        terms[term] = None
        if len(terms) > MAX_TERMS:
            raise LimitError(TOO_MANY)
    return list(terms)


def _file_terms(path: Path) -> Iterator[str]:
    if path.suffix.lower() in TEMPLATE_SUFFIXES:
        for line, where in file_lines(path, "vocabulary", MAX_TEMPLATE_LENGTH):
            yield from (tidy(term, where, MAX_TERM_LENGTH) for term in expand(line))
    else:
        yield from (term for term, _ in file_lines(path, "vocabulary", MAX_TERM_LENGTH))


def expand(line: str, most: int = MAX_TERMS) -> Iterable[str]:
    """`(desk|floor) lamp [two]` stands for four terms. A {slot} is not a word."""
    try:
        template = parse(line)
    except TemplateError:  # a name with a bracket in it
        return [line]
    if count_sentences(template) > most:
        raise LimitError(TOO_MANY)
    return phrases(template)
