"""The known sentences of one language, and how a text stands to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..results import Match
from .automaton import Automaton
from .positions import Part, Position, Trail
from .spelling import BREAK, MINUS, Spelling

# With the marks that give it its value: -5, .5, 2.5, 6:45
NUMBER = re.compile(r"((?<![\w.])[-−–.])?\d+(?:[.,:/]\d+)*")
INITIALS = re.compile(r"(?<=\.\w)\.")  # the last stop of "a.m."


class Span(NamedTuple):
    """Some characters of a text, and how a sentence writes them."""

    start: int
    stop: int
    written: str | None  # None in a slot that keeps them


class Parse(NamedTuple):
    match: Match
    spans: Sequence[Span] = ()  # of a whole sentence; they cover the text
    known_letters: int = 0
    open_letters: int = 0


@dataclass(frozen=True)
class Grammar:
    """It keeps nothing of a search, so one can serve many at once."""

    spelling: Spelling
    automata: tuple[Automaton, ...]

    def has_word(self, letters: str) -> bool:
        return any(letters in automaton.words for automaton in self.automata)

    def start(self) -> Position:
        position = Position()
        for automaton in self.automata:
            position.arrive(automaton.root, (), Trail())
        return position

    def parse(self, text: str) -> Parse:
        minuses = {found.start() for found in NUMBER.finditer(text) if found[1] in ("-", "–")}
        position = self.start()
        offsets = [0]  # in the text, after each letter
        for n, character in enumerate(text):
            position = position.after(MINUS if n in minuses else self.spelling.letters(character))
            if not position.places:
                return Parse(Match.NONE)
            offsets += [n + 1] * (position.length + 1 - len(offsets))
        position = position.after(BREAK)
        sentence = position.sentence
        if not sentence:
            return Parse(position.match)
        spans = _spans(sentence.parts, [*offsets, len(text)], text)
        if not all(_is_kept(number, spans) for number in NUMBER.finditer(text)):
            return Parse(Match.NONE)
        known = sum(len(self.spelling.key(span.written)) for span in spans if span.written)
        return Parse(position.match, spans, known, sentence.open_letters)


def _spans(parts: Sequence[Part], offsets: Sequence[int], text: str) -> list[Span]:
    """A template's marks and spaces go with the next word, or else with the last."""
    spans: list[Span] = []
    start, unheard = 0, ""
    for part in parts:
        stop = offsets[part.stop]
        if part.written is None:
            stop += bool(INITIALS.match(text, stop))
            spans.append(Span(start, stop, None))
        elif part.is_known_word and stop > start:
            spans.append(Span(start, stop, unheard + part.written))
        else:
            unheard += part.written
            continue
        start, unheard = stop, ""
    last = spans.pop()
    written = last.written and last.written + unheard
    return [*spans, Span(last.start, len(text), written)]


def _is_kept(number: re.Match[str], spans: Sequence[Span]) -> bool:
    """Marks are mere breaks to the automaton, but "2.5" is not "2" and "5", nor ".5" "5"."""
    touched = [span for span in spans if span.start < number.end() and number.start() < span.stop]
    if all(span.written is None for span in touched):
        return True
    loses_its_point = number[1] == "." and number[0] not in (touched[0].written or "")
    return len(touched) == 1 and not loses_its_point
