"""Dictation from a pipe, and from a real PulseAudio virtual microphone."""

import json
import os
import pty
import re
import select
import shlex
import signal
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace
from unittest.mock import Mock

import pyte
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.audio.pcm import PcmFormat
from ovos_stt_whisper_tflite.cli.displays import Terminal
from ovos_stt_whisper_tflite.cli.sources import MicrophoneInput
from ovos_stt_whisper_tflite.cli.toggle import FOLDER_NAME
from ovos_stt_whisper_tflite.prose.writer import Edit
from ovos_stt_whisper_tflite.streaming.dictation import Inbox

from ..support.processes import COMMAND, ROOT, cli, eventually, run, running
from ..support.speech import RATE, SAYS, joined, pcm, words

pytestmark = pytest.mark.usefixtures("model_dir")
LISTEN = ["listen", "--model", "base"]
METER = "[          ]"


def test_a_pipe_at_any_pace_loses_nothing():
    status, text, _ = cli(
        *LISTEN, "--device", "-", stdin=pcm(joined(*["lights", 4, "door", 4] * 12))
    )
    assert (status, list(map(words, text.splitlines()))) == (0, [SAYS["lights"], SAYS["door"]] * 12)


def test_typing_has_spaces_between_phrases_and_never_a_newline():
    audio = pcm(joined("thanks", 1, "yes", 1))
    assert cli(*LISTEN, "--device", "-", "--format", "typing", stdin=audio)[1] == "Thank you. Yes."


def test_once_ends_while_the_pipe_is_still_open():
    with running(*COMMAND, *LISTEN, "--device", "-", "--once", stdin=PIPE, stdout=PIPE) as process:
        process.stdin.write(pcm(joined("lights", 2)))
        process.stdin.flush()
        assert (process.stdout.read(), process.wait()) == (b"Turn on the kitchen lights.\n", 0)


def test_a_longer_pause_keeps_a_phrase_together():
    audio = pcm(joined("lights", 1, "door", 2, "thanks"))
    lines = cli(*LISTEN, "--device", "-", "--pause", "1,5", "--format", "jsonl", stdin=audio)[1]
    events = map(json.loads, lines.splitlines())
    finals = [(words(e["text"]), e["typed"][-4:]) for e in events if e["type"] == "final"]
    assert finals == [(f"{SAYS['lights']} {SAYS['door']}", "cked"), (SAYS["thanks"], " you")]


def test_commands_in_a_language_that_has_none_are_refused():
    status, _, [complaint] = cli(*LISTEN, "--device", "-", "--commands", "--lang", "ko")
    assert (status, "no words for ko, only for ca, da, de, en" in complaint) == (1, True)


def test_ctrl_c_finishes_the_phrase_in_progress():
    with running(
        *COMMAND, *LISTEN, "--device", "-", "--format", "jsonl", stdin=PIPE, stdout=PIPE
    ) as p:
        p.stdin.write(pcm(joined("weather", 0.1)))
        p.stdin.flush()
        while "tomorrow" not in (partial := json.loads(p.stdout.readline()))["text"]:
            assert partial["type"] == "partial"
        p.send_signal(signal.SIGINT)
        final = json.loads(p.stdout.read().splitlines()[-1])
        assert (p.wait(), final["type"], words(final["text"])) == (0, "final", SAYS["weather"])
        assert final["start"] < final["end"]
        assert final["confidence"] > 0.6


def test_dropped_audio_is_reported(capsys):
    def three_seconds(hear):
        for _ in range(3):
            hear(bytes(2 * RATE))

    microphone = Mock(format=PcmFormat(), overflows=0, start=three_seconds)
    source = MicrophoneInput(microphone)
    source.send_to(Inbox(source.format, capacity_seconds=1))
    source.check()
    source.close()
    assert capsys.readouterr().err.count("dropped 2.00 s of audio") == 1


