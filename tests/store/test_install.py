"""Downloads from a hub on loopback that fails in every way we know."""

import errno
import json
import os
import shutil
import sys
from collections import namedtuple
from contextlib import ExitStack

import pytest

from ovos_stt_whisper_tflite import ModelError, ModelNotReadyError, Recognizer
from ovos_stt_whisper_tflite.compiler import graph
from ovos_stt_whisper_tflite.store.catalogue import catalogue, resolve
from ovos_stt_whisper_tflite.store.shelf import Shelf, size_on_disk

from ..support.checkpoints import save, toy_files
from ..support.models import TOY, install
from ..support.processes import COMMAND, cli, eventually, run, running
from ..support.speech import SAYS, clip, words

pytestmark = pytest.mark.usefixtures("toy_on_the_hub")


@pytest.mark.parametrize("fault", [429, 500, 503, "truncate", "stall", "corrupt"])
def test_a_passing_fault_is_retried_and_only_the_bundle_stays(hub, tmp_path, fault):
    hub.faults = [fault]
    bundle = install(tmp_path)
    assert size_on_disk(tmp_path) == size_on_disk(bundle.folder)
    first, second = hub.weight_requests()
    assert (first, second > 0) == (0, fault in ("truncate", "stall"))


def test_a_server_that_ignores_ranges_still_gives_a_whole_file(hub, tmp_path):
    hub.faults = ["truncate", "no-range"]
    assert install(tmp_path).is_intact()
    assert len(hub.weight_requests()) == 2


def test_sharded_checkpoints_download(hub, tmp_path):
    hub.repositories["acme/toy"] = toy_files(dtype="BF16", shards=2)
    assert install(tmp_path).is_intact()


@pytest.mark.parametrize(("fault", "cause"), [("corrupt", "SHA-256"), (503, "answered 503")])
def test_a_lasting_fault_is_reported_and_installs_nothing(hub, tmp_path, fault, cause):
    hub.faults = [fault] * 999
    with pytest.raises(ModelNotReadyError, match=cause):
        install(tmp_path)
    assert not Shelf(tmp_path).find(TOY)


def test_a_catalogue_model_must_match_its_pinned_hash(hub, tmp_path):
    size = catalogue()["tiny"].files[0].size
    hub.repositories["openai/whisper-tiny"] = {"config.json": b" " * size}
    with pytest.raises(ModelNotReadyError, match=r"config\.json arrived with the wrong SHA-256"):
        install(tmp_path, resolve("tiny"))


def test_a_missing_or_foreign_repository_is_refused_before_any_weights(hub, tmp_path):
    hub.repositories["acme/bert"] = toy_files(model_type="bert")
    for name, reason in ("acme/none", "check the name"), ("acme/bert", "not Whisper"):
        with pytest.raises(ModelError, match=reason):
            install(tmp_path, resolve(name))
    assert not hub.weight_requests()


def test_an_index_cannot_name_files_outside_its_folder(hub, tmp_path):
    index = json.dumps({"weight_map": {"x": "../../x.safetensors"}}).encode()
    hub.repositories["acme/toy"] = toy_files(shards=2) | {"model.safetensors.index.json": index}
    with pytest.raises(ModelError, match="not safetensors beside it"):
        install(tmp_path)


def test_a_killed_download_is_not_installed_and_is_resumed(hub, tmp_path):
    hub.faults = ["stall"]
    with running(*COMMAND, "models", "pull", "acme/toy", "--model-dir", tmp_path):
        eventually(lambda: size_on_disk(tmp_path) > 100_000)
    assert not Shelf(tmp_path).find(TOY)
    assert "partly downloaded" in cli("models", "list", "--model-dir", tmp_path)[1]
    assert install(tmp_path).is_intact()
    assert hub.weight_requests()[-1] > 0


@pytest.mark.parametrize("step", ["build", "seal", "Shelf.replace"])
def test_a_kill_at_any_later_step_is_mended_by_the_next_start(tmp_path, step):
    program = f"""
import os
from ovos_stt_whisper_tflite.cli.main import main
from ovos_stt_whisper_tflite.store import attempt
attempt.{step} = lambda *_: os._exit(0)
main(["models", "pull", "acme/toy", "--model-dir", {str(tmp_path)!r}])
"""
    run(sys.executable, "-c", program)
    assert not Shelf(tmp_path).find(TOY)
    assert size_on_disk(install(tmp_path).folder) == size_on_disk(tmp_path)


