"""A quiet connection to the assistant's message bus.

OVOS's own client logs each failed attempt, starts threads that delay an exit, and changes the
process's sessions, so this one speaks to the websocket itself.
"""

import json
import logging
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ovos_config import Configuration
from websocket import WebSocket, WebSocketException, WebSocketTimeoutException, create_connection

from ...forks import at_work
from .notices import log_once

CONNECTED = "whisper_tflite.connected"  # our own, delivered first on each connection
UTTERANCES = ("recognizer_loop:utterance", "ovos.utterance.handle")
LOCAL_SOURCES = ("audio", "debug_cli", "mycroft-gui")
ASKER = "whisper_tflite_asker"  # in a request's context, which its reply repeats

FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 2.0  # less than ovos-core takes to reach its first skill
CONNECT_SECONDS = 5.0
CLOSE_SECONDS = 1.0  # how long a silent connection may outlive its owner


@dataclass(frozen=True)
class Message:
    kind: str
    data: Mapping[str, Any] = field(default_factory=dict)
    skill: str = ""  # that it is about, or else from
    is_local: bool = True  # rather than to or from a satellite
    answers_us: bool = False


class Bus:
    def __init__(self, kinds: Collection[str], closed: threading.Event) -> None:
        config = Configuration()
        address = config.get("websocket") or {}
        scheme = "wss" if address.get("ssl") else "ws"
        host, port = address.get("host") or "127.0.0.1", address.get("port") or 8181
        self._url = f"{scheme}://{host}:{port}{address.get('route') or '/core'}"
        self._is_encrypted = bool(address.get("secret_key"))
        self._local = (*LOCAL_SOURCES, *((config.get("Audio") or {}).get("native_sources") or ()))
        self._kinds = set(kinds) - {CONNECTED}
        self._closed = closed
        self._socket: WebSocket | None = None
        self._name = str(id(self))

    def follow(self, deliver: Callable[[Message], None]) -> None:
        """Delivers the messages of the chosen kinds, and reconnects, until it is closed."""
        if self._is_encrypted:
            self._do_without("is encrypted")
            return
        wait = FIRST_RETRY_SECONDS
        while not self._closed.is_set():
            try:
                self._socket = create_connection(
                    self._url,
                    CONNECT_SECONDS,
                    skip_utf8_validation=True,  # it is done in Python, and decoding does it anyway
                )
                wait = FIRST_RETRY_SECONDS
                self._read(self._socket, deliver)
            except Exception:  # whatever else may be at that address can fail in any way
                self._do_without("does not answer")
            self._disconnect()
            self._closed.wait(wait)
            wait = min(2 * wait, LONGEST_RETRY_SECONDS)

    def ask(self, kind: str, **data: str) -> None:
        """From any thread. A lost request is made again on the next connection."""
        if socket := self._socket:
            with suppress(OSError, WebSocketException):
                socket.send(json.dumps(dict(type=kind, data=data, context={ASKER: self._name})))

    def _read(self, socket: WebSocket, deliver: Callable[[Message], None]) -> None:
        socket.settimeout(CLOSE_SECONDS)
        deliver(Message(CONNECTED))
        while not self._closed.is_set():
            with suppress(WebSocketTimeoutException):
                if message := self._parse(socket.recv_data()[1]):
                    deliver(message)

    def _parse(self, frame: bytes | str) -> Message | None:
        try:
            whole = json.loads(frame)
            kind, context = whole["type"], whole.get("context") or {}
            if kind not in self._kinds:
                return None
            # That the user spoke matters here; what they said goes no further.
            data = {} if kind in UTTERANCES else whole.get("data") or {}
            skill = str(data.get("skill_id") or context.get("skill_id") or "")
            answers_us = context.get(ASKER) == self._name
            return Message(kind, data, skill, self._is_local(context), answers_us)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            return None

    def _is_local(self, context: Mapping[str, Any]) -> bool:
        destinations = _listed(context.get("destination"))
        user = _listed(context.get("source")) if destinations == ["skills"] else destinations
        if user:
            return any(end in self._local for end in user)
        return bool((context.get("session") or {}).get("session_id", "default") == "default")

    def _disconnect(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            with suppress(OSError, WebSocketException):
                socket.close(timeout=0)
            socket.shutdown()  # type: ignore[no-untyped-call]

    def _do_without(self, reason: str) -> None:
        if not self._closed.is_set():
            text = f"the message bus at {self._url} {reason}, so no sentences come from it for now"
            with at_work():
                log_once("bus", text, logging.INFO)


def _listed(ends: object) -> list[object]:
    if isinstance(ends, list):
        return ends
    return [ends] if ends else []