@pytest.mark.parametrize(
    ("arguments", "redirect"),
    [("listen --device -", "<&-"), ("listen --device -", "0>/dev/null"), ("transcribe -", "<&-")],
)
def test_a_closed_standard_input_gets_one_line(arguments, redirect):
    script = f"{shlex.join(COMMAND)} {arguments} --model base {redirect} 2>&1; echo $?"
    complaint = "whisper-tflite: standard input is closed; pipe the audio into it"
    assert run("sh", "-c", script, timeout=60).splitlines() == [complaint, "1"]


def test_no_portaudio_gets_a_clear_message():
    program = """
import ctypes.util
ctypes.util.find_library = lambda name: None
from ovos_stt_whisper_tflite.cli.main import main
import sys; sys.stderr = sys.stdout
assert main(["listen"]) == 1
"""
    assert "apt install libportaudio2" in run(sys.executable, "-c", program)


@pytest.fixture
def microphone(needs):
    needs("pulseaudio", "pactl", "paplay")
    with tempfile.TemporaryDirectory() as home:  # short, since a socket's path must be
        env = os.environ | {"HOME": home, "XDG_RUNTIME_DIR": home, "PULSE_SERVER": f"unix:{home}/s"}
        server = [
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"),
            *("--disable-shm=yes", "-L", "module-null-sink sink_name=mic rate=48000 norewinds=1"),
            *("-L", f"module-native-protocol-unix socket={home}/s auth-anonymous=1"),
        ]

        def play(audio):
            eventually(lambda: run("pactl", "list", "short", "source-outputs", env=env))
            soundfile.write(f"{home}/speech.wav", audio, RATE)
            run("paplay", "-d", "mic", f"{home}/speech.wav", env=env)

        with running(*server, env=env) as process:
            eventually(lambda: os.path.exists(f"{home}/s"))
            run("pactl", "set-default-source", "mic.monitor", env=env)
            yield SimpleNamespace(env=env, play=play, unplug=process.kill)


@contextmanager
def terminal(env, *command):
    """Yields a function that returns the lines on the screen."""
    screen, (ours, theirs) = pyte.Screen(60, 12), pty.openpty()
    stream = pyte.ByteStream(screen)

    def look():
        while select.select([ours], [], [], 0)[0]:
            stream.feed(os.read(ours, 4096))
        return [line.rstrip() for line in screen.display if line.strip()]

    with running(*command, env=env | {"COLUMNS": "60"}, stdout=theirs, stderr=theirs):
        yield look
    os.close(ours)
    os.close(theirs)


def test_a_terminal_shows_how_to_stop_a_meter_and_a_line_for_each_sentence(microphone):
    with terminal(microphone.env, *COMMAND, *LISTEN, "--device", "pulse") as look:
        opening = ["Model: base (en)", "Microphone: pulse", "Speak now. Ctrl-C stops."]
        eventually(lambda: [line.replace("-US", "") for line in look()] == [*opening, METER])
        microphone.play(joined(0.5, "lights", 1, "door", 1))
        eventually(lambda: list(map(words, look()[3:])) == [SAYS["lights"], SAYS["door"], ""])


@given(st.lists(st.tuples(st.integers(0, 40), st.text("ab \n", max_size=45)), max_size=6))
def test_a_terminal_shows_the_text_as_it_stands_after_any_edits(capsys, monkeypatch, changes):
    def screen_after(output):
        screen = pyte.Screen(20, 300)
        pyte.Stream(screen).feed(output.replace("\n", "\r\n"))
        return screen.display

    monkeypatch.setenv("COLUMNS", "20")
    display, text = Terminal(), ""
    for erase, added in changes:
        display.show(Edit(added, erase := min(erase, len(text))))
        text = text[: len(text) - erase] + added
    display.close()
    assert screen_after(capsys.readouterr().out) == screen_after(text)


