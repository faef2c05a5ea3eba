import numpy as np
import pytest
import tflite
from ai_edge_litert.interpreter import Interpreter

from ovos_stt_whisper_tflite import ModelError, Recognizer
from ovos_stt_whisper_tflite.audio.vad import FEATURES_PATH, LSTM_PATH
from ovos_stt_whisper_tflite.compiler.build import build
from ovos_stt_whisper_tflite.compiler.bundle_weights import BundleWeights
from ovos_stt_whisper_tflite.compiler.writing import rewritten
from ovos_stt_whisper_tflite.store.bundle import read_bundle
from ovos_stt_whisper_tflite.whisper.graphs import Shape

from ..support.checkpoints import save, toy_files, toy_weights
from ..support.models import models_of, whisper_of
from ..support.speech import SAYS, clip, joined, words

WHISPER_OPS = {
    *("ADD", "SUB", "MUL", "MEAN", "RSQRT", "GELU", "SOFTMAX", "FULLY_CONNECTED", "BATCH_MATMUL"),
    *("CONV_2D", "PAD", "RESHAPE", "TRANSPOSE", "SPLIT", "CONCATENATION"),
}


@pytest.mark.parametrize("name", ["encoder.tflite", "decoder.tflite", FEATURES_PATH, LSTM_PATH])
def test_graphs_are_builtin_ops_without_control_flow_all_run_by_xnnpack(model_dir, name):
    path = model_dir / "base" / name
    assert tflite.Model.GetRootAs(path.read_bytes()).SubgraphsLength() == 1
    interpreter = Interpreter(str(path))
    interpreter.allocate_tensors()
    *operators, delegate = interpreter._get_ops_details()
    silero_ops = {"SQRT", "RELU", "LOGISTIC", "TANH"}
    assert {operator["op_name"] for operator in operators} <= WHISPER_OPS | silero_ops
    # A single partition that reads every input and writes every output is the whole graph.
    assert delegate["op_name"] == "DELEGATE"
    assert {t["index"] for t in interpreter.get_input_details()} <= set(delegate["inputs"])
    assert {t["index"] for t in interpreter.get_output_details()} == set(delegate["outputs"])


def built(tmp_path, name, files):
    (tmp_path / name).mkdir()
    build(save(tmp_path / f"{name}-checkpoint", files), tmp_path / name, threads=1)
    return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}


@pytest.mark.parametrize("form", [{"dtype": "F16"}, {"dtype": "BF16"}, {"shards": 3}])
def test_how_a_checkpoint_is_stored_does_not_change_its_bundle(tmp_path, form):
    assert built(tmp_path, "a", toy_files(**form)) == built(tmp_path, "b", toy_files())


def test_every_weight_can_be_found_by_name_in_a_bundle(tmp_path):
    built(tmp_path, "bundle", toy_files(mel_bins=128))
    weights = BundleWeights(tmp_path / "bundle")
    for name, values in toy_weights(mel_bins=128).items():
        assert np.abs(weights.read(name.removeprefix("model.")) - values).max() <= 0.25 / 254 + 1e-6


def without(name):
    return {key: data for key, data in toy_files().items() if key != name}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (toy_files(model_type="wav2vec2"), "not Whisper"),
        (toy_files(max_source_positions=500), "max_source_positions"),
        (toy_files(encoder_layers=2), "it has no encoder.layers.1"),
        (toy_files(d_model=64), "not a usual Whisper"),
        (without("model.safetensors") | {"pytorch_model.bin": b"cos\n"}, "never opened"),
        (without("vocab.json"), "no tokenizer"),
        (toy_files() | {"model.safetensors": toy_files()["model.safetensors"][:-9]}, "cut short"),
        (
            toy_files() | {"model.safetensors": b"version https://git-lfs"},
            "not a whole safetensors",
        ),
    ],
)
def test_a_checkpoint_that_cannot_be_built_is_refused_with_the_reason(tmp_path, files, reason):
    recognizer = Recognizer(
        model=save(tmp_path / "checkpoint", files), model_dir=tmp_path / "models"
    )
    with pytest.raises(ModelError, match=reason):
        recognizer.transcribe(clip("yes"))
    assert not models_of(recognizer).shelf.unfinished()


def test_fixed_shape_graphs_have_no_resizable_axis(model_dir):
    bundle = read_bundle(model_dir / "tiny")
    with rewritten(bundle.folder, bundle.spec, Shape(320, 4, 96)) as folder:
        for path in folder.iterdir():
            tensors = Interpreter(str(path)).get_tensor_details()
            assert not any(-1 in tensor["shape_signature"] for tensor in tensors)


def test_fixed_shape_graphs_hear_commands_and_long_phrases(model_dir, delegate_library, caplog):
    recognizer = Recognizer(model="base", delegate=delegate_library)
    assert words(recognizer.transcribe(clip("weather")).text) == SAYS["weather"]
    long_phrase = words(recognizer.transcribe(joined("weather", "lights", "timer", "door")).text)
    assert long_phrase == " ".join(SAYS[name] for name in ("weather", "lights", "timer", "door"))
    graphs = whisper_of(recognizer).network.graphs
    assert {shape.window for _, shape in graphs._loaded} == {320, 1500}
    usual = set(graphs._loaded)
    for slots in 144, 216, 96:
        graphs.decoder(Shape(320, 4, slots))
    assert set(graphs._loaded) == usual
    assert not caplog.records


@pytest.mark.parametrize("fault", ["missing", "not a delegate", "refuses"])
def test_the_cpu_takes_over_from_a_delegate_that_fails(model_dir, delegate_library, caplog, fault):
    library = {"missing": "libnowhere.so", "not a delegate": "libm.so.6"}.get(
        fault, delegate_library
    )
    recognizer = Recognizer(
        model="tiny.en", delegate={"library": library, "options": {"refuse": 1}}
    )
    assert words(recognizer.transcribe(clip("weather")).text) == SAYS["weather"]
    assert f"the delegate {library} failed, so the CPU takes over" in caplog.text
