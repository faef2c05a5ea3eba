"""ovos-core and real skills behind the real listener: give it a command, and see what it does."""

import socket
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from ovos_stt_whisper_tflite.settings import PLUGIN_NAME

from .assistant import Assistant

MICROPHONE = "kit-hurried-microphone"
LOCAL_HOUR = 14  # when it runs; in the afternoon, a lost "am" sets an alarm for the evening
ALERT_KINDS = {0: "alarm", 1: "timer", 2: "reminder", 3: "event"}
VOLUME_CHANGES = {
    f"mycroft.volume.{change}" for change in ("set", "increase", "decrease", "mute", "unmute")
}
ENDINGS = {"ovos.utterance.handled", "recognizer_loop:speech.recognition.unknown"}
PATIENCE_SECONDS = 60
LISTENER_TIMEOUT_SECONDS = 3.5  # of silence, after which even a short command has ended


@dataclass(frozen=True)
class Response:
    text: str  # that the listener sent
    outcome: str  # such as "alarm 7:30 am", "timer 600 s" or "volume.set 0.5"; else the intent


class WholeAssistant(Assistant):
    def __init__(self, home, programs, exits, **settings):
        """`settings` are the plugin's."""
        nowhere = exits.enter_context(socket.socket())
        nowhere.bind(("127.0.0.1", 0))  # ours, and it refuses every connection
        dead_end = f"http://127.0.0.1:{nowhere.getsockname()[1]}"
        super().__init__(
            home,
            programs,
            exits,
            {"microphone": {"module": MICROPHONE, MICROPHONE: {"fallback_module": ""}}},
            stt={"module": PLUGIN_NAME, "fallback_module": "", PLUGIN_NAME: settings},
            tts={"module": ""},
            language={"detection_module": "", "translation_module": ""},
            network_tests={
                **dict.fromkeys(["dns_primary", "dns_secondary"], "127.0.0.1"),
                **dict.fromkeys(["ip_url", "web_url", "web_url_secondary"], dead_end),
                "captive_portal_url": dead_end,
            },
            location={"timezone": {"code": _afternoon_zone()}},
        )
        # The date-time skill's geocoder has no setting, but it obeys a proxy.
        proxies = {"http_proxy": dead_end, "https_proxy": dead_end, "no_proxy": "127.0.0.1"}
        self._variables |= proxies | {name.upper(): value for name, value in proxies.items()}
        self._variables |= dict.fromkeys(["XDG_DATA_HOME", "XDG_CACHE_HOME"], str(home))

    def start_all(self):
        self.start_dinkum()
        self.start("ovos-core")
        self.await_ready("skills")

    def hear(self, audio):
        self.play(audio, LISTENER_TIMEOUT_SECONDS)
        return self._response()

    def read(self, text):
        self.send("recognizer_loop:utterance", utterances=[text], lang="en-US")
        return self._response()

    def _response(self):
        text, intent, action = "", "nothing", None
        for kind, data in self._until_handled():
            if kind == "recognizer_loop:utterance":
                text = data["utterances"][0]
            elif kind == "ovos.utterance.cancelled":
                intent = "cancelled"
            elif kind.startswith("ovos-skill-") and "utterance" in data:
                intent = kind.partition(":")[2].removesuffix(".intent")
            elif kind in VOLUME_CHANGES:
                action = f"{kind.removeprefix('mycroft.')} {data.get('percent', '')}".strip()
            elif kind == "mycroft.scheduler.schedule_event" and "alert_type" in data["data"]:
                action = _described(data["data"])
        self._clear_alerts()
        return Response(text, action or intent)

    def _until_handled(self):
        """Stands in for the audio service, and for a user who answers no questions."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            for message in self.messages(0.1):
                kind = message["type"]
                if kind in ENDINGS:
                    return
                if kind.endswith(".get_response.waiting"):
                    skill = kind.removesuffix(".get_response.waiting")
                    self.send("mycroft.skills.abort_question", skill_id=skill)
                yield kind, message["data"]
            # Again and again, since a skill starts to wait for it only some time after it speaks.
            self.send("recognizer_loop:audio_output_end")
        raise TimeoutError(self.logs())

    def _clear_alerts(self):
        """Or they would ring, or clash with the next."""
        while True:
            self.send("ovos.alerts.get_alerts")
            replies = self.messages(PATIENCE_SECONDS)
            reply = next(m for m in replies if m["type"] == "ovos.alerts.get_alerts.response")
            if not reply["data"]:
                return
            self.send("ovos.alerts.cancel_alarm", alarmIndex=list(reply["data"]))
            self.wait_for("speak", PATIENCE_SECONDS)


def _afternoon_zone():
    east = (LOCAL_HOUR - datetime.now(UTC).hour + 12) % 24 - 12
    return f"Etc/GMT{-east:+d}"  # these names count westward


def _described(alert):
    kind = ALERT_KINDS[alert["alert_type"]]
    due = datetime.fromisoformat(alert["next_expiration_time"])
    if kind == "timer":
        seconds = due.timestamp() - alert["context"]["created"]
        return f"timer {round(seconds / 5) * 5} s"  # the skill reads the clock twice
    return f"{kind} {due:%-I:%M %p}".lower()
