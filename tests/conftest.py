"""Tests use real weights, kept in .cache between runs, and never the user's own config."""

import json
import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

CACHE = Path(__file__).parents[1] / ".cache" / "tests"
_config_home = tempfile.TemporaryDirectory()
# The plugin looks for a message bus. This port is ours, and refuses every connection.
_no_bus = socket.socket()
_no_bus.bind(("127.0.0.1", 0))
_system_config = Path(_config_home.name, "system.conf")
_system_config.write_text(json.dumps({"websocket": {"port": _no_bus.getsockname()[1]}}))
# Before OVOS is imported, since that is when it reads them.
os.environ.update(
    XDG_CONFIG_HOME=_config_home.name,
    XDG_CONFIG_DIRS=_config_home.name,
    XDG_STATE_HOME=_config_home.name,
    XDG_DATA_HOME=str(CACHE),
    HF_HOME=_config_home.name,
    MYCROFT_SYSTEM_CONFIG=str(_system_config),
    LC_ALL="C.UTF-8",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all-stacks", action="store_true", help="test all four OVOS stacks, not two")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"  # in CI nothing that a test needs may be missing
    return report


@pytest.fixture(scope="session")
def model_dir():
    from ovos_stt_whisper_tflite.settings import default_model_dir

    from .support.processes import COMMAND, run

    run(*COMMAND, "models", "pull", "tiny", "tiny.en", "base")
    return default_model_dir()


@pytest.fixture(scope="session")
def tiny_checkpoint():
    from ovos_stt_whisper_tflite.store.catalogue import resolve
    from ovos_stt_whisper_tflite.store.hub import Repository

    source, folder = resolve("tiny"), CACHE / "checkpoints/tiny"
    folder.mkdir(parents=True, exist_ok=True)
    for file in source.files:
        Repository(source.repository, source.revision).fetch(file, folder, lambda: None)
    return folder


@pytest.fixture(scope="session")
def base(model_dir):
    from ovos_stt_whisper_tflite import Recognizer

    with Recognizer(model="base") as recognizer:
        yield recognizer


@pytest.fixture(scope="session")
def reader(base):
    """Call it with a language, for base's reader."""
    pipeline = base._pipeline
    return lambda lang="en": pipeline.reader(pipeline.settings.candidates(lang))


@pytest.fixture
def hub(monkeypatch):
    from .support.hub import Hub

    server = Hub()
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    yield server
    server.stop()


@pytest.fixture
def pretend_speed(tmp_path, monkeypatch):
    """Call it with a slowness, which is then kept as this device's, for other processes too."""
    from ovos_stt_whisper_tflite.store import measurements, probe
    from ovos_stt_whisper_tflite.store.device import this_device
    from ovos_stt_whisper_tflite.store.profile import default_threads

    from .support.models import speed_of

    def pretend(slowness):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"state-{slowness}"))
        monkeypatch.setattr(probe, "measure", lambda *_: (speed_of(slowness), True))
        measurements.measurement(this_device(), default_threads(this_device()))

    return pretend


@pytest.fixture
def assistant_config(monkeypatch):
    """Call it with the user's mycroft.conf, for this process."""
    from ovos_config import Configuration, LocalConf

    # Merging writes the user's values into the defaults, so the test gets a copy of them.
    monkeypatch.setattr(Configuration, "default", type(Configuration.default)())

    def configure(**config):
        monkeypatch.setattr(Configuration, "xdg_configs", [LocalConf(None)])
        Configuration.xdg_configs[0].merge(config)

    return configure


@pytest.fixture
def config_home(tmp_path):
    """Call it with the user's mycroft.conf; returns the environment for another process."""

    def write(**config):
        (tmp_path / "config/mycroft").mkdir(parents=True, exist_ok=True)
        (tmp_path / "config/mycroft/mycroft.conf").write_text(json.dumps(config))
        return {"XDG_CONFIG_HOME": str(tmp_path / "config")}

    return write


@pytest.fixture(scope="session")
def needs():
    def check(*programs):
        if missing := [program for program in programs if not shutil.which(program)]:
            pytest.skip(f"needs {', '.join(missing)}; .ci/run lists the packages")

    return check


@pytest.fixture(scope="session")
def delegate_library(tmp_path_factory, needs):
    """An external delegate that accepts no operator."""
    from .support.processes import run
    from .support.speech import DATA

    needs("cc")
    library = tmp_path_factory.mktemp("delegate") / "libidle.so"
    run("cc", "-shared", "-fPIC", "-o", library, DATA / "idle_delegate.c")
    return str(library)


@pytest.fixture(scope="session")
def source_copy(tmp_path_factory):
    """The checkout's tracked and new files, so that builds leave nothing in it."""
    from .support.processes import ROOT

    copy = tmp_path_factory.mktemp("source") / "project"
    ignore = shutil.ignore_patterns(".*", "tests", "build", "dist", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, copy, symlinks=True, ignore=ignore)


@pytest.fixture(scope="session")
def wheel(source_copy, tmp_path_factory):
    from .support.processes import uv

    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--out-dir", folder, source_copy)  # by way of the sdist
    return next(folder.glob("*.whl"))
