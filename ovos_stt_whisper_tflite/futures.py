"""Futures that their caller may cancel at any moment."""

import weakref
from collections.abc import Generator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
# A generator that yields futures, and is resumed as each one is done.
Chain = Generator[Future[Any], None, T]


def succeed(future: Future[T], result: T) -> None:
    with suppress(InvalidStateError):  # it was cancelled
        future.set_result(result)


def fail(future: Future[T], error: Exception) -> None:
    with suppress(InvalidStateError):
        future.set_exception(error)


def result_of(future: Future[T]) -> Chain[T]:
    """Inside a chain, `yield from` this."""
    yield future
    return future.result()


def start_chain(chain: Chain[T]) -> Future[T]:
    """Runs it on the threads that finish its futures. Cancelling reaches the one in progress."""
    outcome: Future[T] = Future()
    _resume(chain, outcome)
    return outcome


def _resume(chain: Chain[T], outcome: Future[T]) -> None:
    if outcome.cancelled():
        chain.close()
        return
    try:
        awaited = next(chain)
    except StopIteration as finished:
        succeed(outcome, finished.value)
    except Exception as error:
        fail(outcome, error)
    else:
        # Weakly, or each phrase's futures would form a cycle that keeps its audio.
        reference = weakref.ref(awaited)
        outcome.add_done_callback(lambda _: (pending := reference()) and pending.cancel())
        awaited.add_done_callback(lambda _: _resume(chain, outcome))
