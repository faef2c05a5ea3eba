"""Follows letters through an automaton, by every way at once."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from ..languages import written_without_spaces
from ..results import Match
from .automaton import Node, Open
from .spelling import BREAK, MINUS, NUMBER_START, is_spoken

MOST_PLACES = 500  # at once; only templates built to be ambiguous come near it

Returns = tuple[Node, ...]  # where to go on after each slot that a place is in


class InWord(NamedTuple):
    node: Node
    letters: str  # of the word under way
    returns: Returns


class Stage(Enum):
    AHEAD = auto()  # of the break, or the number, that it starts with
    READY = auto()
    FILLING = auto()
    PAUSED = auto()  # between two of its words


class InSlot(NamedTuple):
    kind: Open
    stage: Stage
    returns: Returns


Place = InWord | InSlot


class Part(NamedTuple):
    """A known word, or all that a slot took."""

    stop: int  # in the letters
    written: str | None  # None to leave it as it was heard
    is_open: bool = False  # if any words would have done

    @property
    def is_known_word(self) -> bool:
        return any(map(is_spoken, self.written or ""))


class Trail(NamedTuple):
    """How the letters so far lead to a place."""

    open_letters: int = 0  # that slots took, other than digits
    parts: tuple[Part, ...] = ()

    def then(self, part: Part) -> Trail:
        return Trail(self.open_letters, (*self.parts, part))

    @property
    def has_known_words(self) -> bool:
        """A template that is all slots knows nothing."""
        return any(part.is_known_word for part in self.parts)

    @property
    def ends_in_open_slot(self) -> bool:
        spoken = [part for part in self.parts if part.written is None or part.is_known_word]
        return spoken[-1].is_open


class Position:
    """Every place that some letters lead to, each by the trail that leaves least to open slots."""

    __slots__ = ("_last", "_next", "length", "places")

    def __init__(self, length: int = 0, last: str = BREAK) -> None:
        self.places: dict[Place, Trail] = {}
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
        return min((trail.open_letters for trail in self.places.values()), default=0)

    @property
    def sentence(self) -> Trail | None:
        """The trail of a whole sentence, once a BREAK has ended its last word."""
        ends = (trail for place, trail in self.places.items() if _is_end(place))
        known = (trail for trail in ends if trail.has_known_words)
        return min(known, key=lambda trail: trail.open_letters, default=None)

    @property
    def match(self) -> Match:
        """Once a BREAK has ended the last word."""
        sentence = self.sentence
        # Any text can go on in some open slot, so only the closest readings count.
        closest = (sentence or self).open_letters
        going_on = [
            trail
            for place, trail in self.places.items()
            if trail.open_letters <= closest and trail.has_known_words and _goes_on(place, trail)
        ]
        if sentence:
            return Match.EXTENDABLE if going_on or sentence.ends_in_open_slot else Match.WHOLE
        is_opening = any(not trail.ends_in_open_slot for trail in going_on)
        return Match.OPENING if is_opening else Match.NONE

    def arrive(self, node: Node, returns: Returns, trail: Trail) -> None:
        """Stands at `node`, and wherever it leads with no letter."""
        waiting = [(node, returns, trail)]
        for node, returns, trail in waiting:
            if not self._keep(InWord(node, "", returns), trail):
                continue
            exits = node.exits
            for written, after in exits.words.get("", ()):
                waiting.append((after, returns, trail.then(Part(self.length, written))))
            for slot, after in exits.slots.items():
                if isinstance(slot, Node):
                    waiting.append((slot, (*returns, after), trail))
                else:
                    is_ready = slot is Open.WORDS and self._last == BREAK
                    stage = Stage.READY if is_ready else Stage.AHEAD
                    self._keep(InSlot(slot, stage, (*returns, after)), trail)
            if exits.is_end and returns:
                waiting.append((returns[-1], returns[:-1], trail))

    def _step(self, letter: str) -> Position:
        following = self._next[letter] = Position(self.length + 1, letter)
        for place, trail in self.places.items():
            if isinstance(place, InWord):
                following._spell(place, trail)
            elif place.kind is Open.WORDS:
                following._take_word(place, trail)
            else:
                following._take_digit(place, trail)
        return following

    def _spell(self, place: InWord, trail: Trail) -> None:
        if self._last == BREAK:
            self._keep(place, trail)
            return
        node, letters, returns = place.node, place.letters + self._last, place.returns
        if node.exits.has_key_from(letters):
            self._keep(InWord(node, letters, returns), trail)
            for written, after in node.exits.words.get(letters, ()):
                self.arrive(after, returns, trail.then(Part(self.length, written)))

    def _take_word(self, place: InSlot, trail: Trail) -> None:
        """A slot starts and ends at a break: "playground" is not "play" and something."""
        if self._last == BREAK:
            is_empty = place.stage in (Stage.AHEAD, Stage.READY)
            self._keep(place._replace(stage=Stage.READY if is_empty else Stage.PAUSED), trail)
            if place.stage is Stage.FILLING:
                self._leave(place, trail.then(Part(self.length - 1, None, is_open=True)))
        elif place.stage is not Stage.AHEAD:
            longer = Trail(trail.open_letters + self._last.isalpha(), trail.parts)
            self._keep(InSlot(Open.WORDS, Stage.FILLING, place.returns), longer)

    def _take_digit(self, place: InSlot, trail: Trail) -> None:
        if self._last.isdigit() and place.stage is not Stage.AHEAD:
            self._keep(place._replace(stage=Stage.FILLING), trail)
            self._leave(place, trail.then(Part(self.length, None)))
        elif self._last == BREAK:
            self._keep(place, trail)
        elif self._last in (NUMBER_START, MINUS):
            self._keep(place._replace(stage=Stage.READY), trail)

    def _leave(self, slot: InSlot, trail: Trail) -> None:
        self.arrive(slot.returns[-1], slot.returns[:-1], trail)

    def _keep(self, place: Place, trail: Trail) -> bool:
        rival = self.places.get(place)
        if rival is None:
            is_kept = len(self.places) < MOST_PLACES
        else:
            is_kept = trail.open_letters < rival.open_letters
        if is_kept:
            self.places[place] = trail
        return is_kept


def _is_end(place: Place) -> bool:
    if isinstance(place, InSlot) or place.letters or place.returns:
        return False
    return place.node.exits.is_end


def _goes_on(place: Place, trail: Trail) -> bool:
    """With another word, and not just an ending, as in "light[s]", or more of the same slot."""
    if isinstance(place, InSlot):
        return place.stage in (Stage.AHEAD, Stage.READY)
    if place.letters:
        return False
    last = (trail.parts[-1].written or " ")[-1]
    is_in_word = last.isalnum() and not written_without_spaces(last)
    exits = place.node.exits
    following = (written or " " for key in exits.keys for written, _ in exits.words[key])
    return any(not is_in_word or not written[0].isalnum() for written in following)
