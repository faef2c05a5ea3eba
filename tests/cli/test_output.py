import io
import os
import signal
import subprocess

import pytest
import soundfile

from ovos_stt_whisper_tflite.cli import output
from ovos_stt_whisper_tflite.cli.output import check_target, write_whole

from ..support.processes import COMMAND, running
from ..support.speech import RATE, joined


@pytest.mark.usefixtures("model_dir")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_the_old_file_and_nothing_else(tmp_path, name):
    (target := tmp_path / "talk.txt").write_text("old")
    soundfile.write(wav := io.BytesIO(), joined("lights", 30), RATE, format="WAV")
    command = *COMMAND, "transcribe", "--model", "tiny", "-", "-o", target, "--overwrite"
    with running("env", "--default-signal", *command, stdin=subprocess.PIPE) as process:
        process.stdin.write(wav.getvalue()[:-99])  # returns once most of it has been transcribed
        process.stdin.flush()
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == -signal.Signals[name]
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "old")]


def test_a_signal_waits_while_the_file_is_put_in_place(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(output, "_copy_access", lambda *_: signal.raise_signal(signal.SIGTERM))
    handler = signal.signal(signal.SIGTERM, lambda *_: seen.extend(os.listdir(tmp_path)))
    try:
        write_whole(["new"], tmp_path / "a.txt", overwrite=False)
    finally:
        signal.signal(signal.SIGTERM, handler)
    assert seen == ["a.txt"]


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_overwriting_keeps_the_mode_and_the_link(tmp_path, mode):
    (real := tmp_path / "real.txt").write_text("old")
    real.chmod(mode)
    (link := tmp_path / "link.txt").symlink_to("real.txt")
    check_target(link, "talk.wav", overwrite=True)
    write_whole(["new"], link, overwrite=True)
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", mode)


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    write_whole(["new"], tmp_path / "a.txt", overwrite=False)
    assert (tmp_path / "a.txt").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    def pieces():
        yield "ours"
        (tmp_path / "a.txt").write_text("theirs")

    with pytest.raises(FileExistsError, match="--overwrite"):
        write_whole(pieces(), tmp_path / "a.txt", overwrite=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.parametrize(
    ("leads_to", "overwrite", "message"),
    [
        ("nowhere", False, "--overwrite"),
        ("link", True, "cannot take"),
        ("a.wav", True, "cannot take"),
    ],
)
def test_a_link_to_nothing_itself_or_the_recording_is_refused(
    tmp_path, leads_to, overwrite, message
):
    (tmp_path / "a.wav").touch()
    (tmp_path / "link").symlink_to(leads_to)
    with pytest.raises(FileExistsError, match=message):
        check_target(tmp_path / "link", str(tmp_path / "a.wav"), overwrite)
