"""Whole recordings, whose phrases share passes."""

import io
from concurrent.futures import Future
from itertools import accumulate, pairwise
from types import SimpleNamespace

import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import AudioError, Recognizer
from ovos_stt_whisper_tflite.decode_thread import DecodeThread
from ovos_stt_whisper_tflite.streaming import recording
from ovos_stt_whisper_tflite.streaming.endpointing import LONGEST, Span
from ovos_stt_whisper_tflite.streaming.recording import read_recording
from ovos_stt_whisper_tflite.streaming.segmenter import Phrase
from ovos_stt_whisper_tflite.whisper import model

from ..support.readers import ScriptedReader
from ..support.speech import RATE, SAYS, clip, joined, words

NAMES = "lights", "weather", "timer", "austen-5", "door", "forward"


def after_a_long_silence(*names):
    return joined(30, *(part for name in names for part in (name, 2.5)))


@pytest.fixture
def phrases_in_each_pass(monkeypatch):
    counts, start = [], model.Pass

    def counted(network, windows, *sizes):
        counts.append(len(windows))
        return start(network, windows, *sizes)

    monkeypatch.setattr(model, "Pass", counted)
    return counts


def test_phrases_that_share_a_pass_read_as_they_do_alone(reader, phrases_in_each_pass):
    audio = after_a_long_silence(*NAMES)
    together = list(read_recording(reader(), [audio], words=True))
    assert phrases_in_each_pass == [4, 2]
    assert [words(segment.text) for segment in together] == [SAYS[name] for name in NAMES]
    alone = read_recording(reader(), [audio], words=True, is_live=True)
    for one, other in zip(together, alone, strict=True):
        assert one.confidence == pytest.approx(other.confidence, abs=0.02)
        starts = [word.start for word in other.words]
        assert [word.start for word in one.words] == pytest.approx(starts, abs=0.05)


def test_phrases_are_read_in_turn_if_a_command_wants_the_model(
    reader, phrases_in_each_pass, monkeypatch
):
    given_up = Future()
    given_up.set_result(None)
    monkeypatch.setattr(DecodeThread, "attempt", lambda *_: given_up)
    segments = read_recording(reader(), [after_a_long_silence(*NAMES)])
    assert [words(segment.text) for segment in segments] == [SAYS[name] for name in NAMES]
    assert phrases_in_each_pass == [1] * 6


def test_each_phrase_of_a_shared_pass_has_its_own_language(base):
    names = "spanish", "lights", "russian", "door"
    household = Recognizer(model="base", lang="auto", secondary_langs=["en", "es", "ru"])
    segments = household.transcribe(after_a_long_silence(*names)).segments
    assert [segment.language[:2] for segment in segments] == ["es", "en", "ru", "en"]
    assert [words(segment.text) for segment in segments] == [SAYS[name] for name in names]


def test_a_phrase_from_a_pipe_does_not_wait_for_the_next(base):
    wav = io.BytesIO()
    soundfile.write(wav, after_a_long_silence("lights", 20, "door"), RATE, format="WAV")
    wav.seek(0)
    segments = base.segments(SimpleNamespace(read=wav.read), lang="en")
    assert words(next(segments).text) == SAYS["lights"]
    assert wav.tell() < 50 * RATE * 2


@given(st.lists(st.integers(1, LONGEST), max_size=20))
def test_groups_keep_every_phrase_in_order_and_are_bounded(lengths):
    edges = pairwise(accumulate(lengths, initial=0))
    phrases = [Phrase(Span(start, stop), None, [1.0] * (stop - start)) for start, stop in edges]
    groups = list(recording._grouped(phrases))
    assert [phrase for group in groups for phrase in group] == phrases
    for group in groups:
        assert 1 <= len(group) <= recording.GROUP_PHRASES
        assert sum(len(phrase.voice) for phrase in group) <= recording.GROUP_FRAMES


def test_what_came_before_damage_is_given_before_the_error():
    def blocks():
        yield clip("lights")
        raise AudioError("damaged")

    segments = read_recording(ScriptedReader("before"), blocks())
    assert next(segments).text == "before"
    with pytest.raises(AudioError):
        next(segments)
