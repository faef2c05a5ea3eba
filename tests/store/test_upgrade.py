"""Bundles of format 1: the toy in `data`, and tiny as that format's own commit builds it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.compiler import build
from ovos_stt_whisper_tflite.store.bundle import FORMAT, read_bundle
from ovos_stt_whisper_tflite.store.shelf import Shelf
from ovos_stt_whisper_tflite.store.upgrade import upgraded

from ..support.checkpoints import save
from ..support.processes import COMMAND, ROOT, cli, run
from ..support.speech import DATA, SAYS, clip, joined, path, words

FORMAT_1_COMMIT = "0a168e1"
TOY_GUESS = "fr", pytest.approx(0.359, abs=0.005)  # what that commit makes of the toy's weights


@pytest.fixture
def toy(tmp_path):
    """data/format-1 was built from `toy_files()`, and must never be built again."""
    return shutil.copytree(DATA / "format-1", tmp_path / "toy")


@pytest.fixture(scope="module")
def old_tiny(tiny_checkpoint, tmp_path_factory, needs):
    needs("git", "tar")
    source, shelf = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("shelf")
    if subprocess.call(["git", "archive", "-o", source / "all.tar", FORMAT_1_COMMIT], cwd=ROOT):
        pytest.skip("needs the project's git history")
    run("tar", "-xf", "all.tar", cwd=source)
    program = f"""
from pathlib import Path
from ovos_stt_whisper_tflite.compiler.build import build
from ovos_stt_whisper_tflite.store.bundle import seal
folder = Path({str(shelf)!r}, "tiny")
folder.mkdir()
seal(folder, "tiny", "main", build(Path({str(tiny_checkpoint)!r}), folder, 2))
"""
    run(sys.executable, "-c", program, cwd=source)
    assert read_bundle(shelf / "tiny").format == 1
    return shelf / "tiny"


def guess(folder):
    with Recognizer(model=folder, lang="auto") as recognizer:
        return recognizer.detect_language(path("austen-2"), ["de", "fr", "ja"])


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_format_1_bundle_is_upgraded_offline_beside_the_users_files(hub, toy):
    save(toy, {"notes.txt": b"mine"})
    assert guess(toy) == TOY_GUESS
    bundle = read_bundle(toy)
    assert (bundle.format, bundle.is_intact(), hub.requests) == (FORMAT, True, [])
    assert set(contents(toy)) == {*bundle.files, "bundle.json", "notes.txt"}
    assert guess(toy) == TOY_GUESS


def test_a_real_bundle_upgrades_to_what_a_new_install_would_be(hub, old_tiny, model_dir, tmp_path):
    folder = shutil.copytree(old_tiny, tmp_path / "tiny")
    command = *COMMAND, "transcribe", path("lights"), "--model", "tiny", "--model-dir", tmp_path
    with ThreadPoolExecutor() as threads:  # as when the listener and a server start together
        heard = list(threads.map(lambda _: words(run(*command)), range(3)))
    assert (heard, hub.requests) == ([SAYS["lights"]] * 3, [])
    ours, new = read_bundle(folder), read_bundle(model_dir / "tiny")
    assert (ours.is_intact(), ours.spec, set(ours.files)) == (True, new.spec, set(new.files))
    assert ours.files["encoder.tflite"] == new.files["encoder.tflite"]


def test_a_format_1_bundle_works_in_a_read_only_folder(hub, old_tiny):
    with tempfile.TemporaryDirectory() as shelf:
        folder = shutil.copytree(old_tiny, Path(shelf, "tiny"))
        for each in *folder.iterdir(), folder, folder.parent:
            each.chmod(0o555)
        program = f"""
import os
from ovos_stt_whisper_tflite import Recognizer
from tests.support.speech import joined
audio = joined(30, "lights", 3, "door")
Recognizer(model="tiny", lang="en").transcribe(audio)  # so that nothing is left to import
recognizer = Recognizer(model="tiny", lang="en", model_dir={shelf!r})
if os.getuid() == 0:  # whom no permission stops
    os.setuid(65534)
print(recognizer.transcribe(audio, words=True).text)
"""
        heard = words(run(sys.executable, "-c", program, cwd=ROOT))
        assert (heard, hub.requests) == (f"{SAYS['lights']} {SAYS['door']}", [])
        assert contents(folder) == contents(old_tiny)


def test_a_bundle_that_cannot_be_upgraded_runs_as_it_is(old_tiny, tmp_path, monkeypatch, caplog):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(build, "measure_padding", disk_full)
    folder = shutil.copytree(old_tiny, tmp_path / "tiny")
    recognizer = Recognizer(model=folder, lang="en")
    assert words(recognizer.transcribe(clip("lights")).text) == SAYS["lights"]
    assert "prudently" in recognizer.transcribe(joined("austen-1", "austen-2")).text
    assert "No space left" in caplog.text
    assert contents(folder) == contents(old_tiny)


KILLED_AT_A_MOVE = """
import itertools, os, sys
from ovos_stt_whisper_tflite import Recognizer

moves = itertools.count()
def kill(event, arguments):
    is_ours = event in ("os.rename", "os.rmdir") and str(arguments[0]).startswith(sys.argv[1])
    if is_ours and next(moves) == int(sys.argv[2]):
        print("killed", flush=True)
        os._exit(0)
sys.addaudithook(kill)
Recognizer(model=sys.argv[1]).transcribe(sys.argv[3], lang="en")
"""


@pytest.mark.parametrize("move", [0, 1, 3, 6, 7])
def test_a_kill_at_any_moment_of_an_upgrade_loses_nothing(hub, toy, move):
    assert run(sys.executable, "-c", KILLED_AT_A_MOVE, toy, move, path("yes")) == "killed\n"
    assert "installed" in cli("models", "list", "--model-dir", toy.parent)[1]
    assert (guess(toy), hub.requests) == (TOY_GUESS, [])
    assert json.loads((toy / "bundle.json").read_text())["format"] == FORMAT
    assert not list(toy.glob(".*/*"))
    assert cli("models", "remove", "toy", "--model-dir", toy.parent)[0] == 0
    assert not toy.exists()


def test_a_damaged_format_1_bundle_is_not_passed_off_as_whole(toy):
    with (toy / "encoder.tflite").open("r+b") as file:
        file.seek(-200, os.SEEK_END)
        file.write(b"rot")
    before = contents(toy)
    assert "damaged" in cli("transcribe", path("yes"), "--model", toy)[2][0]
    assert contents(toy) == before


def test_the_new_files_are_open_to_whoever_could_use_the_old_ones(toy):
    owner = 65534 if os.getuid() == 0 else os.getuid()
    for file in toy.iterdir():
        file.chmod(0o644)
        os.chown(file, owner, -1)
    run(*COMMAND, "models", "pull", toy, umask=0o077)
    assert read_bundle(toy).format == FORMAT
    assert {(f.stat().st_mode & 0o777, f.stat().st_uid) for f in toy.iterdir()} == {(0o644, owner)}


def test_removing_a_model_waits_for_its_upgrade(toy, monkeypatch):
    measure, removals = build.measure_padding, []

    def removed_meanwhile(*arguments):
        removals.append(threads.submit(Shelf(toy.parent).remove, toy.name))
        assert not wait(removals, timeout=0.3).done
        return measure(*arguments)

    monkeypatch.setattr(build, "measure_padding", removed_meanwhile)
    with ThreadPoolExecutor() as threads:
        assert upgraded(read_bundle(toy), threads=1).format == FORMAT
    assert (removals[0].result() > 0, toy.exists()) == (True, False)
