"""Real OVOS hosts on loopback, each stack in an environment of its own with our wheel."""

import json
import os
import shutil
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
import websocket

from ovos_stt_whisper_tflite.settings import PLUGIN_NAME

from ..support import speech
from ..support.processes import eventually, free_port, is_listening, make_environment, running

OLD_SETUPTOOLS = "setuptools<81"  # ovos-plugin-manager before 2 imports pkg_resources
STACKS = {
    "stable": ["ovos-plugin-manager==0.9.0", "ovos-dinkum-listener==0.4.0", OLD_SETUPTOOLS],
    "testing": ["ovos-plugin-manager==1.0.3", "ovos-dinkum-listener==0.5.0", OLD_SETUPTOOLS],
    "pypi": ["ovos-plugin-manager==2.2.0", "ovos-dinkum-listener==0.5.0"],
    "alpha": [
        "--prerelease=allow",
        "ovos-plugin-manager==3.1.0a1",
        "ovos-dinkum-listener==0.11.3a1",
    ],
    "servers": [
        "--prerelease=allow",
        "ovos-stt-http-server==0.28.3a1",
        "wyoming-ovos-stt==0.2.0",
        "ovos-simple-listener",
    ],
}


def pytest_generate_tests(metafunc):
    if "stack" in metafunc.fixturenames:
        between = ["testing", "pypi"] if metafunc.config.getoption("--all-stacks") else []
        metafunc.parametrize("stack", ["stable", *between, "alpha"])


@pytest.fixture(scope="session")
def environment(tmp_path_factory, wheel):
    @cache
    def made(stack):
        folder = tmp_path_factory.mktemp(stack)
        kit = shutil.copytree(Path(__file__).with_name("kit"), folder / "kit")
        numpy = ["numpy==1.26.4"] if stack in ("stable", "testing") else []  # as the installer has
        return make_environment(
            folder / "venv", wheel, kit, "ovos-messagebus", *numpy, *STACKS[stack]
        )

    return made


class Assistant:
    def __init__(self, home, programs, exits, listener, **config):
        self.home, self._programs, self._exits, self._port = home, programs, exits, free_port()
        stock = "hey_mycroft", "wake_up", "wake_up_ww", "hey_mycroft_vosk", "hey_mycroft_onnx"
        config = {
            "websocket": {"host": "127.0.0.1", "port": self._port},
            "stt": {"module": PLUGIN_NAME, "fallback_module": "", PLUGIN_NAME: {"model": "base"}},
            "confirm_listening": False,
            "hotwords": {
                **{name: {"active": False} for name in stock},
                "kit": {"module": "kit-wake", "listen": True, "active": True},
            },
            "listener": {
                "wake_word": "kit",
                "stand_up_word": "none",
                "fake_barge_in": False,
                "vad_pre_wake_enabled": False,
                "microphone": {
                    "module": "kit-microphone",
                    "kit-microphone": {"fallback_module": ""},
                },
                "VAD": {"module": "kit-vad", "kit-vad": {"fallback_module": ""}},
                **listener,
            },
            **config,
        }
        (home / "mycroft").mkdir()
        (home / "mycroft/mycroft.conf").write_text(json.dumps(config))

    def start(self, program, *arguments):
        places = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(self.home))
        log = self._exits.enter_context((self.home / f"{program}.log").open("w"))
        options = {"env": os.environ | places, "cwd": self.home, "stdout": log, "stderr": log}
        return self._exits.enter_context(running(self._programs / program, *arguments, **options))

    def start_bus(self):
        self.start("ovos-messagebus")
        eventually(lambda: is_listening(self._port))
        self._bus = websocket.create_connection(f"ws://127.0.0.1:{self._port}/core")
        self._exits.callback(self._bus.close)

    def start_dinkum(self):
        self.start_bus()
        self.listener = self.start("ovos-dinkum-listener")

        def ready():
            self.send("mycroft.voice.is_ready")
            return (self.wait_for("mycroft.voice.is_ready.response", 0.5) or {}).get("status")

        eventually(ready, 40)

    def send(self, kind, **data):
        self._bus.send(json.dumps({"type": kind, "data": data, "context": {}}))

    def wait_for(self, *kinds_and_seconds):
        """The context and data of the next message of any of these kinds, or None."""
        *kinds, seconds = kinds_and_seconds
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._bus.settimeout(left)
            try:
                message = json.loads(self._bus.recv())
            except websocket.WebSocketTimeoutException:
                break
            if message["type"] == "mycroft.volume.get":  # or the listener waits for the answer
                self.send("mycroft.volume.get.response", percent=0.5)
            if message["type"] in kinds:
                return message["context"] | message["data"]
        return None

    def wake(self):
        (self.home / "wake").touch()
        eventually(lambda: not (self.home / "wake").exists())

    def play(self, name):
        (self.home / "next.pcm").write_bytes(speech.pcm(speech.joined(0.3, name)))
        (self.home / "next.pcm").rename(self.home / "speech.pcm")

    def heard(self):
        data = self.wait_for("recognizer_loop:utterance", "ovos.utterance.handle", 20)
        assert data, "\n".join(log.read_text() for log in self.home.glob("*.log"))
        self.wait_for(0.5)  # alpha sends it under both names
        return speech.words(data["utterances"][0]), data.get("stt_lang", data["lang"]).lower()


@pytest.fixture
def assistant(tmp_path, environment, model_dir):
    with ExitStack() as exits:
        yield lambda stack, listener=None, **config: Assistant(
            tmp_path, environment(stack), exits, listener or {}, **config
        )
