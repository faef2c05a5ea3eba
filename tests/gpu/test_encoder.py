"""LiteRT's real GPU accelerator, on Mesa's software Vulkan driver."""

import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

import pytest

from ovos_stt_whisper_tflite import Recognizer, SettingsError
from ovos_stt_whisper_tflite.cli import bench
from ovos_stt_whisper_tflite.cli.arguments import build_parser
from ovos_stt_whisper_tflite.gpu import encoder, process
from ovos_stt_whisper_tflite.store.device import this_device

from ..support.models import models_of
from ..support.processes import ROOT, cli, eventually
from ..support.speech import SAYS, clip, joined, words

MESA = ROOT / ".cache/mesa/share"


@pytest.fixture
def software_driver(monkeypatch, model_dir):
    """It is there to be found, as on a desktop with no GPU; returns its file."""
    drivers = list(MESA.glob("vulkan/icd.d/lvp_icd.*.json"))
    if not drivers:
        pytest.skip("needs a recent software Vulkan driver; .ci/run installs one")
    for name in process.DRIVER_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_DIRS", str(MESA))
    return str(drivers[0])


@pytest.fixture
def on_gpu(software_driver, monkeypatch):
    monkeypatch.setenv("VK_DRIVER_FILES", software_driver)
    eventually(lambda: not workers())
    with Recognizer("tiny.en", lang="en", accelerator="gpu") as recognizer:
        yield recognizer


def workers():
    found = []
    for children in Path("/proc/self/task").glob("*/children"):
        for pid in children.read_text().split():
            if b"gpu.worker" in Path(f"/proc/{pid}/cmdline").read_bytes():
                found.append(int(pid))
    return found


def adapter(recognizer):
    [loaded] = models_of(recognizer)._kept.values()
    return loaded.thread.slot.adapter


def hears_a_command(recognizer):
    return words(recognizer.transcribe(clip("weather")).text) == SAYS["weather"]


def test_commands_and_sentences_are_heard_with_every_operator_on_the_gpu(on_gpu, caplog):
    assert hears_a_command(on_gpu)
    names = "weather", "lights", "door"
    assert words(on_gpu.transcribe(joined(*names)).text) == " ".join(map(SAYS.get, names))
    assert "llvmpipe" in adapter(on_gpu)  # one operator left on the CPU would have ended that
    assert "the CPU takes over" not in caplog.text

    assert len(workers()) == 1
    on_gpu.close()
    eventually(lambda: not workers())


@pytest.mark.parametrize("fault", ["its process has ended", "no answer"])
def test_a_stuck_driver_holds_no_other_thread_and_loses_no_phrase(
    on_gpu, caplog, monkeypatch, fault
):
    on_gpu._pipeline.relay(on_gpu._pipeline.settings.candidates())
    [worker] = workers()
    os.kill(worker, signal.SIGSTOP)
    monkeypatch.setattr(process, "PATIENCE_SECONDS", 1 if fault == "no answer" else 60)
    with ThreadPoolExecutor(1) as caller:
        heard = caller.submit(hears_a_command, on_gpu)
        if fault != "no answer":
            assert not wait([heard], timeout=0.5).done
            os.kill(worker, signal.SIGKILL)
        assert heard.result()
    assert f"so the CPU takes over: {fault}" in caplog.text
    assert not workers()


def test_removing_the_bundle_leaves_the_cpu_at_work(on_gpu, model_dir, tmp_path, caplog):
    copy = shutil.copytree(model_dir / "tiny.en", tmp_path / "copy")
    with Recognizer(copy, lang="en", accelerator="gpu") as recognizer:
        recognizer._pipeline.relay(recognizer._pipeline.settings.candidates())
        shutil.rmtree(copy)
        assert hears_a_command(recognizer)
    assert "was changed or removed" in caplog.text


def test_bench_compares_it_with_the_cpu(on_gpu, monkeypatch, capsys):
    monkeypatch.setattr(bench, "MOST_RUNS", 0)
    bench.run(on_gpu._pipeline, build_parser().parse_args(["bench"]))
    rows = dict(line.split(":", 1) for line in capsys.readouterr().out.splitlines() if ":" in line)
    assert "llvmpipe" in rows["GPU"]
    assert "times as long" in rows["CPU alone"]


def test_doctor_names_the_adapter_or_the_reason(software_driver):
    doctor = "doctor", "--model", "tiny", "--accelerator", "gpu"
    assert "GPU:        llvmpipe" in cli(*doctor, VK_ICD_FILENAMES=software_driver)[1]
    status, report, _ = cli(*doctor, VK_DRIVER_FILES=os.devnull)
    assert status == 1
    assert "finds no usable adapter" in report


@pytest.mark.parametrize("reason", ["no usable adapter", "is software", "would take 94 MB"])
def test_without_a_gpu_that_suits_the_cpu_takes_over(software_driver, monkeypatch, caplog, reason):
    if reason == "no usable adapter":
        monkeypatch.setenv("VK_DRIVER_FILES", os.devnull)
    if reason.startswith("would take"):
        monkeypatch.setattr(encoder, "this_device", lambda: replace(this_device(), memory_mb=128))
    monkeypatch.setattr(sys, "path", [*sys.path, Path("a host's own")])
    with Recognizer("tiny", lang="en", accelerator="GPU") as recognizer:
        assert hears_a_command(recognizer)
        assert adapter(recognizer) is None
    eventually(lambda: not workers())
    [warning] = {line for line in caplog.messages if "the CPU takes over" in line}
    assert reason in warning


def test_a_gpu_and_a_delegate_exclude_each_other():
    with pytest.raises(SettingsError, match="remove one of the two"):
        Recognizer(accelerator="gpu", delegate="libnpu.so")
