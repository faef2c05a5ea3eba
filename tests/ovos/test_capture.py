"""The capture's states, with no model, thread or clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import LimitError
from ovos_stt_whisper_tflite.ovos.capture import Call, Capture, State


class Caller:
    pass


LISTENER, BUS = Caller(), Caller()


class Notes:
    """Stands for an utterance. Its audio is text, in which a bar marks a gap."""

    def __init__(self, lang):
        self.lang, self.audio, self.cancelled = lang, b"", False

    def add(self, chunk):
        if chunk == b"too much":
            raise LimitError
        self.audio += chunk

    def cancel(self):
        self.cancelled = True

    def contains(self, pcm):
        return pcm in self.audio

    def note_gap(self, seconds):
        self.audio += b"|"


def after(*chunks, is_fallback=False):
    capture = Capture(Notes, is_fallback)
    for chunk in chunks:
        capture.add(Call(LISTENER, 0), chunk)
    return capture


def test_an_utterance_goes_from_idle_through_listening_and_ended_and_back():
    capture = after()
    assert (capture.take(LISTENER), capture.state) == (None, State.IDLE)
    capture.start(Call(LISTENER, 0), "de")
    capture.add(Call(LISTENER, 0), b"licht an")
    assert capture.state is State.LISTENING
    utterance = capture.end_for_detector(LISTENER, b"an")
    assert capture.state is State.ENDED
    assert capture.take(LISTENER) is utterance
    assert (capture.state, utterance.lang, utterance.cancelled) == (State.IDLE, "de", False)


@pytest.mark.parametrize(
    ("starter", "gap", "heard"),
    [(LISTENER, 0.1, b"new"), (BUS, 0.1, b"old new"), (BUS, 1.9, b"old new"), (BUS, 3, b"new")],
)
def test_a_start_interrupts_only_from_the_listener_or_after_the_audio_stopped(starter, gap, heard):
    capture = after(b"old ")
    capture.start(Call(starter, gap), None)
    capture.add(Call(LISTENER, gap), b"new")
    assert capture.take(LISTENER).audio == heard


@pytest.mark.parametrize(
    ("is_fallback", "before", "gap", "heard"),
    [
        (False, b"old ", 29, b"old new"),
        (False, b"old ", 31, b"new"),
        (True, b"old ", 0.9, b"old new"),
        (True, b"old ", 1.1, b"old |new"),
        (True, b"old ", 31, b"new"),
    ],
)
def test_a_long_gap_starts_an_utterance_and_a_fallback_notes_short_ones(
    is_fallback, before, gap, heard
):
    capture = after(before, is_fallback=is_fallback)
    capture.add(Call(LISTENER, gap), b"new")
    assert capture.take(LISTENER).audio == heard


def test_a_late_start_from_the_bus_does_not_take_the_result_from_the_listener():
    capture = after(b"command")
    capture.start(Call(BUS, 5), None)
    assert capture.take(LISTENER).audio == b"command"


@pytest.mark.parametrize(("caller", "speech"), [(BUS, b""), (LISTENER, b"other audio")])
def test_a_detector_that_is_asked_about_other_audio_ends_nothing(caller, speech):
    capture = after(b"command")
    assert (capture.end_for_detector(caller, speech), capture.state) == (None, State.LISTENING)


def test_a_failure_is_kept_for_the_result_and_spoils_one_utterance_only():
    capture = after(b"a", b"too much", b"b")
    assert capture.state is State.FAILED
    with pytest.raises(LimitError):
        capture.take(LISTENER)
    capture.add(Call(LISTENER, 1), b"next")
    assert capture.take(LISTENER).audio == b"next"


def test_closing_cancels_the_decode_and_is_for_good():
    capture = after(b"command")
    utterance = capture._utterance
    capture.close()
    capture.add(Call(LISTENER, 0), b"more")
    assert (utterance.cancelled, capture.take(LISTENER)) == (True, None)
    assert capture.state is State.CLOSED


BUS_CALLS = ["start", "own audio", "stop"]


@given(st.lists(st.sampled_from(["chunk", "chunk", "result", *BUS_CALLS])), st.booleans())
def test_whatever_the_bus_does_the_listener_gets_every_chunk_once(calls, is_fallback):
    capture, sent, now = after(is_fallback=is_fallback), b"", 0.0
    for number, call in enumerate([*calls, "result"]):
        if call == "chunk":
            now += 0.128
            sent += b"%d." % number
            capture.add(Call(LISTENER, now), b"%d." % number)
        elif call == "result":
            utterance = capture.take(LISTENER)
            assert (utterance.audio.replace(b"|", b"") if utterance else b"") == sent
            sent = b""
        elif call == "start":
            capture.start(Call(BUS, now + 0.1), None)
        elif call == "own audio":
            capture.note_own_audio(BUS)
        else:
            history = [each for each in calls[:number] if each in BUS_CALLS]
            assert capture.closes_own_audio(BUS) or history[-2:] != ["start", "own audio"]


@pytest.mark.parametrize(("chunks", "is_its_own"), [([], False), ([b"command"], True)])
def test_a_stop_ends_only_a_stream_that_its_thread_did_not_break_into(chunks, is_its_own):
    capture = after(*chunks)
    capture.start(Call(BUS, 0), None)
    capture.add(Call(LISTENER, 0), b"more")
    assert capture.closes_own_audio(BUS) == is_its_own
