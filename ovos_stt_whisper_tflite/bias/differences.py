"""Where two readings of one phrase have different words."""

import codecs
import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..logistic import NEGLIGIBLE
from .spelling import BREAK, NUMBER_START, Spelling

LONGEST_NUMBER = 5  # words: "quatre vingt dix sept"


class Token(NamedTuple):
    place: int  # among the tokens of both readings
    piece: bytes
    log_prob: float
    regret: float  # nats below the likeliest token in its place
    certainty: float  # the probability of its letters, whatever their case
    rivals: tuple[bytes, ...] = ()  # the pieces that were about as likely in its place, or likelier


class HeardWord(NamedTuple):
    letters: str
    tokens: tuple[Token, ...]  # with the marks that follow it
    number: str | None = None  # its value, if it is one

    @property
    def doubt(self) -> float:
        """In nats."""
        return -sum(math.log(max(token.certainty, NEGLIGIBLE)) for token in self.tokens)


class Stretch(NamedTuple):
    """The same part of the phrase, in each reading."""

    free: Sequence[HeardWord]
    known: Sequence[HeardWord]

    @property
    def differs(self) -> bool:
        same_words = _keys(self.free) == _keys(self.known)
        return not same_words and letters_in(self.free) != letters_in(self.known)


def align(free: Sequence[Token], known: Sequence[Token], spelling: Spelling) -> list[Stretch]:
    ours, theirs = (_with_numbers(_words(tokens, spelling), spelling) for tokens in (free, known))
    edits = SequenceMatcher(None, _keys(ours), _keys(theirs), autojunk=False).get_opcodes()
    return [Stretch(ours[a:b], theirs[c:d]) for _, a, b, c, d in edits]


def letters_in(words: Sequence[HeardWord]) -> str:
    return "".join(word.letters for word in words)


def _keys(words: Sequence[HeardWord]) -> list[str]:
    return [word.number or word.letters for word in words]


def _words(tokens: Sequence[Token], spelling: Spelling) -> list[HeardWord]:
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")  # characters can span tokens
    words = [HeardWord("", ())]
    is_ended = False
    for token in tokens:
        letters = spelling.letters(re.sub("['’]", "", decoder.decode(token.piece)))
        key, last = letters.replace(BREAK, ""), words[-1]
        is_ended = is_ended or letters.startswith(BREAK)
        if key and last.letters and is_ended:
            words.append(HeardWord(key, (token,)))
        else:
            key = key.removeprefix(NUMBER_START) if last.letters[-1:].isdigit() else key
            words[-1] = HeardWord(last.letters + key, (*last.tokens, token))
        is_ended = letters.endswith(BREAK) if letters else is_ended
    return words


def _with_numbers(words: Sequence[HeardWord], spelling: Spelling) -> list[HeardWord]:
    """A spelled number becomes one word, with the same value as its digits."""
    joined, start = [], 0
    while start < len(words):
        word, length = words[start], 1
        if NUMBER_START in word.letters:
            word = word._replace(number=word.letters)
        for count in range(1, LONGEST_NUMBER + 1):
            parts = words[start : start + count]
            if (value := spelling.number(letters_in(parts))) is not None:
                tokens = tuple(token for part in parts for token in part.tokens)
                word = HeardWord(letters_in(parts), tokens, f"{NUMBER_START}{value}")
                length = len(parts)
        joined.append(word)
        start += length
    return joined
