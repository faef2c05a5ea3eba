"""Prose into text for an intent parser: lower case, no punctuation, and times that it can read."""

import re
from collections.abc import Container, Iterable, Sequence

from ..bias.respelling import Edit, Respeller
from ..languages import DOTLESS_I_CODES, DOTTED_ORDINAL_CODES
from ..results import join_phrases
from .clock_times import digit_times
from .english_numbers import english_numbers
from .english_times import english_times

GAP = "\n"  # stands where a mark stood, so that nothing moves; no phrase has one of its own
# A mark inside a word or number is part of it: 1.5, 7:30, example.org, U.S.
PUNCTUATION = re.compile(
    r"""[¿¡…"“”„«»—。，、！？；「」،؟؛۔।]|\.{2,}|(?<!\d)：|(?<!\S)[-–](?!\S)"""
    r"""|(?:[,!?;:]|(?<!\.[^\W\d])\.)(?=[.,!?;:"'“”»]*(?:\s|$))"""
)
ORDINAL = re.compile(r"(?<![\d.,:])\d{1,2}(?:\.1?\d)?(\.) ")
DOTLESS_I = str.maketrans("Iİ", "ıi")


def assistant_text(
    phrases: Sequence[str],
    code: str,
    respeller: Respeller | None = None,
    known: Iterable[tuple[int, int]] = (),
) -> str:
    """`code` is Whisper's for the language.

    The respeller's terms stay as they were listed. The `known` spans of the text keep their case.
    """
    prose = join_phrases(phrases)
    kept_stops = _ordinal_stops(phrases) if code in DOTTED_ORDINAL_CODES else ()
    text = _without_punctuation(prose, kept_stops)
    names = [Edit(start, stop, text[start:stop]) for start, stop in known]
    names += _names(prose, code, respeller) if respeller else []
    times = [
        time
        for time in _times_and_numbers(text, code)
        if not any(name.start <= time.start < name.stop for name in names)
    ]
    parts, position = [], 0
    for edit in sorted([*times, *names], key=lambda edit: edit.start):
        if edit.start >= position:  # of two that overlap, the first stands
            parts += [_plain(text[position : edit.start], code), edit.new]
            position = edit.stop
    parts.append(_plain(text[position:], code))
    return join_phrases(filter(None, map(str.strip, "".join(parts).split(GAP))))


def _times_and_numbers(text: str, code: str) -> list[Edit]:
    english = [*english_times(text), *english_numbers(text)] if code == "en" else []
    return [*english, *digit_times(text, code)]


def _names(prose: str, code: str, respeller: Respeller) -> list[Edit]:
    """Where the terms stand, which the reader has already respelled."""
    names = []
    for edit in respeller.edits(prose, code):
        # With any marks that open the term, as in ".NET", it starts before its first word.
        start = prose.find(edit.new, max(0, edit.stop - len(edit.new) - 1), edit.stop)
        if start >= 0 and any(map(str.isalpha, edit.new)):
            names.append(Edit(start, start + len(edit.new), edit.new))
    return names


def _ordinal_stops(phrases: Iterable[str]) -> set[int]:
    """Their places in the joined phrases. A stop that ends a phrase only marks the pause."""
    stops, offset = set(), 0
    for phrase in phrases:
        stops |= {offset + found.start(1) for found in ORDINAL.finditer(phrase)}
        offset += len(phrase) + 1
    return stops


def _without_punctuation(prose: str, kept: Container[int]) -> str:
    return PUNCTUATION.sub(lambda m: m[0] if m.start() in kept else GAP * len(m[0]), prose)


def _plain(text: str, code: str) -> str:
    lower = (text.translate(DOTLESS_I) if code in DOTLESS_I_CODES else text).lower()
    return lower.replace("’", "'")
