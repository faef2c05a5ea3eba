"""The listener, the bus and stalls, in any order, against the real model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import (
    AudioError,
)
from ovos_stt_whisper_tflite.ovos import capture
from ovos_stt_whisper_tflite.settings import PLUGIN_NAME, VAD_NAME

from ..support.listener import audio_data, feed, said
from ..support.models import kept_names, our_threads
from ..support.processes import eventually
from ..support.speech import RATE, SAYS, clip, joined, tight, words

CALLS = ["start", "speak", "speak", "ask", "stop", "b64_transcribe", "b64_audio"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(CALLS), max_size=8))
def test_any_order_of_calls_gives_each_caller_its_own_words(make, calls):
    stt, pending, names = make(), [], iter(["lights", "weather", "door", "thanks"] * 2)
    for previous, call in zip([None, *calls], [*calls, "ask"], strict=False):
        if call == "start":
            stt.stream_start()
            pending.clear()
        elif call == "speak":
            pending.append(next(names))
            feed(stt, joined(pending[-1], 2.5))
        elif call in ("ask", "stop"):
            text = said(stt.transcribe()) if call == "ask" else words(stt.stream_stop())
            assert text == " ".join(SAYS[name] for name in pending)
            pending.clear()
        elif call == "b64_transcribe":
            stt.stream_start()
            assert said(stt.transcribe(audio_data("timer"), "en-US")) == SAYS["timer"]
            stt.stream_stop()
        elif previous != "start":  # straight after a start, it would be a b64_transcribe
            assert said(stt.transcribe(audio_data("timer"), "en-US")) == SAYS["timer"]


def test_live_audio_that_arrives_inside_a_b64_transcribe_stays_in_the_capture(make):
    stt, audio = make(), joined("weather", 0.8)
    feed(stt, audio[:8000])
    stt.stream_start()
    listener = threading.Thread(target=feed, args=(stt, audio[8000:12_000]))
    listener.start()
    listener.join()
    assert said(stt.transcribe(audio_data("door"))) == SAYS["door"]
    stt.stream_stop()
    feed(stt, audio[12_000:])
    assert said(stt.transcribe()) == SAYS["weather"]


def bus_request(stt, ending):
    """`b64_transcribe`, a call at a time. It may fail halfway, and then never calls stop."""
    yield stt.stream_start()
    if ending == "cannot convert its audio":
        return
    if ending == "has bad audio":
        with pytest.raises(AudioError):
            stt.transcribe(object(), "en-US")
        return
    assert said(stt.transcribe(audio_data("timer"), "en-US")) == SAYS["timer"]
    yield
    assert stt.stream_stop() is None


def listening(stt, name, starts):
    if starts:  # a follow-up in hybrid mode has no start
        yield stt.stream_start()
    for part in np.array_split(joined(name, 0.8), 5):
        yield feed(stt, part)
    assert said(stt.transcribe(lang="en-US")) == SAYS[name]


ENDINGS = st.sampled_from(["works", "cannot convert its audio", "has bad audio"])


@settings(max_examples=40)
@given(
    st.lists(ENDINGS, min_size=1, max_size=3),
    st.booleans(),
    st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.128, 0.4])), min_size=25, max_size=25),
)
def test_bus_requests_that_interleave_or_fail_never_cost_the_listener_a_word(
    make, pass_time, endings, starts, turns
):
    stt = make()
    listener = chain(listening(stt, "lights", starts), listening(stt, "door", starts))
    requests = chain.from_iterable(bus_request(stt, ending) for ending in endings)
    with ThreadPoolExecutor(1) as bus:
        for is_the_bus, delay in turns:
            if is_the_bus:
                bus.submit(next, requests, None).result()
            else:
                pass_time(delay)
                next(listener, None)
        list(listener)
        bus.submit(list, requests).result()


def test_a_bus_request_that_takes_long_costs_no_word(make, pass_time):
    stt, audio = make(), joined("weather", 0.8)
    with ThreadPoolExecutor(1) as bus:
        request = bus_request(stt, "works")
        feed(stt, audio[:12_000])
        bus.submit(next, request).result()
        for part in np.array_split(audio[12_000:], 20):
            pass_time(0.5)
            feed(stt, part)
        bus.submit(list, request).result()
    assert said(stt.transcribe()) == SAYS["weather"]


def test_the_bus_opens_the_microphone_after_an_utterance_was_given_up(make, pass_time):
    stt = make()
    feed(stt, clip("lights")[:12_000])
    pass_time(3)
    with ThreadPoolExecutor(1) as bus:
        bus.submit(stt.stream_start).result()
    feed(stt, clip("door"))
    assert said(stt.transcribe()) == SAYS["door"]


def test_a_fallback_does_no_work_until_asked_and_forgets_old_utterances(
    make, assistant_config, reads, pass_time
):
    assistant_config(stt={"module": "another", "fallback_module": PLUGIN_NAME})
    stt = make()
    stt.stream_start()
    feed(stt, joined("lights", 3))
    eventually(lambda: not our_threads())
    assert not reads
    assert not kept_names(stt)
    pass_time(2 * capture.FALLBACK_GAP)
    feed(stt, clip("door"))
    assert said(stt.transcribe()) == SAYS["door"]


@pytest.mark.parametrize("stall", [1.1, 3.9])
@pytest.mark.parametrize("seconds", [0.3, 0.6, 0.9, 1.2])
def test_a_stall_in_mid_command_costs_a_fallback_no_word(fallback, pass_time, seconds, stall):
    stt, cut = fallback, round(seconds * RATE)
    feed(stt, clip("lights")[:cut])
    pass_time(stall)
    feed(stt, clip("lights")[cut:])
    assert said(stt.transcribe()) == SAYS["lights"]


@pytest.mark.parametrize("ending", ["silence", "time-out"])
def test_a_fallback_forgets_what_the_listener_ended(fallback, pass_time, ending):
    stt, unbroken = fallback, joined(*[tight("austen-1")] * 2)[: 79 * 2048]
    feed(stt, joined(tight("lights"), 0.77) if ending == "silence" else unbroken)
    pass_time(1.1)
    feed(stt, clip("door"))
    assert said(stt.transcribe()) == SAYS["door"]


@pytest.fixture
def fallback(make, assistant_config):
    assistant_config(stt={"module": "another", "fallback_module": PLUGIN_NAME})
    return make()


@pytest.mark.parametrize("before", [0.2, 0.65, 0.9])
def test_a_stall_in_the_closing_silence_costs_a_fallback_no_word(fallback, pass_time, before):
    feed(fallback, joined(tight("lights"), before))
    pass_time(1.1)
    feed(fallback, joined(1.0 - before))
    assert said(fallback.transcribe()) == SAYS["lights"]


@pytest.mark.parametrize(("pause", "gap"), [(0.64, 1.1), (0.0, 20)])
def test_a_fallback_that_cannot_tell_a_stall_from_an_end_says_so(fallback, pass_time, pause, gap):
    feed(fallback, joined(tight("lights"), pause))
    pass_time(gap)
    feed(fallback, clip("door"))
    with pytest.raises(AudioError, match="unclear where the command starts"):
        fallback.transcribe()


def test_a_fallback_allows_for_our_vads_wait(make, assistant_config, pass_time):
    listener = {"VAD": {"module": VAD_NAME}, "silence_end": 0.1}
    assistant_config(stt={"module": "another", "fallback_module": PLUGIN_NAME}, listener=listener)
    stt = make()
    feed(stt, joined(tight("lights"), 0.55))
    pass_time(1.5)
    feed(stt, joined(tight("thanks"), 0.8))
    assert said(stt.transcribe()) == f"{SAYS['lights']} {SAYS['thanks']}"


def test_a_fallback_never_repeats_a_command_that_was_answered(fallback, pass_time):
    for follow_up, heard in (clip("door"), SAYS["door"]), (joined(3), ""):
        feed(fallback, joined("lights", 0.8))
        pass_time(0.7)
        with ThreadPoolExecutor(1) as bus:
            bus.submit(fallback.stream_start).result()
        feed(fallback, follow_up)
        assert said(fallback.transcribe()) == heard
