"""Keeps up with the assistant's skills, in the background."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from ...bias.lessons import Lesson
from ...forks import at_work
from ...threads import start_thread
from . import questions
from .bus import CONNECTED, Bus, Message
from .disk import installed_resources
from .notices import log_once
from .registry import Registry

# For each: how long the bus must be quiet about it first, and the longest that it is put off.
TEACH_SECONDS = (0.5, 5.0)
LOOK_AGAIN_SECONDS = (3.0, 30.0)
MAX_BACKLOG = 10_000  # messages; beyond that, the bus holds them

REQUESTS = (
    "intent.service.adapt.manifest.get",
    "intent.service.adapt.vocab.manifest.get",
    "intent.service.padatious.entities.manifest.get",
    "ovos.intent.list",
)
INTENT_LIST = "ovos.intent.list.response"
TIMES_TO_LOOK_AGAIN = (CONNECTED, "mycroft.skills.initialized", "mycroft.skills.loaded")

Pupil = Callable[[list[Lesson]], None]


@dataclass
class Debounce:
    quiet: float
    longest: float
    due: float | None = None
    _latest: float = 0.0

    def touch(self, now: float) -> None:
        if self.due is None:
            self._latest = now + self.longest
        self.due = min(now + self.quiet, self._latest)

    def take(self, now: float) -> bool:
        if self.due is None or now < self.due:
            return False
        self.due = None
        return True


class SkillWatcher:
    """Calls `teach` once the disk is read, and whenever the lessons change, with all of them.

    Calls `await_answer` with the likely answers to a skill's question, and with `[]` after it.
    Both are called on one thread, which is then at work as far as a fork is concerned.
    """

    def __init__(self, codes: Collection[str], teach: Pupil, await_answer: Pupil) -> None:
        self._codes = tuple(dict.fromkeys(codes))
        self._teach, self._await_answer = teach, await_answer
        self._registry = Registry(self._codes)
        self._questions = questions.Questions(self._codes)
        self._teaching = Debounce(*TEACH_SECONDS)
        self._looking = Debounce(*LOOK_AGAIN_SECONDS)
        self._lessons: list[Lesson] | None = None
        self._answers: list[Lesson] = []
        self._described: set[str] = set()
        self._bus: Bus | None = None
        self._inbox: SimpleQueue[Message | None] = SimpleQueue()
        self._started = False
        self._closed = threading.Event()

    def start(self) -> None:
        """Returns at once, and never raises."""
        if self._started:
            return
        self._started = True
        with _surviving("following the message bus"):
            kinds = {*self._registry.handlers, *questions.KINDS, *TIMES_TO_LOOK_AGAIN, INTENT_LIST}
            bus = self._bus = Bus(kinds, self._closed)
            start_thread("bus", lambda: bus.follow(self._deliver))
        with _surviving("watching the skills"):
            start_thread("skills", self._watch)

    def close(self) -> None:
        """Returns at once; a call that is under way may finish. Harmless in a forked child."""
        self._closed.set()
        self._inbox.put(None)

    def _deliver(self, message: Message) -> None:
        self._inbox.put(message)
        while self._inbox.qsize() > MAX_BACKLOG and not self._closed.is_set():
            self._closed.wait(0.1)

    def _watch(self) -> None:
        with at_work():
            self._read_disk()
            self._offer_lessons()
        while not self._closed.is_set():
            self._step()

    def _step(self) -> None:
        message = None
        with suppress(Empty):
            message = self._inbox.get(timeout=self._seconds_free())
        with at_work():
            if message:
                with _surviving(f"reading a {message.kind} message"):
                    self._hear(message, time.monotonic())
            self._do_what_is_due(time.monotonic())

    def _seconds_free(self) -> float | None:
        times = (self._teaching.due, self._looking.due, self._questions.expires)
        soonest = min((due for due in times if due is not None), default=None)
        return None if soonest is None else max(0.0, soonest - time.monotonic())

    def _hear(self, message: Message, now: float) -> None:
        if message.kind == CONNECTED:
            self._described.clear()
            self._registry.reconnected()
            self._ask_for_manifests()
        if message.kind in TIMES_TO_LOOK_AGAIN:
            self._looking.touch(now)
        if message.kind == INTENT_LIST and message.answers_us:
            self._ask_for_sentences({intent["skill_id"] for intent in message.data["intents"]})
        if handle := self._registry.handlers.get(message.kind):
            self._teaching.touch(now)
            handle(message)
        self._questions.hear(message, now)

    def _do_what_is_due(self, now: float) -> None:
        self._questions.expire(now)
        self._offer_answers()
        if self._looking.take(now):
            self._read_disk()
            self._ask_for_manifests()
            self._teaching.touch(now)
        if self._teaching.take(now):
            self._offer_lessons()

    def _read_disk(self) -> None:
        with _surviving("reading the installed skills"):
            self._registry.set_disk(installed_resources(self._codes))

    def _ask_for_manifests(self) -> None:
        if self._bus:
            for request in REQUESTS:
                self._bus.ask(request)

    def _ask_for_sentences(self, skills: set[str]) -> None:
        """Once a connection: from then on, we hear each change as it is made."""
        if self._bus:
            for skill in skills - self._described:
                self._bus.ask("ovos.intent.describe", skill_id=skill)
        self._described = skills

    def _offer_lessons(self) -> None:
        with _surviving("learning the skills' sentences"):
            lessons = _reusing(self._lessons or [], self._registry.lessons())
            if lessons != self._lessons and not self._closed.is_set():
                self._lessons = lessons
                self._teach(list(lessons))

    def _offer_answers(self) -> None:
        with _surviving("learning the answers to a question"):
            answers = self._questions.lessons()
            if answers != self._answers and not self._closed.is_set():
                self._answers = answers
                self._await_answer(list(answers))


def _reusing(old: list[Lesson], new: list[Lesson]) -> list[Lesson]:
    """An unchanged lesson stays the same object, so that no one holds it twice."""
    known = {(lesson.source, lesson.code): lesson for lesson in old}
    pairs = ((known.get((lesson.source, lesson.code)), lesson) for lesson in new)
    return [before if before and before == lesson else lesson for before, lesson in pairs]


@contextmanager
def _surviving(job: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its text might quote something that the user said
        log_once(job, f"{job} failed with {type(error).__name__}; carrying on without it")
