"""Starts a GPU worker, and talks to it.

It is a process because LiteRT holds the GIL while it compiles for the GPU and while it waits for
results, and because a driver can crash or hang.
"""

import os
import pickle
import re
import socket
import subprocess
import sys
import tempfile
import weakref
from typing import Any

from ..errors import GpuError

PATIENCE_SECONDS = 120.0  # for one request, which may have shaders to compile
DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")
# LiteRT names its adapter only in its log.
ADAPTER = re.compile(r"Selected adapter: (.*?), arch=.*backend=(\w+), adapterType=(.*)")


class Gpu:
    """Raises GpuError if there is none that is worth using."""

    def __init__(self) -> None:
        try:
            log = self._start()
        except OSError as error:
            raise GpuError(f"its process cannot start: {error}") from error
        found = ADAPTER.search(log)
        self.adapter = f"{found[1]}, by {found[2]}" if found else "an unnamed adapter"
        is_software = found and "Software" in found[3]
        if is_software and not any(map(os.environ.get, DRIVER_VARIABLES)):
            self.close()
            raise GpuError(
                f"the only adapter is {self.adapter}, which is software and slower than the CPU; "
                f"to use it anyway, name its driver in {DRIVER_VARIABLES[0]}"
            )

    def _start(self) -> str:
        """Returns what LiteRT logged while it chose its adapter."""
        self._socket, theirs = socket.socketpair()
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                    start_new_session=True,  # Ctrl-C is for the caller, whose last words count
                )
            self.close = weakref.finalize(self, _end, process, self._socket, os.getpid())
            self.close.atexit = False  # it then ends by itself, and tidies up first
            try:
                self.ask("probe")
            except GpuError as error:  # LiteRT gives only a line of its source
                remedy = "install the GPU's Vulkan driver"
                raise GpuError(f"LiteRT finds no usable adapter; {remedy}") from error
            log.seek(0)
            return log.read()

    def ask(self, method: str, *arguments: object) -> Any:
        """Any failure ends the worker."""
        try:
            self._socket.settimeout(PATIENCE_SECONDS)
            self._socket.sendall(pickle.dumps((method, arguments), pickle.HIGHEST_PROTOCOL))
            with self._socket.makefile("rb") as replies:
                reply = pickle.load(replies)
        except TimeoutError:
            reply = RuntimeError(f"no answer in {PATIENCE_SECONDS:g} s")
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = RuntimeError("its process has ended")
        if isinstance(reply, RuntimeError):
            self.close()
            raise GpuError(" ".join(str(reply).split()))
        return reply


def _end(process: subprocess.Popen[bytes], connection: socket.socket, parent: int) -> None:
    connection.close()
    if os.getpid() == parent:  # a forked child leaves it to the process that started it
        process.kill()
        process.wait()
