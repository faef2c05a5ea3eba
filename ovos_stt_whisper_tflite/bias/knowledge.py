"""All that a recogniser expects to hear: the user's terms and sentences, and the skills'."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from ..errors import WhisperTFLiteError
from ..settings import Settings
from ..threads import start_task
from .automaton import Automaton, build
from .grammar import Grammar
from .keywords import Biases, keyword_bias
from .lessons import Lesson
from .protocol import Bias
from .respelling import Respeller
from .sentence_files import find_files, read_lessons
from .spelling import spelling_of
from .term_files import read_terms
from .terms import TermBias

LOG = logging.getLogger(__name__)

REST_PER_FILE = 0.0005  # seconds between two looks at the files, so that many cost no more

Stamps = list[tuple[Path, object]]


class Learned:
    """Some lessons, compiled: at once for the given languages, and on first need for others."""

    def __init__(self, lessons: Sequence[Lesson] = (), codes: Iterable[str] = ()) -> None:
        self._lessons = lessons
        self._automata: dict[str, Automaton | None] = {}
        self.has_sentences = any(lesson.templates for lesson in lessons)
        self.keywords = keyword_bias(lessons)
        self.final = _final_keys(lessons)
        for code in codes:
            self.automaton(code)

    def automaton(self, code: str) -> Automaton | None:
        if code not in self._automata:
            lessons = [one for one in self._lessons if one.templates and one.code in (code, None)]
            self._automata[code] = build(lessons, spelling_of(code)) if lessons else None
        return self._automata[code]


class Vocabulary:
    """Some entries, compiled, on top of any others."""

    def __init__(
        self,
        lines: Iterable[str] = (),
        codes: Iterable[str] = (),
        beneath: Vocabulary | None = None,
    ) -> None:
        self.respeller: Respeller = Respeller(lines, beneath.respeller if beneath else None)
        for code in codes:
            self.respeller.prepare(code)
        forms, other_bias = self.respeller.own_forms, beneath.bias if beneath else None
        self.bias: TermBias | None = TermBias(forms, other_bias) if forms else other_bias


class Knowledge:
    """Any thread may use it. Each part is replaced whole, so a reading never waits for one."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._codes = [language.code for language in settings.household]
        self._vocabulary = Vocabulary()
        self._leaning: TermBias | None = None
        self._own = self._skills = self._answers = Learned()
        self._stamps: Stamps | None = None  # of the files, when they were last read
        self._next_look = 0.0
        self._reading = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._stamps is not None

    @property
    def respeller(self) -> Respeller:
        return self._vocabulary.respeller

    @property
    def bias(self) -> Bias[Any] | None:
        parts = self._vocabulary.bias, self._leaning, self._own.keywords, self._skills.keywords
        biases = tuple(filter(None, parts))
        return Biases(biases) if len(biases) > 1 else next(iter(biases), None)

    @property
    def has_sentences(self) -> bool:
        return any(part.has_sentences for part in (self._own, self._answers, self._skills))

    def grammar(self, code: str) -> Grammar | None:
        parts = self._own, self._answers, self._skills  # of two spellings, the first stands
        automata = tuple(filter(None, (part.automaton(code) for part in parts)))
        if not automata:
            return None
        final = self._answers.final.get(code, frozenset())
        return Grammar(spelling_of(code), automata, final, self.respeller)

    def with_terms(self, lines: Sequence[str]) -> Knowledge:
        """For one call: what is known now, with more vocabulary. This stays as it is."""
        extended = copy(self)
        extended._vocabulary = Vocabulary(lines, beneath=self._vocabulary)
        return extended

    def lean_toward(self, words: Sequence[str]) -> None:
        """As toward the user's terms, but they are not respelt."""
        self._leaning = TermBias(words)

    def teach(self, lessons: Sequence[Lesson]) -> None:
        """Replaces what the skills have taught."""
        self._skills = Learned(lessons, self._codes)

    def await_answer(self, lessons: Sequence[Lesson]) -> None:
        self._answers = Learned(lessons, self._codes)

    def refresh(self) -> None:
        """Reads the user's own lists if they are new or have changed.

        A fault raises at first. Later it is logged, and the last good lists stay in use.
        """
        with self._reading:
            if self._have_files_changed():
                self._read_own()

    def refresh_soon(self) -> None:
        """The same, without waiting."""
        if not self._reading.locked() and self._have_files_changed():
            start_task("learn", self.refresh)

    def _have_files_changed(self) -> bool:
        if self._stamps is not None and time.monotonic() < self._next_look:
            return False
        stamps = self._stamps_now()
        if stamps == self._stamps:
            self._next_look = time.monotonic() + REST_PER_FILE * len(stamps)
        return stamps != self._stamps

    def _stamps_now(self) -> Stamps:
        try:
            found = [file.path for file in find_files(self._settings.sentence_files)]
        except WhisperTFLiteError:  # reading them says why
            found = []
        return [(path, _stamp(path)) for path in (*self._settings.vocabulary_files, *found)]

    def _read_own(self) -> None:
        settings, stamps = self._settings, self._stamps_now()
        try:
            terms = read_terms(settings.vocabulary, settings.vocabulary_files)
            own = Learned(read_lessons(settings.sentences, settings.sentence_files), self._codes)
        except WhisperTFLiteError as error:
            if not self.is_loaded:
                raise
            LOG.error("%s; until then, the lists stay as they were", error)
        else:
            self._vocabulary, self._own = Vocabulary(terms, self._codes), own
        self._stamps = stamps


def _final_keys(lessons: Iterable[Lesson]) -> dict[str, frozenset[str]]:
    """By language."""
    keys: dict[str, frozenset[str]] = {}
    for lesson in lessons:
        if lesson.final and (code := lesson.code):
            known = keys.get(code, frozenset())
            keys[code] = known.union(*map(spelling_of(code).keys, lesson.final))
    return keys


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    # A pipe, as from a shell's <(...), can be read only once.
    return (status.st_ino, status.st_size, status.st_ctime_ns) if path.is_file() else "a stream"
