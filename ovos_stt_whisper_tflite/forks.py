"""What becomes of our threads and locks when the host forks.

A child has none of its parent's threads, so it starts again with state of its own. If one of
ours was at work, it may have left an import half done, and the child refuses rather than hang.
"""

import ctypes
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar
from weakref import WeakSet

from .errors import ModelError

T = TypeVar("T")

SETTLE_SECONDS = 0.2  # a fork waits this long for work that is about to end

_at_work: set[object] = set()
_own_threads: WeakSet[object] = WeakSet()
_forked_mid_work = False


class PerProcess(Generic[T]):
    """A value that each process makes for itself, on first need."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: dict[int, T] = {}

    def get(self) -> T:
        if _forked_mid_work:
            raise ModelError(
                "this process was forked while a model was loading or decoding; "
                "fork before the plugin is made, or start processes with 'spawn'"
            )
        pid = os.getpid()
        if pid not in self._values:
            self._values.setdefault(pid, self._make())
        return self._values[pid]

    def existing(self) -> T | None:
        return self._values.get(os.getpid())


@contextmanager
def at_work() -> Iterator[None]:
    token = object()
    _at_work.add(token)
    try:
        yield
    finally:
        _at_work.remove(token)


def never_free_in_a_child(owner: object) -> None:
    """For an object that joins its native threads when it is freed, as at exit."""
    _own_threads.add(owner)


def _let_work_settle() -> None:
    deadline = time.monotonic() + SETTLE_SECONDS
    while _at_work and not _forked_mid_work and time.monotonic() < deadline:
        time.sleep(0.002)


def _start_as_a_child() -> None:
    global _forked_mid_work
    _forked_mid_work = bool(_at_work)
    for owner in _own_threads:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))


os.register_at_fork(before=_let_work_settle, after_in_child=_start_as_a_child)
