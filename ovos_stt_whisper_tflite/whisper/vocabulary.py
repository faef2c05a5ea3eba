"""The user's own names: a bonus for hypotheses that say them, and their spelling in the text."""

import math
import re
import string
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

# A term is forgiven most of what its tokens cost. So it beats a garbled reading but seldom a
# clear one: "turn on the lights" cannot spend its easy words on turning "off" into "on".
FORGIVEN = 0.75
JOIN_REWARD, REWARDED_JOINS = 0.75, 3  # nats; a name of several tokens has no likely spelling
# A short term has a low ceiling, and lower in a long list, where it is less likely to be meant.
CEILING_PER_BYTE, CEILING_PER_JOIN = 0.8, 4.0
SHORT_LIST = 20
SEPARATORS = (string.whitespace + string.punctuation).encode()
FIRST_UNSPACED_BYTE = 0xE0  # UTF-8 of the scripts that write no spaces: Thai, Chinese, Japanese
SAFE_TO_JOIN = 6  # letters; a shorter term could swallow ordinary words, as "Meat" would "me at"
SHORT_ACRONYM = r"[A-Z]{1,3}"
# To `re`, the vowel signs of Hindi, Thai and the like are not letters.
SIGNS = "".join(c for c in map(chr, range(0x300, 0x1B00)) if unicodedata.category(c)[0] == "M")
SYLLABLES = "\u3041-\u30fa\u30fc-\u9fff\uac00-\ud7a3"  # names join these with no space between
LETTER = rf"(?:[^\W_{SYLLABLES}]|[{SIGNS}+#])"  # C++ is not C
WORD = rf"[{SYLLABLES}]|{LETTER}+(?:['’]{LETTER}+)*"  # slow to compile, and not always needed


class Prefix(NamedTuple):
    """A term under way."""

    letters: bytes = b""
    joins: int = 0  # of tokens within a word
    cost: float = 0.0  # of its tokens, in nats


class Match(NamedTuple):
    """How far a hypothesis has got with the listed terms."""

    prefixes: tuple[Prefix, ...] = ()
    said: tuple[tuple[bytes, float], ...] = ()  # terms completed, each with its bonus
    earned: float = 0.0  # by those
    advanced: float = 0.0  # on terms under way; taken back if they are not completed

    @property
    def bonus(self) -> float:
        return self.earned + self.advanced


class Vocabulary:
    def __init__(self, terms: Iterable[str]) -> None:
        worded = [(words, term) for term in terms if (words := _words(term))]
        by_letters = {"".join(words): (len(words), term) for words, term in worded}
        self._spellings = {letters: term for letters, (_, term) in by_letters.items()}
        self._most_words = max((count for count, _ in by_letters.values()), default=0) + 2
        self._discount = math.log(max(1, len(self._spellings) / SHORT_LIST))
        self._keys = sorted({key for term in self._spellings.values() for key in _keys(term)})

    def __bool__(self) -> bool:
        return bool(self._keys)

    def advance(self, match: Match, piece: bytes, log_prob: float) -> Match:
        """`match` after one more token; an empty `piece` ends the text."""
        prefixes, said, earned, _ = match
        new_word = not piece or piece[0] in SEPARATORS or piece[0] >= FIRST_UNSPACED_BYTE
        if new_word:
            for prefix in prefixes:
                if prefix.letters and self._next_key(prefix.letters) == prefix.letters:
                    bonus = self._bonus(prefix, said)
                    said, earned = (*said, (prefix.letters, bonus)), earned + bonus
                    break
            prefixes = (*prefixes, Prefix()) if piece else ()
        added, grown = letters_of(piece), {}
        for letters, joins, cost in prefixes:
            if self._next_key(longer := letters + added).startswith(longer):
                joined = bool(letters and not new_word)
                grown[longer] = Prefix(longer, joins + joined, cost - log_prob * bool(added))
        prefixes = tuple(grown.values())
        return Match(prefixes, said, earned, self._bonus(prefixes[0], said) if prefixes else 0.0)

    def _bonus(self, prefix: Prefix, said: tuple[tuple[bytes, float], ...]) -> float:
        letters, joins, cost = prefix
        ceiling = CEILING_PER_BYTE * len(letters) + CEILING_PER_JOIN * joins - self._discount
        due = min(ceiling, FORGIVEN * cost + JOIN_REWARD * min(joins, REWARDED_JOINS))
        # Nothing is paid twice: not a term inside a longer one, nor a repeat, which would loop.
        paid = sum(bonus for term, bonus in said if term in letters or letters in term)
        return max(0.0, due - paid)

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
                    found.append(_spelled(text, start, stop, term))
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
    """Given the same letters: whether it is the term, rather than ordinary words."""
    if any(mark not in term for mark in re.findall(r"[^\w\s,'’-]", said)):
        return False
    if re.fullmatch(SHORT_ACRONYM, term) and said.islower():
        return False  # "us" is not "US", which Whisper would have written so itself
    parts = len(_words(term)) + len(re.findall(r"[a-z][A-Z]|[^\W\d]\d", term))
    has_little_word = re.search(r"\b[a-z]{1,2}\b", said)  # "to get her" is not "Together"
    return len(_words(said)) <= parts or (len(term) >= SAFE_TO_JOIN and not has_little_word)


def _spelled(text: str, start: int, stop: int, term: str) -> tuple[int, int, str]:
    """A title's closing mark replaces the sentence's own, and never breaks up a sentence."""
    if not re.match(WORD, term[-1]):
        rest = text[stop:].lstrip(".!?" + term[-1])
        sentence_goes_on = bool(rest) and rest == text[stop:]
        if sentence_goes_on and text[start:stop].islower():
            term = term.rstrip(".!?")
        stop = len(text) - len(rest)
    return start, stop, term


def letters_of(text: bytes) -> bytes:
    return text.lower().translate(None, SEPARATORS)


def _fold(text: str) -> str:
    """Without case, or the accents of Latin letters."""
    decomposed = unicodedata.normalize("NFD", text.casefold().replace("’", "'"))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", decomposed))


def _words(text: str) -> list[str]:
    return re.findall(WORD, _fold(text))
