"""The VAD plugin in the listener's real loop, with real speech. Times are the audio's own."""

import random
import threading

import numpy as np
import pytest
import soxr
from ovos_dinkum_listener.plugins import FakeStreamingSTT

from ovos_stt_whisper_tflite.audio.vad import FRAME_SAMPLES, VoiceDetector
from ovos_stt_whisper_tflite.ovos.skills.questions import Questions
from ovos_stt_whisper_tflite.ovos.vad import WhisperTFLiteVAD
from ovos_stt_whisper_tflite.pipeline import Pipeline
from ovos_stt_whisper_tflite.whisper.model import Whisper

from ..support.processes import eventually
from ..support.speech import (
    RATE,
    SAYS,
    clip,
    hesitant_timer,
    hiss,
    joined,
    pcm,
    silence,
    tight,
    words,
)
from ..support.voice_loop import await_reading, listen
from .test_skills_questions import BEGIN, says

LEAD = 0.8  # seconds before the speech; the wake word is recognised half way
SENTENCES = ["set a timer for {number} minutes", "turn on the kitchen lights [please]", "stop"]


def room(*parts, lead=LEAD):
    """The audio, and when its speech ends."""
    speech = joined(lead, *parts)
    audio = joined(speech, 4.0)
    return audio + hiss(len(audio) / RATE, 0.002), len(speech) / RATE


class Recogniser:
    """Another STT plugin, which does not stream."""

    def __init__(self, base):
        self._base = base

    def transcribe(self, audio, lang):
        return [
            (self._base.transcribe(np.frombuffer(audio.frame_data, "<i2"), lang="en").text, 1.0)
        ]

    def execute(self, audio, lang):
        return ""


@pytest.fixture
def ready(make, model_dir):
    def plugin(**settings):
        stt = make(model_dir=model_dir, skills=False, **settings)
        pipeline = stt._service.pipeline
        eventually(lambda: pipeline.is_loaded(pipeline.settings.candidates()))
        return stt

    return plugin


@pytest.fixture
def turns(assistant_config, pass_time):
    def run(stt, audio, wakes=(LEAD / 2,), chunk_size=4096, waits=True, events=None, **listener):
        def between_chunks(seconds):
            pass_time(seconds)
            if waits:
                await_reading(stt)

        assistant_config(listener={"silence_end": 0.1, **listener})
        return listen(stt, WhisperTFLiteVAD(), audio, between_chunks, wakes, chunk_size, events)

    return run


@pytest.fixture
def other_stt(base):
    stt = FakeStreamingSTT(Recogniser(base), {"lang": "en-US"})
    yield stt
    if stt.stream:
        stt.queue.put(None)  # its thread would keep the process


@pytest.mark.parametrize("chunk_size", [4096, 1000])
@pytest.mark.parametrize(
    ("name", "soonest", "latest"),
    [("timer", 0.1, 0.5), ("lights", 0.45, 0.8), ("weather", 0.7, 1.05)],
)
def test_a_turn_ends_as_soon_as_its_words_allow(ready, turns, name, soonest, latest, chunk_size):
    audio, end = room(tight(name))
    [(text, time)] = turns(ready(sentences=SENTENCES), audio, chunk_size=chunk_size)
    assert words(text) == SAYS[name]
    assert soonest < time - end < latest


@pytest.mark.parametrize("silence_end", [0, 0.1, 0.4, 0.7])
@pytest.mark.parametrize("sentences", [SENTENCES, []])
def test_a_hesitation_does_not_cut_the_command(ready, turns, silence_end, sentences):
    audio, _ = room(*hesitant_timer())
    [(text, _)] = turns(ready(sentences=sentences), audio, silence_end=silence_end)
    assert words(text) == SAYS["timer"]


def test_an_opening_that_nothing_follows_is_sent_after_two_seconds(ready, turns):
    audio, end = room(hesitant_timer()[0])
    [(_, time)] = turns(ready(sentences=SENTENCES), audio)
    assert 1.7 < time - end < 2.3


