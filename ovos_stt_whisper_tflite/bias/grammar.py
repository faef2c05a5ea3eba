"""The known sentences of one language, and how a text stands to them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

from ..marks import DIGITS
from ..results import Match
from .automaton import Automaton
from .positions import Part, Position, Trail
from .respelling import Edit, Respeller
from .spelling import BREAK, MINUS, Spelling

# With the marks that give it its value: -5, .5, 2.5, 6:45
NUMBER = re.compile(rf"((?<![\w.])[-−–.])?{DIGITS}")
INITIALS = re.compile(r"(?<=\.\w)\.")  # the last stop of "a.m."
# Whisper writes either form for both, and OVOS takes one for the other.
CONTRACTION = re.compile(r"(?i)\b(what|when|where|who|how|it|that|there)(?:(['’]s)| is)\b")
MOST_WORDINGS = 16  # of one text, with its terms as they are spoken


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
    ends_in_open_slot: bool = False


@dataclass(frozen=True)
class Grammar:
    """It keeps nothing of a search, so one can serve many at once."""

    spelling: Spelling
    automata: tuple[Automaton, ...]
    final: frozenset[str] = frozenset()  # the keys of sentences that count as whole, come what may
    respeller: Respeller | None = None  # that has written the text

    def has_word(self, letters: str) -> bool:
        return any(letters in automaton.words for automaton in self.automata)

    def start(self) -> Position:
        position = Position()
        for automaton in self.automata:
            position.arrive(automaton.root, (), Trail())
        return position

    def recognise(self, text: str) -> Parse:
        """A term with a spoken form stays as it is written, whichever of the two a sentence has."""
        parse = self._parse_either_contraction(text)
        terms = self._spoken_terms(text)
        if not terms:
            return parse
        parse = parse._replace(spans=[_sparing(span, terms) for span in parse.spans])
        others = map(self._parse_either_contraction, islice(_wordings(text, terms), MOST_WORDINGS))
        return max([parse, *(other._replace(spans=()) for other in others)], key=_closeness)

    def _spoken_terms(self, text: str) -> dict[Edit, list[str]]:
        """Where they stand, and their spoken forms."""
        if not self.respeller:
            return {}
        edits = self.respeller.edits(text, self.spelling.code)
        return {edit: forms for edit in edits if (forms := self.respeller.spoken_forms(edit.new))}

    def _parse_either_contraction(self, text: str) -> Parse:
        """As `parse`, but "what's" may stand for "what is", or the reverse. It stays as heard."""
        parse = self.parse(text)
        if self.spelling.code != "en" or not CONTRACTION.search(text):
            return parse
        other = self.parse(CONTRACTION.sub(lambda m: m[1] + (" is" if m[2] else "'s"), text))
        return other._replace(spans=()) if _closeness(other) > _closeness(parse) else parse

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
        match = Match.WHOLE if self.spelling.key(text) in self.final else position.match
        is_open = sentence.ends_in_open_slot
        return Parse(match, spans, known, sentence.open_letters, is_open)


def _wordings(text: str, terms: dict[Edit, list[str]]) -> Iterator[str]:
    """The text with each term as it is spoken, or as it is written."""
    for choices in product(*([*forms, edit.new] for edit, forms in terms.items())):
        wording = text
        for edit, choice in reversed(list(zip(terms, choices, strict=True))):
            wording = wording[: edit.start] + choice + wording[edit.stop :]
        yield wording


def _sparing(span: Span, terms: Iterable[Edit]) -> Span:
    touches_one = any(span.start < term.stop and term.start < span.stop for term in terms)
    return span._replace(written=None) if touches_one else span


def _closeness(parse: Parse) -> int:
    if parse.match.is_sentence:
        return 2 if parse.open_letters else 3
    return 1 if parse.match is Match.OPENING else 0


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
