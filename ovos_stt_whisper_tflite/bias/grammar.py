"""Follows text, letter by letter, through the known sentences of one language."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..languages import written_without_spaces
from ..results import Match
from .automaton import Automaton, Node, Open
from .spelling import BREAK, MINUS, NUMBER_START, Spelling

MOST_PLACES = 200  # at once; only templates built to be ambiguous come near it
# How far an open slot has got.
AWAITS_BREAK, READY, FILLED = "", "ready", "filled"


class Place(NamedTuple):
    """One way to stand in the automaton."""

    node: Node | Open
    letters: str  # of the word under way; in an open slot, how far that has got
    returns: tuple[Node, ...]  # where to go on after each slot that it is in


class Part(NamedTuple):
    """A known word, or all that an open slot took."""

    stop: int  # in the letters
    written: str | None  # None for a slot


class Trail(NamedTuple):
    """How the letters so far lead to a place."""

    open_letters: int = 0  # that slots took, other than digits
    parts: tuple[Part, ...] = ()

    def then(self, stop: int, written: str | None) -> Trail:
        return Trail(self.open_letters, (*self.parts, Part(stop, written)))


Places = dict[Place, Trail]


class Position:
    """Every place that some letters lead to, each by the trail that leaves least to open slots."""

    __slots__ = ("_last", "_next", "length", "places")

    def __init__(self, length: int = 0, last: str = BREAK) -> None:
        self.places: Places = {}
        self.length, self._last = length, last
        self._next: dict[str, Position] = {}

    def after(self, letters: str) -> Position:
        """It has no places if no sentence goes on so."""
        position = self
        if self._last.isdigit() and letters.startswith(NUMBER_START):
            letters = letters[1:]  # the same number goes on
        for letter in letters:
            if not position.places:
                break
            position = position._next.get(letter) or position._step(letter)
        return position

    @property
    def open_letters(self) -> int:
        return min(trail.open_letters for trail in self.places.values())

    @property
    def sentence(self) -> Trail | None:
        """The trail of a whole sentence, once a BREAK has ended its last word."""
        ends = [trail for place, trail in self.places.items() if _is_end(place)]
        known = [trail for trail in ends if _has_known_words(trail)]
        return min(known, key=_open_letters, default=None)

    @property
    def match(self) -> Match:
        """Once a BREAK has ended the last word."""
        sentence = self.sentence
        if not self.places:
            return Match.NONE
        # Any text can go on in some open slot, so only the closest readings count.
        closest = sentence.open_letters if sentence else self.open_letters
        going_on = [
            place
            for place, trail in self.places.items()
            if trail.open_letters <= closest and _has_known_words(trail)
            if _can_go_on(place, trail)
        ]
        if sentence:
            return Match.EXTENDABLE if going_on else Match.WHOLE
        is_opening = any(
            place.node is not Open.WORDS or place.letters != FILLED for place in going_on
        )
        return Match.OPENING if is_opening else Match.NONE

    def _step(self, letter: str) -> Position:
        following = self._next[letter] = Position(self.length + 1, letter)
        for place, trail in self.places.items():
            if isinstance(place.node, Node):
                following._spell(place.node, place, trail)
            elif place.node is Open.WORDS:
                following._take_word(place, trail)
            else:
                following._take_digit(place, trail)
        return following

    def _spell(self, node: Node, place: Place, trail: Trail) -> None:
        if self._last == BREAK:
            self._keep(place, trail)
            return
        letters = place.letters + self._last
        if node.exits.has_key_from(letters):
            words = node.exits.words.get(letters, ())
            self._keep(Place(node, letters, place.returns), trail)
            for written, after in words:
                self.arrive(after, place.returns, trail.then(self.length, written))

    def _take_word(self, place: Place, trail: Trail) -> None:
        """A slot starts and ends at a break: "playground" is not "play" and something."""
        if self._last == BREAK:
            self._keep(place._replace(letters=place.letters or READY), trail)
            if place.letters == FILLED:
                self._leave_slot(place, trail)
        elif place.letters != AWAITS_BREAK:
            open_letters = trail.open_letters + self._last.isalpha()
            self._keep(Place(Open.WORDS, FILLED, place.returns), Trail(open_letters, trail.parts))

    def _take_digit(self, place: Place, trail: Trail) -> None:
        if self._last.isdigit() and place.letters != AWAITS_BREAK:
            self._keep(place._replace(letters=FILLED), trail)
            self._leave_slot(place, trail)
        elif self._last == BREAK:
            self._keep(place, trail)
        elif self._last in (NUMBER_START, MINUS):
            self._keep(place._replace(letters=READY), trail)

    def _leave_slot(self, place: Place, trail: Trail) -> None:
        self.arrive(place.returns[-1], place.returns[:-1], trail.then(self.length, None))

    def arrive(self, node: Node, returns: tuple[Node, ...], trail: Trail) -> None:
        """Stands at `node`, and wherever it leads with no letter."""
        waiting = [(node, returns, trail)]
        for node, returns, trail in waiting:
            if not self._keep(Place(node, "", returns), trail):
                continue
            exits = node.exits
            for written, after in exits.words.get("", ()):
                waiting.append((after, returns, trail.then(self.length, written)))
            for slot, after in exits.slots.items():
                if isinstance(slot, Node):
                    waiting.append((slot, (*returns, after), trail))
                else:
                    is_ready = slot is Open.WORDS and self._last == BREAK
                    stage = READY if is_ready else AWAITS_BREAK
                    self._keep(Place(slot, stage, (*returns, after)), trail)
            if exits.is_end and returns:
                waiting.append((returns[-1], returns[:-1], trail))

    def _keep(self, place: Place, trail: Trail) -> bool:
        rival = self.places.get(place)
        if rival is None:
            is_kept = len(self.places) < MOST_PLACES
        else:
            is_kept = trail.open_letters < rival.open_letters
        if is_kept:
            self.places[place] = trail
        return is_kept


def _open_letters(trail: Trail) -> int:
    return trail.open_letters


def _is_end(place: Place) -> bool:
    node = place.node
    return isinstance(node, Node) and not place.letters and not place.returns and node.exits.is_end


def _has_known_words(trail: Trail) -> bool:
    """A template that is all slots knows nothing."""
    return any(part.written and any(map(str.isalnum, part.written)) for part in trail.parts)


def _can_go_on(place: Place, trail: Trail) -> bool:
    """With another word, and not just with an ending, as in "light[s]"."""
    if not isinstance(place.node, Node):
        return place.node is Open.WORDS or place.letters == AWAITS_BREAK
    if place.letters:
        return False
    last = (trail.parts[-1].written or " ")[-1]
    is_in_word = last.isalnum() and not written_without_spaces(last)
    exits = place.node.exits
    following = (written for key in exits.keys for written, _ in exits.words[key])
    return any(not is_in_word or not written[0].isalnum() for written in following)


class Span(NamedTuple):
    """Some characters of a text, and how a sentence writes them."""

    start: int
    stop: int
    written: str | None  # None in an open slot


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
        position = self.start()
        offsets = [0]  # in the text, after each letter
        for n, character in enumerate(text):
            is_minus = (
                character == "-" and text[n + 1 : n + 2].isdigit() and not text[n - 1 : n].strip()
            )
            position = position.after(MINUS if is_minus else self.spelling.letters(character))
            if not position.places:
                return Parse(Match.NONE)
            offsets += [n + 1] * (position.length + 1 - len(offsets))
        position = position.after(BREAK)
        sentence = position.sentence
        if not sentence:
            return Parse(position.match)
        spans = _spans(sentence.parts, [*offsets, len(text)], text)
        known = sum(len(self.spelling.key(span.written)) for span in spans if span.written)
        return Parse(position.match, spans, known, sentence.open_letters)


def _spans(parts: Sequence[Part], offsets: Sequence[int], text: str) -> list[Span]:
    """Marks and spaces that no letter stands for go with the next word, or else the last."""
    spans: list[Span] = []
    start, unheard = 0, ""
    for part in parts:
        stop = offsets[part.stop]
        if part.written is None:
            spans.append(Span(start, stop, None))
        elif stop > start:
            spans.append(Span(start, stop, unheard + part.written))
        else:
            unheard += part.written
            continue
        start, unheard = stop, ""
    last = spans.pop()
    written = last.written and last.written + unheard
    return [*spans, Span(last.start, len(text), written)]