@pytest.mark.parametrize(
    ("sentence", "is_held"),
    [("go forward 10 metres and stop", True), ("go forward 10 paces and stop", False)],
)
def test_an_opening_that_is_written_otherwise_holds_the_turn(ready, turns, sentence, is_held):
    audio, end = room(tight("forward"))
    [(text, time)] = turns(ready(sentences=[sentence]), audio)
    assert (words(text), time - end > 1.3) == (SAYS["forward"], is_held)


@pytest.mark.parametrize(("silence_end", "latest"), [(0.1, 1.05), (0.7, 1.5)])
@pytest.mark.parametrize("name", ["stop", "yes"])
def test_one_short_word_does_not_wait_for_the_timeout(ready, turns, name, silence_end, latest):
    audio, end = room(clip(name))
    [(text, time)] = turns(ready(), audio, silence_end=silence_end, speech_begin=0.7)
    assert (words(text), time - end < latest) == (name, True)


def test_an_awaited_answer_ends_the_turn_at_once_though_sentences_extend_it(ready, turns):
    stt, (audio, end) = ready(sentences=["yes we can"]), room(tight("yes"))
    [(_, unasked)] = turns(stt, audio)
    questions = Questions(["en"])
    for message in BEGIN, says("Shall I?", asks=True):
        questions.hear(message, 0)
    stt._service.pipeline.knowledge.await_answer(questions.lessons())
    [(text, asked)] = turns(stt, audio)
    assert (text, asked - end < 0.5, unasked - end > 0.7) == ("yes", True, True)


@pytest.mark.parametrize("pause", [0.4, 1.5])
@pytest.mark.parametrize("pre_wake", [False, True])
def test_the_end_of_the_wake_word_is_no_part_of_the_command(ready, turns, pre_wake, pause):
    wake_word = tight("thanks")
    audio, _ = room(wake_word, pause, tight("timer"))
    wakes = [LEAD + len(wake_word) / RATE]
    [(text, _)] = turns(ready(), audio, wakes, vad_pre_wake_enabled=pre_wake)
    assert words(text) == SAYS["timer"]


def test_a_word_that_was_taken_for_that_echo_is_sent_if_nothing_follows(ready, turns):
    no = tight("no-no-no")[round(0.82 * RATE) : round(1.12 * RATE)]
    audio, end = room(no, lead=7 * 0.128)
    [(text, time)] = turns(ready(), audio, wakes=[8.5 * 0.128])  # all of it is rewound
    assert (text, time - end > 2) == ("no", True)


@pytest.mark.parametrize("is_ours", [True, False])
@pytest.mark.parametrize("stall_at", [1.0, 1.9, 2.1, 2.3])
def test_a_stall_in_the_listener_cuts_nothing(
    ready, other_stt, turns, pass_time, is_ours, stall_at
):
    before, _, after = hesitant_timer()
    stt, events = ready() if is_ours else other_stt, {stall_at: lambda _: pass_time(2.5)}
    [(text, _)] = turns(stt, room(before, 0.45, after)[0], waits=is_ours, events=events)
    assert words(text) == SAYS["timer"]


def test_the_end_of_a_recording_is_no_command(ready, turns):
    first, _ = room(tight("timer"))
    second, end = room(tight("weather"))
    offset = len(first) / RATE
    events = {
        offset: lambda loop: loop.start_recording("memo"),
        offset + end + 0.1: lambda loop: loop.stop_recording(),
    }
    sent = turns(ready(), joined(first, second), events=events, continuous_listen=True)
    assert [words(text) for text, _ in sent] == [SAYS["timer"]]


def test_silence_is_left_to_the_listeners_timeout(ready, turns):
    [(text, time)] = turns(ready(), room()[0])
    assert (text, round(time)) == ("", 3)


def test_no_audio_is_rated_twice(ready, turns, monkeypatch):
    rate, rated = VoiceDetector.rate, []
    monkeypatch.setattr(VoiceDetector, "rate", lambda it, x: rated.append(len(x)) or rate(it, x))
    [(_, time)] = turns(ready(sentences=SENTENCES), room(tight("timer"))[0])
    assert sum(rated) * FRAME_SAMPLES / RATE == pytest.approx(time - LEAD / 2, abs=0.3)


