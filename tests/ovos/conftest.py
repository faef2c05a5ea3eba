import json
import os
import time
from contextlib import closing, contextmanager
from subprocess import DEVNULL
from types import SimpleNamespace

import pytest

from ovos_stt_whisper_tflite import (
    WhisperTFLiteSTT,
)
from ovos_stt_whisper_tflite.ovos import stt
from ovos_stt_whisper_tflite.ovos.skills import notices
from ovos_stt_whisper_tflite.whisper.model import Whisper

from ..support.bus import Skills
from ..support.processes import eventually, free_port, is_listening, make_environment, running
from ..support.skills import write_files


@pytest.fixture
def make(base):
    made = []

    def plugin(kind=WhisperTFLiteSTT, **config):
        made.append(kind({"model": "base", **config}))
        return made[-1]

    yield plugin
    for each in made:
        each.shutdown()


@pytest.fixture
def reads(monkeypatch):
    """The passes that have finished."""
    decode, done = Whisper.decode, []

    def counted(*arguments):
        done.append((yield from decode(*arguments)))
        return done[-1]

    monkeypatch.setattr(Whisper, "decode", counted)
    return done


@pytest.fixture
def pass_time(monkeypatch):
    """Call it with seconds. Otherwise the plugin's clock stands still, however slow the machine."""
    clock = SimpleNamespace(monotonic=lambda: now)
    now = time.monotonic()
    monkeypatch.setattr(stt, "time", clock)

    def advance(seconds):
        nonlocal now
        now += seconds

    return advance


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Where to install skills, on a machine that has no others and has logged nothing yet."""
    folders = dict(XDG_DATA_HOME="data", XDG_DATA_DIRS="system", XDG_CACHE_HOME="cache")
    for variable, name in folders.items():
        monkeypatch.setenv(variable, str(tmp_path / name))
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(notices, "_given", {})
    return tmp_path / "site"


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    programs = make_environment(tmp_path_factory.mktemp("bus") / "venv", "ovos-messagebus")

    @contextmanager
    def message_bus(port):
        home = tmp_path_factory.mktemp("home")
        config = {"websocket": {"host": "127.0.0.1", "port": port}}
        write_files(home, {"mycroft/mycroft.conf": json.dumps(config)})
        variables = os.environ | {"XDG_CONFIG_HOME": str(home), "XDG_DATA_HOME": str(home)}
        with running(programs / "ovos-messagebus", env=variables, stdout=DEVNULL):
            eventually(lambda: is_listening(port))
            yield port

    return message_bus


@pytest.fixture(scope="module")
def port(serve):
    with serve(free_port()) as port:
        yield port


@pytest.fixture
def skills(port):
    with closing(Skills(port)) as skills:
        yield skills
