"""Starts OVOS's programs on loopback, and talks to them over the bus."""

import json
import os
import time

import websocket

from ovos_stt_whisper_tflite.settings import PLUGIN_NAME

from ..support import speech
from ..support.processes import eventually, free_port, is_listening, running

# For the services that we do not run; whoever asks would otherwise wait.
ANSWERS = {
    "mycroft.volume.get": {"percent": 0.5},
    "gui.status.request": {"connected": False},
    "ovos.PHAL.internet_check": {"internet_connected": False, "network_connected": False},
}


class Assistant:
    def __init__(self, home, programs, exits, listener, **config):
        self.home, self._programs, self._exits, self._port = home, programs, exits, free_port()
        self._variables = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(home))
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

    def start(self, program, *arguments, **variables):
        log = self._exits.enter_context((self.home / f"{program}.log").open("w"))
        variables = os.environ | self._variables | variables
        options = dict(env=variables, cwd=self.home, stdout=log, stderr=log)
        return self._exits.enter_context(running(self._programs / program, *arguments, **options))

    def start_bus(self):
        self.start("ovos-messagebus")
        eventually(lambda: is_listening(self._port))
        self._bus = websocket.create_connection(f"ws://127.0.0.1:{self._port}/core")
        self._exits.callback(self._bus.close)

    def start_dinkum(self, **variables):
        self.start_bus()
        self.listener = self.start("ovos-dinkum-listener", **variables)
        self.await_ready("voice")

    def await_ready(self, service):
        def ready():
            self.send(f"mycroft.{service}.is_ready")
            return (self.wait_for(f"mycroft.{service}.is_ready.response", 0.5) or {}).get("status")

        eventually(ready, 120)

    def send(self, kind, **data):
        self._bus.send(json.dumps({"type": kind, "data": data, "context": {}}))

    def messages(self, seconds):
        """All that arrive in that time."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._bus.settimeout(left)
            try:
                message = json.loads(self._bus.recv())
            except websocket.WebSocketTimeoutException:
                return
            if answer := ANSWERS.get(message["type"]):
                self.send(f"{message['type']}.response", **answer)
            yield message

    def wait_for(self, *kinds_and_seconds):
        """The context and data of the next message of any of these kinds, or None."""
        *kinds, seconds = kinds_and_seconds
        for message in self.messages(seconds):
            if message["type"] in kinds:
                return message["context"] | message["data"]
        return None

    def logs(self):
        return "\n".join(log.read_text() for log in self.home.glob("*.log"))

    def wake(self):
        (self.home / "wake").touch()
        eventually(lambda: not (self.home / "wake").exists())

    def play(self, *parts, lead=0.3):
        (self.home / "next.pcm").write_bytes(speech.pcm(speech.joined(lead, *parts)))
        (self.home / "next.pcm").rename(self.home / "speech.pcm")

    def heard(self):
        data = self.wait_for("recognizer_loop:utterance", "ovos.utterance.handle", 20)
        assert data, self.logs()
        self.wait_for(0.5)  # alpha sends it under both names
        return speech.words(data["utterances"][0]), data.get("stt_lang", data["lang"]).lower()
