"""A client of the message bus, in the part of the skills."""

import json
import time

import websocket

from .processes import eventually


class Skills:
    def __init__(self, port):
        self.port = port
        self._socket = websocket.create_connection(f"ws://127.0.0.1:{port}/core", 60)
        self.send_raw, self.close = self._socket.send, self._socket.close
        self.wait_for("connected")

    def send(self, kind, context=None, **data):
        context = {"skill_id": "lamps.me"} if context is None else context
        self.send_raw(json.dumps({"type": kind, "data": data, "context": context}))

    def intent(self, name, *samples, lang="en-US"):
        self.send("padatious:register_intent", name=name, samples=samples, lang=lang)

    def word(self, vocabulary, value):
        self.send("register_vocab", entity_type=vocabulary, entity_value=value, lang="en-US")

    def wait_for(self, kind):
        while (message := json.loads(self._socket.recv()))["type"] != kind:
            pass
        return message

    def repeat_until_taught(self, pupil, text, lang="en"):
        """For a watcher that may not have connected yet."""

        def is_taught():
            self.intent(f"lamps.me:{text}.intent", text, lang=lang)
            time.sleep(0.2)
            return text in pupil.templates("lamps.me", lang)

        eventually(is_taught)

    def settle(self, pupil):
        """Returns once all that was sent before has been taught."""
        mark = f"mark {len(pupil.taught)}"
        self.intent("marker:mark.intent", mark)
        eventually(lambda: mark in pupil.templates("marker"))