@pytest.mark.parametrize("silence_end", [0.1, 0.7])
@pytest.mark.parametrize("mode", ["hybrid_listen", "continuous_listen"])
@pytest.mark.parametrize("noise", [0, 0.002])
def test_follow_ups_keep_their_first_word(ready, turns, mode, silence_end, noise):
    names = ["weather", "timer", "stop", "lights"]
    audio = joined(LEAD, *(part for name in names for part in (tight(name), 2.5)))
    audio += hiss(len(audio) / RATE, noise)
    sent = turns(ready(sentences=SENTENCES), audio, silence_end=silence_end, **{mode: True})
    assert [words(text) for text, _ in sent] == [SAYS.get(name, name) for name in names]


@pytest.mark.parametrize("silence_end", [0.1, 0.7])
@pytest.mark.parametrize("name", ["timer", "stop"])
def test_it_is_a_plain_vad_for_another_stt(other_stt, turns, name, silence_end):
    audio, end = room(tight(name))
    [(text, time)] = turns(other_stt, audio, waits=False, silence_end=silence_end)
    assert words(text) == SAYS.get(name, name)
    assert 0.75 < time - end < 1.15


def test_another_stt_gets_the_whole_of_a_continuous_command(other_stt, turns):
    [(text, _)] = turns(other_stt, room(tight("weather"))[0], waits=False, continuous_listen=True)
    assert words(text) == SAYS["weather"]


def test_it_is_a_plain_vad_until_there_is_a_model(ready, turns, monkeypatch):
    stt, (audio, end) = ready(sentences=SENTENCES), room(tight("timer"))
    monkeypatch.setattr(Pipeline, "is_loaded", lambda *_: False)
    [(text, time)] = turns(stt, audio)
    assert (words(text), 0.75 < time - end < 1.15) == (SAYS["timer"], True)


def test_it_never_waits_for_a_late_reading(ready, turns, monkeypatch):
    stt, (audio, end) = ready(sentences=SENTENCES), room(tight("timer"))
    decode, transcribe, asked = Whisper.decode, stt.transcribe, threading.Event()
    monkeypatch.setattr(Whisper, "decode", lambda *given: asked.wait(60) and decode(*given))
    monkeypatch.setattr(stt, "transcribe", lambda lang: asked.set() or transcribe(lang=lang))
    [(text, time)] = turns(stt, audio, waits=False)
    assert (words(text), 0.75 < time - end < 1.15) == (SAYS["timer"], True)


def test_it_hears_at_the_listeners_rate(assistant_config, pass_time):
    assistant_config(listener={"sample_rate": 48_000})
    vad, audio = WhisperTFLiteVAD(), pcm(soxr.resample(joined(1, tight("timer"), 1), RATE, 48_000))
    verdicts = [vad.is_silence(audio[n : n + 4096]) for n in range(0, len(audio), 4096)]
    assert verdicts.count(False) * 2048 / 48_000 == pytest.approx(len(tight("timer")) / RATE, 0.15)


def test_extracted_speech_keeps_its_pauses_and_loses_the_rest():
    vad, speech = WhisperTFLiteVAD(), pcm(joined(tight("lights"), 2.5, tight("timer")))
    extracted = vad.extract_speech(pcm(silence(3)) + speech + pcm(silence(3)))
    assert speech in extracted
    assert len(extracted) - len(speech) < 1.2 * 2 * RATE
    assert vad.extract_speech(pcm(silence(3))) is None


def test_odd_chunks_and_settings_raise_nothing(assistant_config, caplog):
    assistant_config(listener={"silence_end": "soon"})
    vad, chance = WhisperTFLiteVAD(), random.Random(0)
    assert "soon" in caplog.text
    for size in [0, 1, 3, 100_001, *(chance.randrange(5000) for _ in range(50))]:
        assert type(vad.is_silence(bytearray(chance.randbytes(size)))) is bool
    assert "cannot tell" not in caplog.text
    assert vad.is_silence(None) is False
    assert "cannot tell" in caplog.text
