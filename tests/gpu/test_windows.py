from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.compiler.checkpoint import read_description, read_weights
from ovos_stt_whisper_tflite.compiler.writing import GraphWriter
from ovos_stt_whisper_tflite.gpu.windows import filled_out, trimmed, window_for
from ovos_stt_whisper_tflite.runtime import LoadedGraph
from ovos_stt_whisper_tflite.whisper.graphs import ENCODER_FILE, encoder_inputs
from ovos_stt_whisper_tflite.whisper.spec import Pooling

from ..support.checkpoints import save, toy_files

OUTPUTS = ["audio_keys.0", "audio_values.0"]


@pytest.fixture(scope="module", params=[None, Pooling(1), Pooling(1, wakes_padding=True)], ids=str)
def toy(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    checkpoint = save(folder / "checkpoint", toy_files())
    spec = replace(read_description(checkpoint)[0], pooling=request.param)
    GraphWriter(read_weights(checkpoint), spec, int8=False).write(folder, (ENCODER_FILE,))
    return spec, LoadedGraph(folder / ENCODER_FILE)


@settings(max_examples=20)
@given(rows=st.sampled_from([1, 192, 193, 512, 513]) | st.integers(1, 600), pooled=st.booleans())
def test_spare_rows_change_nothing(toy, rows, pooled):
    spec, encoder = toy
    encoder.resize(encoder_inputs(spec, rows, (rows + 1) // 2 if pooled else rows))
    random = np.random.default_rng(rows)
    inputs = {
        name: random.normal(0, 0.3, encoder[name].shape).astype(np.float32)
        for name in encoder.input_names
    }
    exact = encoder.call(OUTPUTS, **inputs)

    window = window_for(inputs)
    filled = filled_out(inputs, window)
    for name, shape in encoder_inputs(spec, window, window).items():
        assert filled[name].shape == shape
    outputs = dict(zip(OUTPUTS, encoder.call(OUTPUTS, **filled), strict=True))
    for states, expected in zip(trimmed(outputs, inputs, window).values(), exact, strict=True):
        np.testing.assert_allclose(states, expected, atol=1e-4)