def test_processes_that_start_together_download_once(hub, tmp_path):
    with ExitStack() as stack:
        command = [*COMMAND, "models", "pull", "acme/toy", "--model-dir", tmp_path]
        processes = [stack.enter_context(running(*command)) for _ in range(3)]
        assert [process.wait(60) for process in processes] == [0, 0, 0]
    assert hub.weight_requests() == [0]


def test_disk_space_is_checked_before_the_weights(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    with pytest.raises(ModelNotReadyError, match="free some space"):
        install(tmp_path)
    assert not hub.weight_requests()


def test_a_disk_that_fills_while_building_installs_nothing(hub, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(graph, "write_model", full)
        with pytest.raises(ModelNotReadyError, match="is full"):
            install(tmp_path)
        assert not Shelf(tmp_path).find(TOY)
    assert install(tmp_path).is_intact()
    assert hub.weight_requests() == [0]


@pytest.mark.parametrize("name", ["decoder.tflite", "token_values.npy", "bundle.json"])
@pytest.mark.parametrize("damage", ["flip", "cut", "delete"])
def test_a_damaged_bundle_is_not_installed_and_is_mended(tmp_path, name, damage):
    path = install(tmp_path).folder / name
    data, middle = path.read_bytes(), path.stat().st_size // 2
    path.write_bytes(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :])
    {"flip": lambda: None, "cut": lambda: os.truncate(path, middle), "delete": path.unlink}[
        damage
    ]()
    assert not Shelf(tmp_path).find(TOY)
    assert (install(tmp_path).folder / name).read_bytes() == data


@pytest.mark.parametrize(
    "names",
    [["notes.txt"], ["encoder.tflite", "decoder.tflite", "mel.npy"], ["bundle.json", "app.js"]],
)
def test_the_users_own_folder_is_never_replaced_or_removed(tmp_path, names):
    notes = save(tmp_path / TOY.slug, dict.fromkeys(names, b"mine")) / names[0]
    with pytest.raises(ModelError, match="holds something else"):
        install(tmp_path)
    assert "not installed" in cli("models", "remove", "acme/toy", "--model-dir", tmp_path)[2][0]
    assert notes.read_bytes() == b"mine"


def test_a_local_checkpoint_is_rebuilt_when_it_changes_and_outlives_its_folder(tmp_path):
    source = resolve(str(save(tmp_path / "mine", toy_files())))
    first = install(tmp_path / "models", source)
    os.utime(save(source.folder, toy_files(seed=1)) / "model.safetensors", (1, 1))
    second = install(tmp_path / "models", source)
    shutil.rmtree(source.folder)
    assert first.files != second.files == install(tmp_path / "models", source).files


def test_a_copied_bundle_works_with_no_request(model_dir, hub, tmp_path):
    copy = shutil.copytree(model_dir / "tiny", tmp_path / "tiny", copy_function=shutil.copyfile)
    assert size_on_disk(copy) < 60e6
    # The profile would take tiny.en, but the installed tiny does as well.
    for settings in {"model": "tiny"}, {"profile": "pi4"}, {"model": copy}:
        transcript = Recognizer(model_dir=tmp_path, **settings).transcribe(clip("weather"))
        assert words(transcript.text) == SAYS["weather"]
    assert not hub.requests


def test_a_bundle_from_a_newer_release_is_left_alone(tmp_path):
    manifest = install(tmp_path).folder / "bundle.json"
    manifest.write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="newer release"):
        install(tmp_path)
    assert json.loads(manifest.read_text()) == {"format": 99}


def test_old_models_are_listed_and_can_be_removed(hub, tmp_path):
    hub.repositories["acme/other"] = toy_files()
    assert cli("models", "pull", "acme/toy", "acme/other", "--model-dir", tmp_path)[0] == 0
    assert cli("models", "--model-dir", tmp_path, "list")[1].count("installed") == 2
    assert cli("models", "remove", "acme/toy", "acme/other", "--model-dir", tmp_path)[0] == 0
    assert size_on_disk(tmp_path) == 0
    assert "not installed" in cli("models", "remove", "tiny", "--model-dir", tmp_path)[2][0]
