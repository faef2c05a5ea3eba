"""The user's own things in `model_dir`, and what others leave there."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from ovos_stt_whisper_tflite import ModelError, ModelNotReadyError
from ovos_stt_whisper_tflite.store import attempt

from ..support.checkpoints import save
from ..support.models import TOY, install
from ..support.processes import ROOT, cli, run

pytestmark = pytest.mark.usefixtures("toy_on_the_hub")


@pytest.mark.parametrize("name", ["a-backup", "tiny-backup", "z-backup"])
def test_removing_a_model_leaves_its_backup_which_has_a_name_of_its_own(model_dir, tmp_path, name):
    shutil.copytree(model_dir / "tiny", tmp_path / "tiny")
    backup = save(shutil.copytree(tmp_path / "tiny", tmp_path / name), {"notes.txt": b"mine"})
    whole = sorted(backup.iterdir())
    assert cli("models", "remove", "tiny", "--model-dir", tmp_path)[0] == 0
    assert (sorted(backup.iterdir()), (tmp_path / "tiny").exists()) == (whole, False)
    assert "not installed" in cli("models", "remove", "tiny", "--model-dir", tmp_path)[2][0]
    assert name in cli("models", "list", "--model-dir", tmp_path)[1]
    assert cli("models", "remove", name, "--model-dir", tmp_path)[0] == 0
    assert [path.name for path in backup.glob("[!.]*")] == ["notes.txt"]


def test_the_users_files_in_a_bundle_outlive_a_repair_a_removal_and_a_new_install(tmp_path):
    folder = install(tmp_path).folder
    notes = save(folder / "mine", {"notes.txt": b"mine"}) / "notes.txt"
    os.truncate(folder / "decoder.tflite", 99)
    assert install(tmp_path).is_intact()
    assert cli("models", "remove", "acme/toy", "--model-dir", tmp_path)[0] == 0
    assert not list(folder.glob("*.tflite"))
    assert install(tmp_path).is_intact()
    assert notes.read_bytes() == b"mine"


def test_removing_a_linked_bundle_removes_only_the_link(tmp_path):
    bundle = install(tmp_path / "shared")
    (save(tmp_path / "own", {}) / TOY.slug).symlink_to(bundle.folder)
    assert cli("models", "remove", "acme/toy", "--model-dir", tmp_path / "own")[0] == 0
    assert bundle.is_intact()
    assert not (tmp_path / "own" / TOY.slug).exists()


@pytest.mark.parametrize("place", ["", "/.DS_Store", "/build", "/download", "/download/.DS_Store"])
def test_a_stray_file_among_the_work_files_is_cleared(tmp_path, place):
    stray = tmp_path / ".work" / f"{TOY.slug}{place}"
    save(stray.parent, {stray.name: b"litter"})
    assert install(tmp_path).is_intact()


@pytest.mark.parametrize("claimed", ["", TOY.slug, f"{TOY.slug}.lock", f"{TOY.slug}/download"])
def test_what_another_user_left_does_not_block_an_install(claimed):
    with tempfile.TemporaryDirectory() as folder:
        work = save(Path(folder, ".work"), {f"{TOY.slug}.lock": b""})
        save(work / TOY.slug / "download", {})
        for path in Path(folder), *Path(folder).rglob("*"):
            path.chmod(0o777)
        (work / claimed).chmod(0o555)
        program = f"""
import encodings.idna, os, tempfile
from tests.support.models import install
install(tempfile.mkdtemp(dir={folder!r}))  # so that nothing is left to import
if os.getuid() == 0:  # whom no permission stops
    os.setuid(65534)
print(install({folder!r}).is_intact())
"""
        assert run(sys.executable, "-c", program, cwd=ROOT) == "True\n"


def test_a_damaged_bundle_is_named_as_the_cause_when_offline(hub, tmp_path):
    os.truncate(install(tmp_path).folder / "encoder.tflite", 99)
    hub.down = True
    with pytest.raises(ModelNotReadyError, match=f"^the bundle .*{TOY.slug} is damaged"):
        install(tmp_path)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (MemoryError(), "ran out of memory"),
        (RuntimeError("no such kernel"), "no such kernel"),
        (ValueError("odd"), "odd"),
        (ModelError("it has no such layer"), "no such layer"),
    ],
)
def test_a_failed_build_names_its_cause_and_keeps_the_download(
    hub, tmp_path, monkeypatch, fault, cause
):
    def fail(*_):
        raise fault

    with monkeypatch.context() as patch:
        patch.setattr(attempt, "build", fail)
        with pytest.raises(ModelError, match=cause):
            install(tmp_path)
    assert install(tmp_path).is_intact()
    assert hub.weight_requests() == [0]
