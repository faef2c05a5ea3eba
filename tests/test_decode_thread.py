"""Whose turn it is on a model. The passes here only note their steps."""

import queue
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from ovos_stt_whisper_tflite import decode_thread
from ovos_stt_whisper_tflite.decode_thread import DecodeThread, Priority
from ovos_stt_whisper_tflite.futures import result_of, start_chain


@pytest.fixture
def thread():
    return DecodeThread(SimpleNamespace(get=lambda: None, shrink=bool, discard=bool))


class Passes:
    """Each step says that it has begun, and then waits to be allowed to end."""

    def __init__(self):
        self._begun, self._allowed = queue.Queue(), threading.Semaphore(0)

    def of(self, name, steps=1):
        def work(model):
            for step in range(steps):
                self._begun.put(f"{name}{step}")
                assert self._allowed.acquire(timeout=30)
                yield
            return name

        return work

    def current(self):
        return self._begun.get(timeout=30)

    def following(self, count=1):
        return [self._allowed.release() or self.current() for _ in range(count)]

    def end(self):
        self._allowed.release(1000)


def test_a_live_command_goes_ahead_of_long_callers_at_their_next_step(thread):
    passes = Passes()
    long = [thread.submit(passes.of(name, 2), Priority.LONG) for name in "abcd"]
    assert passes.current() == "a0"
    short = thread.submit(passes.of("short"), Priority.SHORT)
    live = thread.submit(passes.of("live", 2), Priority.LIVE)
    assert passes.following(6) == ["live0", "live1", "short0", "a0", "a1", "b0"]
    passes.end()
    assert [future.result(30) for future in (live, short, *long)] == ["live", "short", *"abcd"]


def test_commands_cannot_starve_a_long_caller(thread, monkeypatch):
    monkeypatch.setattr(decode_thread, "MAX_RESTARTS", 1)
    passes = Passes()
    thread.submit(passes.of("long", 2), Priority.LONG)
    assert passes.current() == "long0"
    thread.submit(passes.of("short"), Priority.SHORT)  # which does not use up the microphone's turn
    assert passes.following(2) == ["short0", "long0"]
    for order in ["live0", "long0"], ["long1", "live0"]:
        thread.submit(passes.of("live"), Priority.LIVE)
        assert passes.following(2) == order
    passes.end()


def test_no_long_pass_starts_while_a_command_is_expected(thread, monkeypatch):
    passes = Passes()
    monkeypatch.setattr(decode_thread, "RESERVE_SECONDS", 60)
    thread.reserve()
    thread.submit(passes.of("long"), Priority.LONG)
    with pytest.raises(queue.Empty):
        passes._begun.get(timeout=0.2)
    thread.submit(passes.of("short"), Priority.SHORT)
    assert passes.current() == "short0"
    monkeypatch.setattr(decode_thread, "RESERVE_SECONDS", 0.05)
    thread.reserve()
    assert passes.following() == ["long0"]
    passes.end()


def test_endless_speech_holds_a_long_pass_only_for_a_while(thread, monkeypatch):
    monkeypatch.setattr(decode_thread, "RESERVE_SECONDS", 600)
    monkeypatch.setattr(decode_thread, "LONGEST_HOLD", 0.05)
    thread.reserve()
    assert thread.submit(lambda _: (yield), Priority.LONG).result(30) is None


@pytest.mark.parametrize("is_only_expected", [False, True])
def test_an_attempt_gives_up_for_a_command_and_is_not_started_again(thread, is_only_expected):
    passes = Passes()
    attempt = thread.attempt(passes.of("group", 9), Priority.LONG)
    assert passes.current() == "group0"
    if is_only_expected:
        thread.reserve()
    else:
        thread.submit(lambda _: (yield), Priority.LIVE)
    passes.end()
    assert attempt.result(30) is None
    assert thread.attempt(passes.of("next"), Priority.LONG).result(30) == "next"


def test_a_cancelled_pass_stops_at_its_next_step(thread):
    passes = Passes()
    first = thread.submit(passes.of("first", 9), Priority.LIVE)
    thread.submit(passes.of("second"), Priority.LIVE)
    assert passes.current() == "first0"
    assert first.cancel()
    assert passes.following() == ["second0"]
    passes.end()


def test_a_pass_that_fails_fails_its_own_caller_only(thread):
    failing = thread.submit(lambda _: (yield 1 / 0), Priority.LIVE)
    assert thread.submit(lambda _: (yield), Priority.LIVE).result(30) is None
    assert isinstance(failing.exception(), ZeroDivisionError)


def added(first, second):
    return (yield from result_of(first)) + (yield from result_of(second))


def test_a_chain_follows_its_futures_and_cancelling_reaches_the_current_one():
    first, second, third = Future(), Future(), Future()
    whole, cancelled = start_chain(added(first, second)), start_chain(added(first, third))
    first.set_result(1)
    second.set_result(2)
    cancelled.cancel()
    assert (whole.result(0), third.cancelled()) == (3, True)
