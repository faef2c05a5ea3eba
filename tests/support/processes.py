"""Other processes: our own command, servers, and environments to run them in."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "ovos_stt_whisper_tflite"]
INSTALLERS_PYTHON = "3.11"  # what OVOS's installer gives the assistant


def run(*command, **options):
    """Must succeed; returns what it printed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cli(*arguments, stdin=b"", **environment):
    """The exit status, the output, and the lines of standard error."""
    command, environment = [*COMMAND, *map(str, arguments)], os.environ | environment
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=120)
    return done.returncode, done.stdout.decode(), done.stderr.decode().splitlines()


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def uv(*arguments, **options):
    return run(sys.executable, "-m", "uv", *arguments, **options)


def make_environment(folder, *requirements, python=None):
    """A new virtual environment, on our own Python or on that version; returns its `bin`."""
    pyenv = {"PYENV_VERSION": python} if python else {}  # or its shims obey .python-version
    uv("venv", "--no-project", "--python", python or sys.executable, folder, env=os.environ | pyenv)
    uv("pip", "install", "--python", folder / "bin/python", *requirements)
    return folder / "bin"
