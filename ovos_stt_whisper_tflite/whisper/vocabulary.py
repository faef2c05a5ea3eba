"""The user's own names: a bonus for hypotheses that say them, and their spelling in the text."""

import math
import re
import string
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

# In nats. Whisper underrates a term the more, the longer it is and the more its words must be
# pieced together from several tokens. In a longer list, each is less likely to be the one said.
BONUS_PER_BYTE = 0.8
BONUS_PER_JOIN = 4.0
MAX_BONUS = 12.0  # for the bytes, and again for the joins
SHORT_LIST = 20
DISCOUNT = 1.0  # for each factor of e beyond a short list
PATIENCE = 6.0  # how much further behind a hypothesis may be while a term is under way
SEPARATORS = (string.whitespace + string.punctuation).encode()
FIRST_UNSPACED_BYTE = 0xE0  # UTF-8 of the scripts that write no spaces: Thai, Chinese, Japanese
SAFE_TO_JOIN = 6  # letters; a shorter term could swallow ordinary words, as "Meat" would "me at"
# To `re`, the vowel signs of Hindi, Thai and the like are not letters.
SIGNS = "".join(c for c in map(chr, range(0x300, 0x1B00)) if unicodedata.category(c)[0] == "M")
SYLLABLES = "\u3041-\u30fa\u30fc-\u9fff\uac00-\ud7a3"  # names join these with no space between
LETTER = rf"(?:[^\W_{SYLLABLES}]|[{SIGNS}])"
WORD = rf"[{SYLLABLES}]|{LETTER}+(?:['’]{LETTER}+)*"  # slow to compile, and not always needed


class Match(NamedTuple):
    """How far a hypothesis has got with the listed terms."""

    prefixes: tuple[tuple[bytes, int], ...] = ()  # terms under way, each with its joins
    said: tuple[tuple[bytes, float], ...] = ()  # terms completed, each with its bonus
    earned: float = 0.0  # by those
    advanced: float = 0.0  # on terms under way; taken back if they are not completed

    @property
    def bonus(self) -> float:
        return self.earned + self.advanced


class Vocabulary:
    def __init__(self, terms: Iterable[str]) -> None:
        self._spellings = {"".join(_words(term)): term for term in terms if _words(term)}
        self._most_words = max((len(_words(t)) for t in self._spellings.values()), default=0) + 2
        self._discount = DISCOUNT * math.log(max(1, len(self._spellings) / SHORT_LIST))
        self.patience = max(0.0, PATIENCE - self._discount)
        self._keys = sorted({key for term in self._spellings.values() for key in _keys(term)})

    def __bool__(self) -> bool:
        return bool(self._keys)

    def advance(self, match: Match, piece: bytes) -> Match:
        """`match` after one more token; an empty `piece` ends the text."""
        prefixes, said, earned, _ = match
        new_word = not piece or piece[0] in SEPARATORS or piece[0] >= FIRST_UNSPACED_BYTE
        if new_word:
            for prefix, joins in prefixes:
                if prefix and self._next_key(prefix) == prefix:
                    bonus = self._bonus(prefix, joins, said)
                    said, earned = (*said, (prefix, bonus)), earned + bonus
                    break
            prefixes = (*prefixes, (b"", 0)) if piece else ()
        letters, grown = letters_of(piece), {}
        for prefix, joins in prefixes:
            if self._next_key(longer := prefix + letters).startswith(longer):
                grown[longer] = joins + bool(prefix and not new_word)
        prefixes = tuple(grown.items())
        return Match(prefixes, said, earned, self._bonus(*prefixes[0], said) if prefixes else 0.0)

    def _bonus(self, prefix: bytes, joins: int, said: tuple[tuple[bytes, float], ...]) -> float:
        due = min(MAX_BONUS, BONUS_PER_BYTE * len(prefix)) + min(MAX_BONUS, BONUS_PER_JOIN * joins)
        # Nothing is paid twice: not a term inside a longer one, nor a repeat, which would loop.
        paid = sum(bonus for term, bonus in said if term in prefix or prefix in term)
        return max(0.0, due - self._discount - paid)

    def _next_key(self, prefix: bytes) -> bytes:
        index = bisect_left(self._keys, prefix)
        return self._keys[index] if index < len(self._keys) else b""

    def respellings(self, text: str) -> list[tuple[int, int, str]]:
        """Where `text` says a listed term: start, stop, and the term as it was listed."""
        words = list(re.finditer(WORD, text))
        folded = [_fold(word[0]) for word in words]
        found, first = [], 0
        while first < len(words):
            following = first + 1
            for last in reversed(range(first, min(first + self._most_words, len(words)))):
                term = self._spellings.get("".join(folded[first : last + 1]))
                start, stop = words[first].start(), words[last].end()
                if term and _reads_as(text[start:stop], term):
                    # "Help!" must not end up as "Help!." or "Help!!"
                    if not re.match(WORD, term[-1]):
                        stop = len(text) - len(text[stop:].lstrip(".!?" + term[-1]))
                    found.append((start, stop, term))
                    following = last + 1
                    break
            first = following
        return found


def _keys(term: str) -> set[bytes]:
    """The letters that the decoder may write for it, without the dashes or emoji of a title."""
    plain = " ".join(re.findall(WORD, term)).replace("’", "'")
    # bytes.lower() only knows ASCII, so other alphabets need their capitals listed.
    forms = {plain, plain.lower(), plain.title(), plain.capitalize(), _fold(plain)}
    return {letters_of(form.encode()) for form in forms}


def _reads_as(said: str, term: str) -> bool:
    """Given the same letters: whether the breaks between them allow it to be the term."""
    if any(mark not in term for mark in re.findall(r"[^\w\s,'’-]", said)):
        return False
    parts = len(_words(term)) + len(re.findall(r"[a-z][A-Z]|[^\W\d]\d", term))
    return len(_words(said)) <= parts or len(term) >= SAFE_TO_JOIN


def letters_of(text: bytes) -> bytes:
    return text.lower().translate(None, SEPARATORS)


def _fold(text: str) -> str:
    """Without case, or the accents of Latin letters."""
    decomposed = unicodedata.normalize("NFD", text.casefold().replace("’", "'"))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", decomposed))


def _words(text: str) -> list[str]:
    return re.findall(WORD, _fold(text))
