"""Which positions a pass computes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.languages import parse_language
from ovos_stt_whisper_tflite.model import Effort, Request
from ovos_stt_whisper_tflite.whisper.silence import silent_positions
from ovos_stt_whisper_tflite.whisper.spec import STORED_SLOTS
from ovos_stt_whisper_tflite.whisper.window import (
    SILENCE_RUN,
    audio_positions,
    compact_size,
    compact_window,
    thin_window,
)

from ..support.models import whisper_of
from ..support.speech import hiss

IMPORTANCE = np.random.default_rng(0).random(1500, np.float32)
SLOT_AT = np.random.default_rng(0).integers(STORED_SLOTS, size=1500)


@given(st.integers(1, 480_000), st.integers(8, 1500))
def test_a_window_keeps_all_the_audio_and_weighs_as_much_as_a_full_one(samples, slots):
    size = compact_size(samples, slots)
    window, heard = compact_window(samples, size, IMPORTANCE), audio_positions(samples)
    assert len(set(window.positions)) == size
    assert list(window.positions[:heard]) == list(range(heard))
    assert window.positions[-1] == 1499
    assert window.weights.sum() == window.paired().column_weights.sum() == 1500


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 200)), min_size=1))
def test_only_silence_is_thinned_and_every_position_counts_once(stretches):
    is_silent = np.repeat(*zip(*stretches, strict=True))[:1500]
    window = thin_window(is_silent, SLOT_AT)
    assert (window.weights[window.column_at][~is_silent] == 1).all()
    assert window.weights.max() <= SILENCE_RUN
    paired = window.paired()
    assert paired.column_weights.sum() + paired.stored_weights.sum() == 1500
    assert list(paired.column_at) == list(window.column_at // 2)
    assert paired.by_position(paired.column_weights).tolist() == [1] * len(is_silent)


@pytest.mark.parametrize(("level", "is_thinned"), [(0.001, True), (0.1, False)])
def test_a_sound_that_the_voice_detector_missed_is_not_silence(level, is_thinned):
    parts = [hiss(0.64, each) for each in (0.001, level, 0.001, 0.2)]
    is_silent = silent_positions(np.concatenate(parts), [0.0] * 60 + [1.0] * 20)
    assert is_silent[:28].all()
    assert set(is_silent[32:64]) == {is_thinned}
    assert not is_silent[95:].any()


@pytest.mark.parametrize(
    ("seconds", "tags", "effort", "pools"),
    [
        (1.6, ["de"], Effort.USUAL, True),
        (1.6, ["en", "de"], Effort.USUAL, False),
        (6.4, ["en"], Effort.USUAL, True),
        (6.4, ["de"], Effort.USUAL, False),
        (6.4, ["en"], Effort.MORE, False),
        (27.2, ["de"], Effort.MORE, True),
        (27.2, ["en"], Effort.MOST, False),
    ],
)
def test_rows_are_pooled_where_that_is_safe_or_bounds_memory(base, seconds, tags, effort, pools):
    audio, languages = hiss(seconds, 0.1), tuple(map(parse_language, tags))
    base.transcribe(audio[:1], lang="en")
    request = Request(audio, [1.0] * (len(audio) // 512), languages, effort=effort)
    window = whisper_of(base).window(request)
    assert (len(window.column_starts) < len(window.positions)) == pools