def test_a_shortcut_closes_and_opens_the_microphone_of_one_warm_dictation(microphone, tmp_path):
    def is_recording():
        return bool(run("pactl", "list", "short", "source-outputs", env=microphone.env))

    def press():
        assert cli(*toggle, **microphone.env) == (0, "", [])

    toggle, output = [*LISTEN, "--toggle", "--format", "typing"], tmp_path / "text"
    with (
        output.open("w") as file,
        running(*COMMAND, *toggle, env=microphone.env, stdout=file) as process,
    ):
        microphone.play(joined(1.5, "lights", 0.3))
        press()
        eventually(lambda: output.read_text() == "Turn on the kitchen lights.")
        assert not is_recording()
        press()
        microphone.play(joined(0.5, "door", 0.3))
        process.terminate()
        assert process.wait() == 0
    assert output.read_text() == "Turn on the kitchen lights. Is the front door locked?"
    folder = Path(microphone.env["XDG_RUNTIME_DIR"], FOLDER_NAME)
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0, 0]


@pytest.fixture
def desktop(needs, microphone, tmp_path):
    """Call it with a word, to start the recipe in docs/dictation.md that has it."""
    needs("Xvfb", "xdotool", "xclip", "xterm")
    recipes = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/dictation.md").read_text(), re.DOTALL)
    with ExitStack() as stack:
        server = stack.enter_context(
            running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", stdout=PIPE)
        )
        env = microphone.env | {"DISPLAY": f":{int(server.stdout.readline())}"}

        def start(word):
            [recipe] = (recipe for recipe in recipes if word in recipe)
            recipe = recipe.replace("whisper-tflite listen", shlex.join([*COMMAND, *LISTEN]))
            shell = stack.enter_context(running("bash", "-c", recipe, env=env, process_group=0))
            stack.callback(end_group, shell.pid)
            return shell

        yield SimpleNamespace(env=env, start=start)
        server.terminate()  # so that it removes its lock file
        server.wait()


def end_group(leader):
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def test_the_typing_recipe_types_while_you_speak(desktop, microphone, tmp_path):
    output = tmp_path / "text"
    editor = f"stty -icanon; cat > {output}"
    with running("xterm", "-e", "sh", "-c", editor, env=desktop.env):
        eventually(output.exists)
        window = ["search", "--sync", "--onlyvisible", "--class", "xterm", "windowfocus", "--sync"]
        run("xdotool", *window, env=desktop.env)
        shell = desktop.start("xdotool")
        microphone.play(joined(1.5, "lights", 1, "new-paragraph", 1, "door", 0.6))
        expected = "Turn on the kitchen lights.\n\nIs the front door locked"
        eventually(lambda: output.read_text() == expected)
        assert shell.poll() is None


def test_the_clipboard_recipe_copies_one_utterance(desktop, microphone):
    shell = desktop.start("xclip")
    microphone.play(joined(1.5, "weather", 0.3))
    assert shell.wait(60) == 0
    pasted = run("xclip", "-selection", "clipboard", "-o", env=desktop.env)
    assert pasted == "What is the weather like tomorrow?"


ONLY_48_KHZ_STEREO = """
import sounddevice
from ovos_stt_whisper_tflite.cli.main import main

def fussy(rate, block, device, channels, *rest, real=sounddevice.RawInputStream, **options):
    if (rate, channels) != (48000, 2):
        raise sounddevice.PortAudioError("Invalid sample rate")
    return real(rate, block, device, channels, *rest, **options)

sounddevice.RawInputStream = fussy
raise SystemExit(main(["listen", "--model", "base", "--device", "pulse"]))
"""


def test_a_48_khz_stereo_microphone_works_and_unplugging_it_keeps_the_text(microphone):
    pipes = {"stdout": PIPE, "stderr": PIPE, "text": True}
    with running(sys.executable, "-c", ONLY_48_KHZ_STEREO, env=microphone.env, **pipes) as process:
        microphone.play(joined(2, "lights", 1, "weather", 0.3))
        microphone.unplug()
        text, complaints = process.communicate(timeout=60)
    assert list(map(words, text.splitlines())) == [SAYS["lights"], SAYS["weather"]]
    assert process.returncode == 1
    assert "the microphone has stopped" in complaints


def test_devices_are_listed_and_a_wrong_one_is_named(microphone):
    assert "pulse" in cli("listen", "--list-devices", **microphone.env)[1]
    status, _, [complaint] = cli("listen", "--device", "nonesuch", **microphone.env)
    assert status == 1
    assert "'nonesuch'" in complaint
