"""The user's own names: a bonus for hypotheses that say them, and their spelling in the text."""

import re
import string
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

BONUS_PER_BYTE = 0.8  # in nats
MAX_BONUS = 7.0
SEPARATORS = (string.whitespace + string.punctuation).encode()
FIRST_UNSPACED_BYTE = 0xE0  # UTF-8 of the scripts that write no spaces: Thai, Chinese, Japanese
SAFE_TO_JOIN = 8  # letters; a shorter term could swallow ordinary words, as "Meat" would "me at"
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


class Match(NamedTuple):
    """How far a hypothesis has got with the listed terms."""

    prefixes: tuple[bytes, ...] = ()  # terms under way
    earned: float = 0.0  # by terms completed
    advanced: float = 0.0  # on terms under way; taken back if they are not completed

    @property
    def bonus(self) -> float:
        return self.earned + self.advanced


class Vocabulary:
    def __init__(self, terms: Iterable[str]) -> None:
        self._spellings = {"".join(_words(term)): term for term in terms if _words(term)}
        self._most_words = max((len(_words(t)) for t in self._spellings.values()), default=0) + 2
        # bytes.lower() only knows ASCII, so other alphabets need their capitals listed.
        self._keys = sorted(
            {
                _key(form.encode())
                for term in self._spellings.values()
                for form in (term, term.lower(), term.title(), term.capitalize(), _fold(term))
            }
        )

    def __bool__(self) -> bool:
        return bool(self._keys)

    def advance(self, match: Match, piece: bytes) -> Match:
        """`match` after one more token; an empty `piece` ends the text."""
        letters = _key(piece)
        prefixes, earned = match.prefixes, match.earned
        if not piece or piece[0] in SEPARATORS or piece[0] >= FIRST_UNSPACED_BYTE:
            completed = [prefix for prefix in prefixes if self._next_key(prefix) == prefix]
            if completed:
                # A longer term that began with this one has been paid for this far.
                earned, prefixes = earned + _bonus(completed[0]), ()
            prefixes = (*prefixes, b"") if piece else ()
        grown = (prefix + letters for prefix in prefixes)
        prefixes = tuple(dict.fromkeys(p for p in grown if self._next_key(p).startswith(p)))
        return Match(prefixes, earned, _bonus(prefixes[0]) if prefixes else 0.0)

    def _next_key(self, prefix: bytes) -> bytes:
        index = bisect_left(self._keys, prefix)
        return self._keys[index] if index < len(self._keys) else b""

    def respellings(self, text: str) -> list[tuple[int, int, str]]:
        """Where `text` says a listed term: start, stop, and the term as it was listed."""
        words = list(WORD.finditer(text))
        folded = [_fold(word[0]) for word in words]
        found, first = [], 0
        while first < len(words):
            following = first + 1
            for last in reversed(range(first, min(first + self._most_words, len(words)))):
                term = self._spellings.get("".join(folded[first : last + 1]))
                start, stop = words[first].start(), words[last].end()
                if term and _reads_as(text[start:stop], term):
                    # "Help!" must not end up as "Help!." or "Help!!"
                    if not term[-1].isalnum():
                        stop = len(text) - len(text[stop:].lstrip(".!?" + term[-1]))
                    found.append((start, stop, term))
                    following = last + 1
                    break
            first = following
        return found


def _reads_as(said: str, term: str) -> bool:
    """Given the same letters: whether the breaks between them allow it to be the term."""
    if any(mark not in term for mark in re.findall(r"[^\w\s'’-]", said)):
        return False
    parts = len(_words(term)) + len(re.findall(r"[a-z][A-Z]|[^\W\d]\d", term))
    return len(_words(said)) <= parts or len(term) >= SAFE_TO_JOIN


def _bonus(prefix: bytes) -> float:
    return min(MAX_BONUS, BONUS_PER_BYTE * len(prefix))


def _key(text: bytes) -> bytes:
    return text.lower().translate(None, SEPARATORS)


def _fold(text: str) -> str:
    """Without case, or the accents of Latin letters."""
    decomposed = unicodedata.normalize("NFD", text.casefold().replace("’", "'"))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", decomposed))


def _words(text: str) -> list[str]:
    return WORD.findall(_fold(text))
