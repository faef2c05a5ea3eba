"""Writes the user's terms as they were listed, wherever the text has them or a spoken form."""

import re
from collections import ChainMap
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from ..letters import WORD, fold, folded_words
from ..marks import DIGITS
from .entries import Entry
from .spelling import spelling_of
from .spoken_forms import LONGEST_NUMBER, number_variants, splits_a_number

SAFE_TO_JOIN = 6  # letters; a shorter term could swallow ordinary words, as "Meat" would "me at"
EXTRA_WORDS = 2  # that a model may split a term into, as it does "Jellyfin" into "jelly fin"
SHORT_ACRONYM = r"[A-Z]{1,3}"
SENTENCE_MARKS = ".!?"
# With whatever gives it its value: -5, $5, 5.1, 1/2, 50%
NUMBER = re.compile(rf"(?:(?<!\w)[-−.$€£]+)?{DIGITS}[%°]*")


class Edit(NamedTuple):
    start: int
    stop: int
    new: str


class Respeller:
    def __init__(self, lines: Iterable[str], beneath: "Respeller | None" = None) -> None:
        """What is `beneath` is shared, not copied, and gives way where the letters are the same."""
        self._layers: tuple[_Layer, ...] = (_Layer(lines), *(beneath._layers if beneath else ()))
        self.terms = ChainMap(*(layer.terms for layer in self._layers))  # by their folded letters
        self._most_words = max(layer.most_words for layer in self._layers)

    @property
    def own_forms(self) -> list[str]:
        """The terms and spoken forms of its own lines."""
        own = self._layers[0]
        return [*own.terms.values(), *chain.from_iterable(own.spoken_forms.values())]

    def spoken_forms(self, term: str) -> list[str]:
        return [form for layer in self._layers for form in layer.spoken_forms.get(term, ())]

    def prepare(self, code: str) -> None:
        """Does now what the first text in this language would wait for."""
        for layer in self._layers:
            layer.spoken_entries(code)

    def edits(self, text: str, code: str = "en") -> list[Edit]:
        """They do not overlap: at each word, the longest term that starts there wins.

        `code` is Whisper's for the language, in which a spoken form's numbers are read.
        """
        words = list(re.finditer(WORD, text)) if self._most_words else []
        folded = [fold(word[0]) for word in words]
        edits: list[Edit] = []
        for first, word in enumerate(words):
            if edits and word.start() < edits[-1].stop:
                continue
            within_reach = slice(first, first + self._most_words)
            if edit := self._longest_term(text, words[within_reach], folded[within_reach], code):
                edits.append(edit)
        return edits

    def _longest_term(
        self, text: str, words: list[re.Match[str]], folded: list[str], code: str
    ) -> Edit | None:
        for count in range(len(words), 0, -1):
            key, start, stop = _key(folded[:count]), words[0].start(), words[count - 1].end()
            for layer in self._layers:
                for term, spoken in layer.spoken_entries(code).get(key, ()):
                    if _is_spoken_form(text, start, stop, spoken, code):
                        return _spoken_edit(text, start, stop, term)
                if (listed := layer.terms.get(key)) and _reads_as(text[start:stop], listed):
                    edit = _edit(text, start, stop, listed)
                    return edit if edit and _keeps_numbers(text, edit) else None
        return None


class _Layer:
    """One list's entries."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.terms: dict[str, str] = {}
        self.spoken_forms: dict[str, list[str]] = {}  # by term
        self.most_words = 0
        self._by_language: dict[str, dict[str, list[tuple[str, str]]]] = {}
        for term, spoken in map(Entry.parse, lines):
            if words := folded_words(term):
                self.terms[_key(words)] = term
                self.most_words = max(self.most_words, len(words) + EXTRA_WORDS)
            if spoken:
                self.spoken_forms.setdefault(term, []).append(spoken)
                self.most_words = max(self.most_words, len(folded_words(spoken)) + LONGEST_NUMBER)

    def spoken_entries(self, code: str) -> dict[str, list[tuple[str, str]]]:
        """Each term with a way to write its spoken form, by the letters of that; as typed first."""
        if code not in self._by_language:
            typed = [(term, form) for term, forms in self.spoken_forms.items() for form in forms]
            spelling = spelling_of(code)
            others = [(t, other) for t, form in typed for other in number_variants(form, spelling)]
            by_key: dict[str, list[tuple[str, str]]] = {}
            for term, form in (*typed, *others):
                by_key.setdefault(_key(folded_words(form)), []).append((term, form))
            self._by_language[code] = by_key
        return self._by_language[code]


def _key(words: list[str]) -> str:
    """Their letters. Only digits are kept apart, so "Room 1.2" and "Room 12" can both be listed."""
    key = ""
    for word in words:
        key += f" {word}" if key[-1:].isdigit() and word[:1].isdigit() else word
    return key


def _keeps_numbers(text: str, edit: Edit) -> bool:
    """A term may respell words, but "5-1" is not "5.1", and "50" is not "50%"."""
    before, after = text[max(0, edit.start - 2) : edit.start], text[edit.stop : edit.stop + 2]
    said = text[edit.start : edit.stop]
    return NUMBER.findall(before + said + after) == NUMBER.findall(before + edit.new + after)


def _reads_as(said: str, term: str) -> bool:
    """Given the same letters: whether it is the term, rather than ordinary words."""
    if any(mark not in term for mark in re.findall(r"[^\w\s,'’-]", said)):
        return False
    if re.fullmatch(SHORT_ACRONYM, term) and said.islower():
        return False  # "us" is not "US", which Whisper would have written so itself
    inner_breaks = len(re.findall(r"[a-z][A-Z]|[^\W\d]\d", term))  # SomaFM, R2D2
    if len(folded_words(said)) <= len(folded_words(term)) + inner_breaks:
        return True
    has_little_word = re.search(r"\b[a-z]{1,2}\b", said)  # "to get her" is not "Together"
    return len(term) >= SAFE_TO_JOIN and not has_little_word


def _edit(text: str, start: int, stop: int, term: str) -> Edit | None:
    """A title's closing mark, as in "Help!", replaces the sentence's own."""
    if re.match(WORD, term[-1]):
        return Edit(start, stop, term)
    after = text[stop:]
    rest = after.lstrip(SENTENCE_MARKS + term[-1])
    if term[-1] in SENTENCE_MARKS and text[start:stop].islower():
        # Where the mark would break up the sentence or undo a question, it is an ordinary word.
        sentence_goes_on = bool(after) and rest == after
        if sentence_goes_on or (after.startswith("?") and term[-1] != "?"):
            return None
    return Edit(start, len(text) - len(rest), term)


def _is_spoken_form(text: str, start: int, stop: int, spoken: str, code: str) -> bool:
    """Given the same letters. The term may have other ones, so a slip would change the sense."""
    said = text[start:stop]
    if not _reads_as(said, spoken) or ("," in said and "," not in spoken):
        return False  # "the first one, live from Berlin"
    if not _keeps_numbers(text, Edit(start, stop, spoken)):
        return False
    in_digits = [range(found.start() + 1, found.end()) for found in NUMBER.finditer(text)]
    return not any(
        splits_a_number(text, edge, spelling_of(code)) or any(edge in each for each in in_digits)
        for edge in (start, stop)
    )


def _spoken_edit(text: str, start: int, stop: int, term: str) -> Edit:
    rest = text[stop:].lstrip(SENTENCE_MARKS) if term[-1] in SENTENCE_MARKS else text[stop:]
    return Edit(start, len(text) - len(rest), term)
