"""Writes the user's terms as they were listed, wherever the text has the same letters."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..letters import WORD, fold, folded_words

SAFE_TO_JOIN = 6  # letters; a shorter term could swallow ordinary words, as "Meat" would "me at"
EXTRA_WORDS = 2  # that a model may split a term into, as it does "Jellyfin" into "jelly fin"
SHORT_ACRONYM = r"[A-Z]{1,3}"
SENTENCE_MARKS = ".!?"
# With whatever gives it its value: -5, $5, 5.1, 1/2, 50%
NUMBER = re.compile(r"(?:(?<!\w)[-−.$€£]+)?\d+(?:[.,:/]\d+)*[%°]*")


class Edit(NamedTuple):
    start: int
    stop: int
    new: str


class Respeller:
    def __init__(self, terms: Iterable[str]) -> None:
        self.terms: dict[str, str] = {}  # by their folded letters
        self._most_words = 0
        for term in terms:
            if words := folded_words(term):
                self.terms[_key(words)] = term
                self._most_words = max(self._most_words, len(words) + EXTRA_WORDS)

    def edits(self, text: str) -> list[Edit]:
        """They do not overlap: at each word, the longest term that starts there wins."""
        words = list(re.finditer(WORD, text)) if self.terms else []
        folded = [fold(word[0]) for word in words]
        edits: list[Edit] = []
        for first, word in enumerate(words):
            if edits and word.start() < edits[-1].stop:
                continue
            within_reach = slice(first, first + self._most_words)
            if edit := self._longest_term(text, words[within_reach], folded[within_reach]):
                edits.append(edit)
        return edits

    def _longest_term(
        self, text: str, words: list[re.Match[str]], folded: list[str]
    ) -> Edit | None:
        for count in range(len(words), 0, -1):
            term = self.terms.get(_key(folded[:count]))
            start, stop = words[0].start(), words[count - 1].end()
            if term and _reads_as(text[start:stop], term):
                edit = _edit(text, start, stop, term)
                return edit if edit and _keeps_numbers(text, edit) else None
        return None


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
