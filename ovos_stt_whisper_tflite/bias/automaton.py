"""Templates as an automaton, whose size grows with their text and not with their sentences.

Arcs are built once. The nodes that words lead to are made on first need, and only then is a run
of words split and spelled; so a long list of plain sentences costs little more than its text.
"""

from __future__ import annotations

import logging
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..letters import WORD, fold
from .lessons import Lesson
from .spelling import SPELLED_NUMBERS, Spelling
from .templates import Choice, Slot, Template, TemplateError, parse

LOG = logging.getLogger(__name__)

CROWDED = 50  # arcs; a node with more is opened ahead of need
MOST_OPENED_AHEAD = 300_000  # arcs
MAX_ENTITY_NESTING = 5
NUMBER_NAMES = ("number", "num")
FIRST_WORD = re.compile(r" ?(?:\d+(?=[%°])|[^ ]*)")


class Open(Enum):
    """What a slot takes, where no entity lists it."""

    WORDS = auto()
    DIGITS = auto()


class Arc:
    """Text or a slot, and what follows it. None is the end, and a tuple is a fork."""

    __slots__ = ("label", "rest")

    def __init__(self, label: str | Node | Open, rest: Onward) -> None:
        self.label, self.rest = label, rest


Onward = Arc | tuple["Onward", ...] | None


class Exits(NamedTuple):
    is_end: bool
    keys: list[str]  # sorted, without the empty one
    words: Mapping[str, list[tuple[str | None, Node]]]  # by key: as written, and where it leads
    slots: Mapping[Node | Open, Node]

    def has_key_from(self, letters: str) -> bool:
        place = bisect_left(self.keys, letters)
        return place < len(self.keys) and self.keys[place].startswith(letters)


class Node:
    """All that can follow some words."""

    def __init__(self, arcs: Sequence[Onward], spelling: Spelling, as_heard: bool = False) -> None:
        self.size = len(arcs)
        self._onward: Sequence[Onward] | Exits = arcs
        self._spelling, self._as_heard = spelling, as_heard

    @property
    def exits(self) -> Exits:
        """They replace the arcs, so that a sentence is held once however deep it is opened."""
        onward = self._onward  # read once, as another thread may be opening it too
        if not isinstance(onward, Exits):
            onward = self._onward = self._open(onward)
        return onward

    def _open(self, arcs: Sequence[Onward]) -> Exits:
        is_end = False
        following: defaultdict[str | Node | Open, list[Onward]] = defaultdict(list)
        for arc in _unforked(arcs):
            if arc is None:
                is_end = True
            elif isinstance(arc.label, str):
                word, more = _split_first_word(arc.label)
                following[word].append(Arc(more, arc.rest) if more else arc.rest)
            else:
                following[arc.label].append(arc.rest)

        words: dict[str, list[tuple[str | None, Node]]] = {}
        slots = {}
        for label, onward in following.items():
            node = Node(onward, self._spelling)
            if isinstance(label, str):
                for key in self._spelling.keys(label):
                    words.setdefault(key, []).append((None if self._as_heard else label, node))
            else:
                slots[label] = node
        return Exits(is_end, sorted(filter(None, words)), words, slots)


def _split_first_word(text: str) -> tuple[str, str]:
    found = FIRST_WORD.match(text)
    length = found.end() if found else len(text)
    return text[:length], text[length:]


def _unforked(arcs: Sequence[Onward]) -> Iterable[Arc | None]:
    """In order, and each once: forks join up again."""
    waiting, seen = list(reversed(arcs)), set()
    while waiting:
        arc = waiting.pop()
        if id(arc) not in seen:
            seen.add(id(arc))
            if isinstance(arc, tuple):
                waiting += reversed(arc)
            else:
                yield arc


class Automaton(NamedTuple):
    root: Node
    words: frozenset[str]  # folded


def build(lessons: Sequence[Lesson], spelling: Spelling) -> Automaton:
    arcs: list[Onward] = []
    entities: dict[int, dict[str, Node]] = {}  # lessons may share theirs
    words: set[str] = set()
    spelled = (Arc(f" {number}", None) for number in SPELLED_NUMBERS)
    numbers = Node([Arc(Open.DIGITS, None), *spelled], spelling, as_heard=True)
    for lesson in lessons:
        builder = _Builder(lesson, spelling, numbers, entities.setdefault(id(lesson.entities), {}))
        arcs += builder.arcs(lesson.templates)
        words |= builder.words
    root = Node(arcs, spelling)
    del arcs  # so that they go as soon as the root is open
    _open_crowded([root, *(node for named in entities.values() for node in named.values())])
    folded = fold(" ".join(words)).replace("'", "")
    return Automaton(root, frozenset(re.findall(WORD, folded)))


class _Builder:
    def __init__(
        self, lesson: Lesson, spelling: Spelling, numbers: Node, entities: dict[str, Node]
    ) -> None:
        self._lesson, self._spelling, self._numbers = lesson, spelling, numbers
        self._entities = entities
        self.words: set[str] = set()  # with their marks
        self._unfinished: list[str] = []  # entities, each within the one before
        self._has_complained = False

    def arcs(self, lines: Iterable[str]) -> list[Onward]:
        arcs = []
        for line in lines:
            try:
                words = line.split()
                arcs.append(self._link(parse(" " + " ".join(words)), None))
                self.words.update(words)
            except TemplateError as error:
                if not self._has_complained:
                    LOG.warning("skipped a template of %s: %s", self._lesson.source, error)
                self._has_complained = True
        return arcs

    def _link(self, template: Template, rest: Onward) -> Onward:
        for item in reversed(template):
            if isinstance(item, Choice):
                rest = tuple(self._link(option, rest) for option in item.options)
            elif isinstance(item, str):
                rest = Arc(item, rest)
            elif self._takes_other_words(item):
                rest = Arc(self._filler(item), rest), Arc(Open.WORDS, rest)
            else:
                rest = Arc(self._filler(item), rest)
        return rest

    def _takes_other_words(self, slot: Slot) -> bool:
        return self._lesson.entities_are_examples and not slot.is_number and not slot.is_vocabulary

    def _filler(self, slot: Slot) -> Node | Open:
        values = self._lesson.entities.get(slot.name)
        if slot.is_number or (not values and slot.name in NUMBER_NAMES):
            return self._numbers
        if slot.name not in self._entities:
            is_too_deep = len(self._unfinished) == MAX_ENTITY_NESTING
            if not values or slot.name in self._unfinished or is_too_deep:
                return Open.WORDS
            self._unfinished.append(slot.name)
            self._entities[slot.name] = Node(self.arcs(values), self._spelling)
            self._unfinished.pop()
        return self._entities[slot.name]


def _open_crowded(nodes: list[Node]) -> None:
    """So that no command waits for it."""
    opened = 0
    for node in nodes:
        opened += node.size
        if opened > MOST_OPENED_AHEAD:
            return
        exits = node.exits
        following = [after for written in exits.words.values() for _, after in written]
        crowded = (each for each in (*following, *exits.slots.values()) if each.size > CROWDED)
        nodes += dict.fromkeys(crowded)
