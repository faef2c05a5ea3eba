import os
import re
import shutil

import numpy as np
import pytest
import soundfile
from ai_edge_litert.interpreter import Interpreter

from ovos_stt_whisper_tflite import AudioError, Recognizer
from ovos_stt_whisper_tflite.cli import export
from ovos_stt_whisper_tflite.runtime import IntegerGraph

from ..support.models import whisper_of
from ..support.processes import ROOT, cli, make_environment, run
from ..support.speech import RATE, SAYS, clip, joined, path, silence, words

GRAPHS = ["encoder.tflite", "decoder.tflite"]


@pytest.fixture(scope="module")
def tools(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "venv"
    return make_environment(folder, f"{wheel}[export]", "ethos-u-vela")


@pytest.fixture(scope="module")
def integers(tools, model_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("integers") / "tiny for an NPU"
    arguments = "models", "export", "tiny", "--precision", "16x8", "--output-dir", folder
    run(tools / "whisper-tflite", *arguments)
    return folder


@pytest.fixture(scope="module", params=["int8", "float32"])
def with_floats(request, model_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    status, _, errors = cli(
        "models", "export", "tiny", "--precision", request.param, "--output-dir", folder
    )
    assert (status, errors) == (0, [])
    yield folder
    shutil.rmtree(folder)


def heard(recognizer, audio, lang="en"):
    return words(recognizer.transcribe(audio, lang=lang).text)


@pytest.mark.parametrize("name", GRAPHS)
def test_16x8_has_only_integers_in_fixed_shapes_and_all_of_it_fits_an_ethos_u85(
    integers, tools, tmp_path, name
):
    tensors = Interpreter(str(integers / name)).get_tensor_details()
    assert all(np.issubdtype(tensor["dtype"], np.integer) for tensor in tensors)
    assert not any(-1 in tensor["shape_signature"] for tensor in tensors)
    target = "--accelerator-config", "ethos-u85-256", "--output-dir", tmp_path
    assert "CPU operators = 0 " in run(tools / "vela", integers / name, *target)


def test_an_app_can_copy_16x8_outputs_to_the_inputs_as_they_are(integers):
    encoder, decoder = (Interpreter(str(integers / name)).get_signature_runner() for name in GRAPHS)
    inputs = decoder.get_input_details()
    outputs = encoder.get_output_details() | decoder.get_output_details()
    copied = [name for name in outputs if "keys" in name or "values" in name]
    assert len(copied) == 16
    for name in copied:
        assert outputs[name]["name"] == name
        assert outputs[name]["quantization"] == inputs[name.removeprefix("new_")]["quantization"]


def test_16x8_hears_people_in_languages_that_it_was_not_calibrated_on(integers):
    with Recognizer(integers) as recognizer:
        assert heard(recognizer, clip("forward")) == SAYS["forward"]
        assert heard(recognizer, clip("russian"), "ru") == SAYS["russian"]


def test_16x8_keeps_apart_the_phrases_that_share_a_pass(integers):
    parts = [joined(name, 12) for name in ("weather", "lights", "door")]
    with Recognizer(integers) as recognizer:
        alone = [heard(recognizer, part) for part in parts]
        assert heard(recognizer, joined(*parts)) == " ".join(alone)
    assert alone[1:] == [SAYS["lights"], SAYS["door"]]


def test_a_delegate_gets_16x8_in_the_shapes_of_a_command(integers, delegate_library, caplog):
    with Recognizer(integers, delegate=delegate_library) as recognizer:
        assert heard(recognizer, clip("weather")) == SAYS["weather"]
        loaded = whisper_of(recognizer).network.graphs._loaded
        assert {(name, shape.window) for name, shape in loaded} == {(name, 320) for name in GRAPHS}
        for graph in loaded.values():
            assert {tensor["dtype"] for tensor in graph._ends()} == {np.int16}
    assert "the CPU takes over" not in caplog.text


def test_16x8_stays_off_the_gpu(integers, caplog):
    with Recognizer(integers, accelerator="gpu") as recognizer:
        assert heard(recognizer, clip("weather")) == SAYS["weather"]
    assert "is for NPUs" in caplog.text
    status, report, _ = cli("doctor", "--model", os.path.relpath(integers), "--accelerator", "gpu")
    assert status == 1
    assert "is for NPUs" in report
    assert '"model": "/' in report  # the listener runs in another folder


def test_an_english_only_export_takes_auto_for_english(model_dir, tmp_path):
    cli("models", "export", "tiny.en", "--output-dir", tmp_path)
    with Recognizer(tmp_path) as recognizer:
        assert heard(recognizer, clip("weather"), "auto") == SAYS["weather"]


def test_a_folder_that_is_exported_again_is_loaded_again(integers, with_floats, tmp_path):
    folder = shutil.copytree(with_floats, tmp_path / "export")
    with Recognizer(folder) as old, Recognizer(folder) as new:
        heard(old, clip("yes"))
        shutil.rmtree(folder)
        shutil.copytree(integers, folder)
        heard(new, silence(1))
        assert isinstance(whisper_of(new).network.graphs.encoder(8, 8), IntegerGraph)


def test_your_own_recordings_widen_the_ranges(integers, tools, tmp_path):
    def scales(folder):
        tensors = Interpreter(str(folder / "encoder.tflite")).get_tensor_details()
        return np.array([tensor["quantization"][0] for tensor in tensors])

    flags = "--precision", "16x8", "--output-dir", tmp_path, "--calibrate", path("russian")
    run(tools / "whisper-tflite", "models", "export", "tiny", *flags)
    growth = scales(tmp_path) - scales(integers)
    assert growth.min() >= 0
    assert growth.max() > 0


def test_the_manuals_own_decoder_reads_an_export(with_floats):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/accelerators.md").read_text(), re.S)
    names = {}
    exec(code, names)
    assert words(names["transcribe"](with_floats, path("weather"))) == SAYS["weather"]


def test_an_export_works_as_a_model(with_floats, delegate_library, caplog):
    for delegate in None, delegate_library:
        with Recognizer(with_floats, delegate=delegate) as recognizer:
            assert heard(recognizer, clip("weather")) == SAYS["weather"]
    assert "the CPU takes over" not in caplog.text


def test_what_cannot_be_exported_is_refused_in_one_line_and_no_file_is_lost(integers, tmp_path):
    (theirs := tmp_path / "encoder.tflite").write_text("mine")
    new = "--output-dir", tmp_path / "new"
    as_base = "--model-dir", tmp_path, "--output-dir", tmp_path / "base"
    refusals = {
        "already has encoder.tflite": ("tiny", "--output-dir", tmp_path),
        "is not a folder": ("tiny", "--output-dir", theirs / "within"),
        "is empty": ("tiny", "--output-dir", ""),
        "where base gets installed": ("tiny", *as_base),
        "choose a Whisper model": ("parakeet", *new),
        "is an export": (integers, *new),
        "needs the export extra": ("tiny", "--precision", "16x8", *new),
        "only for --precision 16x8": ("tiny", *new, "--calibrate", path("yes")),
    }
    for reason, arguments in refusals.items():
        status, _, [line] = cli("models", "export", *arguments)
        assert status == 1
        assert reason in line
    assert list(tmp_path.iterdir()) == [theirs]
    assert theirs.read_text() == "mine"


def test_a_recording_with_no_speech_cannot_calibrate(tmp_path):
    soundfile.write(tmp_path / "quiet.wav", silence(1), RATE)
    with pytest.raises(AudioError, match="no speech to calibrate on"):
        export._speech([tmp_path])
