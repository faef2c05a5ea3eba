"""The thread that runs one model: it steps one pass at a time, the most urgent first."""

import logging
import os
import threading
import time
import weakref
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Protocol, TypeVar

from .errors import LimitError, ModelError
from .forks import at_work
from .futures import fail, succeed
from .memory import trim_heap
from .model import Model, Steps
from .runtime import running_on
from .threads import start_thread

LOG = logging.getLogger(__name__)

T = TypeVar("T")

MAX_WAITING_CALLERS = 64
MAX_RESTARTS = 8  # for each higher priority; then a pass runs on, so that it cannot be starved
RESERVE_SECONDS = 0.3  # a little over two of the listener's chunks
LONGEST_HOLD = 10.0  # seconds that commands on their way can keep a long pass from starting
IDLE_SECONDS = 20.0  # then spare memory goes back to the system


class Priority(IntEnum):
    LIVE = 0  # someone is waiting at the microphone
    SHORT = 1  # a command that came whole, as from a satellite
    LONG = 2  # a recording


class ModelSlot(Protocol):
    @property
    def is_loaded(self) -> bool: ...

    @property
    def adapter(self) -> str | None:
        """The GPU that it runs on, if any."""

    def get(self) -> Model:
        """Loads it, if need be."""

    def shrink(self) -> bool:
        """As the model does, if it is loaded."""

    def discard(self) -> None: ...


@dataclass(eq=False)
class Job:
    work: Callable[[Model], Steps[Any]]
    priority: Priority
    gives_up: bool = False  # with a result of None, where another job would start again
    # Never marked as running, so that it can be cancelled between any two steps.
    future: Future[Any] = field(default_factory=Future)
    restarts: Counter[Priority] = field(default_factory=Counter)  # by whom it gave way to
    next_since: float | None = None  # when it came to the head of the queue


class DecodeThread:
    """The thread ends, and the model is freed, when the last reference to this goes."""

    def __init__(self, slot: ModelSlot, cores: frozenset[int] = frozenset()) -> None:
        self.slot = slot
        self._is_warm = False
        self._pid = os.getpid()
        self._queue = queue = JobQueue()
        start_thread("decode", lambda: _serve(queue, slot, cores))
        weakref.finalize(self, queue.close).atexit = False

    def submit(self, work: Callable[[Model], Steps[T]], priority: Priority) -> Future[T]:
        """`work` is called afresh if a more urgent pass interrupts it."""
        return self._add(Job(work, priority))

    def attempt(self, work: Callable[[Model], Steps[T]], priority: Priority) -> Future[T | None]:
        """For work too long to start again: None as soon as a more urgent pass is even expected."""
        return self._add(Job(work, priority, gives_up=True))

    def _add(self, job: Job) -> Future[Any]:
        if os.getpid() != self._pid:
            raise ModelError("this process was forked in the middle of a recording; start it again")
        self._queue.add(job)
        return job.future

    def warm_up(self, beam_size: int) -> None:
        """Once, however many plugins share the model."""
        if not self._is_warm:
            self._is_warm = True
            self.submit(lambda model: model.warm_up(beam_size), Priority.LONG).result()

    def reserve(self) -> None:
        """A live command is on its way: for a moment, start no encoder on a long phrase.

        A graph cannot be interrupted, and that one takes several times as long as a command.
        """
        self._queue.reserved_until = time.monotonic() + RESERVE_SECONDS


class JobQueue:
    def __init__(self) -> None:
        self.reserved_until = 0.0
        self._jobs: list[Job] = []  # in order of arrival, with the one that is running
        self._closed = False
        self._changed = threading.Condition()

    @property
    def _is_reserved(self) -> bool:
        return time.monotonic() < self.reserved_until

    def add(self, job: Job) -> None:
        with self._changed:
            if len(self._unfinished()) > MAX_WAITING_CALLERS and job.priority > Priority.LIVE:
                raise LimitError(
                    f"{MAX_WAITING_CALLERS} callers are already waiting; try again soon"
                )
            self._jobs.append(job)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def next_job(self) -> Job | None:
        """Waits for one; None once closed and empty. A job stays queued until it is done."""
        with self._changed:
            while self._unfinished() or not self._closed:
                if not self._jobs:
                    self._changed.wait()
                    continue
                job = min(self._jobs, key=lambda job: job.priority)
                now = time.monotonic()
                job.next_since = job.next_since or now
                held_for = min(self.reserved_until, job.next_since + LONGEST_HOLD) - now
                if job.priority < Priority.LONG or held_for <= 0:
                    job.next_since = None
                    return job
                self._changed.wait(held_for)
            return None

    def stays_empty(self, seconds: float) -> bool:
        with self._changed:
            return not self._changed.wait_for(lambda: self._unfinished() or self._closed, seconds)

    def must_give_way(self, running: Job) -> bool:
        with self._changed:
            most_urgent = min((job.priority for job in self._unfinished()), default=Priority.LONG)
        if running.gives_up and running.priority is Priority.LONG and self._is_reserved:
            return True
        if most_urgent >= running.priority or running.restarts[most_urgent] >= MAX_RESTARTS:
            return False
        running.restarts[most_urgent] += 1
        return True

    def _unfinished(self) -> list[Job]:
        self._jobs = [job for job in self._jobs if not job.future.done()]
        return self._jobs


def _serve(queue: JobQueue, slot: ModelSlot, cores: frozenset[int]) -> None:
    with running_on(cores):
        while job := queue.next_job():
            with at_work():
                if error := _run(job, queue, slot):
                    fail(job.future, error)
            del job, error  # or an idle thread would keep the caller, and through it the model
            if queue.stays_empty(IDLE_SECONDS):
                with at_work():
                    _rest(slot)
    slot.discard()
    trim_heap()


def _rest(slot: ModelSlot) -> None:
    try:
        if slot.shrink():
            for _ in slot.get().warm_up(beam_size=1):
                pass
    except Exception as error:  # the next caller loads it again, and hears of any lasting fault
        LOG.warning("the model failed while giving back memory: %r", error)
        slot.discard()
    trim_heap()


def _run(job: Job, queue: JobQueue, slot: ModelSlot) -> Exception | None:
    """Steps a job until it ends, is cancelled, or has to give way."""
    try:
        with closing(job.work(slot.get())) as steps:
            while not job.future.cancelled():
                if queue.must_give_way(job):
                    if job.gives_up:
                        succeed(job.future, None)
                    return None
                next(steps)
    except StopIteration as finished:
        succeed(job.future, finished.value)
    except MemoryError:
        slot.discard()  # a graph that has failed to allocate never runs again
        return ModelError("the model ran out of memory; free some, or choose a smaller model")
    except Exception as error:
        slot.discard()
        return error
    return None
