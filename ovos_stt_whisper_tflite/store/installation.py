"""Keeps trying to install a model in the background, and lets callers wait for it."""

import logging
import math
import threading
import time
from collections.abc import Callable

from ..background import start_daemon
from ..errors import ModelError, ModelNotReadyError
from .catalogue import Source
from .progress import Progress, read_progress
from .shelf import Shelf

LOG = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0  # seconds between attempts
FRUITLESS_ATTEMPTS = 4  # after which, with no new byte, a waiting caller is told
STALL_SECONDS = 30.0  # likewise
POLL_SECONDS = 0.1
LOG_EVERY = 10.0
REMEMBER_FAILURE = 300.0


class _StoppedError(Exception):
    pass


class Installation:
    def __init__(self, shelf: Shelf, source: Source, threads: int) -> None:
        self._shelf, self._source, self._threads = shelf, source, threads
        self._total = source.download_size
        self._error: ModelError | None = None  # that of the last attempt
        self._failures = 0
        self._not_before = self._logged_at = 0.0
        self._ended_at = math.inf
        self._stopped, self._hurry, self.done = (threading.Event() for _ in range(3))
        start_daemon("install", self._keep_trying)

    @property
    def progress(self) -> Progress:
        work = self._shelf.work_folder(self._source.slug)
        return read_progress(self._source.name, work, self._total)

    @property
    def is_over(self) -> bool:
        """Whether it has nothing more to tell: it worked, or it failed long ago."""
        forgotten = time.monotonic() - self._ended_at > REMEMBER_FAILURE
        return self.done.is_set() and (not self._error or forgotten)

    def stop(self) -> None:
        """What was downloaded stays, for the next installation to resume."""
        self._stopped.set()
        self._hurry.set()

    def wait(self, patience: float, on_progress: Callable[[Progress], None] | None = None) -> None:
        """Returns once installed. Waits `patience` seconds, and only while the install advances."""
        started = advanced_at = time.monotonic()
        failures, furthest = self._failures, -1
        if patience:
            self._hurry.set()
        while not self.done.wait(min(POLL_SECONDS, patience)):
            progress, now = self.progress, time.monotonic()
            if on_progress:
                on_progress(progress)
            if progress.building or progress.downloaded > furthest:
                failures, furthest, advanced_at = self._failures, progress.downloaded, now
            fruitless = self._failures - failures >= FRUITLESS_ATTEMPTS
            stalled = max(now, self._not_before) - advanced_at > STALL_SECONDS
            if fruitless or stalled or now - started >= patience:
                cause = f": {self._error}" if self._error else "; try again when it is"
                raise ModelNotReadyError(f"the model is not ready ({progress}){cause}")
        if self._error:
            raise type(self._error)(str(self._error)) from self._error
        if on_progress:
            on_progress(Progress(self._source.name, self._total, self._total, False, done=True))

    def _keep_trying(self) -> None:
        name, pause = self._source.name, FIRST_PAUSE
        try:
            while not self._attempt():
                # A server's Retry-After is kept; our own backoff yields to a waiting caller.
                self._stopped.wait(max(FIRST_PAUSE, self._not_before - time.monotonic()))
                if self._hurry.wait(pause - FIRST_PAUSE):
                    pause = FIRST_PAUSE
                pause = min(2 * pause, LONGEST_PAUSE)
            LOG.info("%s is installed", name)
        except _StoppedError:
            self._error = ModelNotReadyError(f"the install of {name} was stopped")
        except ModelError as error:
            self._error = error
        except OSError as error:
            self._error = ModelError(f"cannot install {name}: {error}; check model_dir")
        except Exception as error:  # a waiting caller must hear of it, whatever it is
            self._error = ModelError(
                f"cannot build {name}, as it is not a usual Whisper: {error!r}"
            )
        finally:
            self._ended_at = time.monotonic()
            self.done.set()

    def _attempt(self) -> bool:
        self._hurry.clear()
        while True:
            self._on_block()
            with self._shelf.try_lock(self._source.slug) as locked:
                if locked:
                    return self._install()
            self._stopped.wait(POLL_SECONDS)

    def _install(self) -> bool:
        from .install import Installer  # brings the compiler and an HTTP client

        installer = Installer(
            self._shelf, self._source, self._threads, self._on_size, self._on_block
        )
        try:
            if not self._shelf.find(self._source):  # another process may have got there first
                installer.run()
        except ModelNotReadyError as error:
            if str(error) != str(self._error):
                LOG.info("%s is not installed yet, will retry: %s", self._source.name, error)
            self._error, self._not_before = error, time.monotonic() + error.retry_after
            self._failures += 1
            return False
        self._error = None
        return True

    def _on_size(self, total: int) -> None:
        self._total = total

    def _on_block(self) -> None:
        if self._stopped.is_set():
            raise _StoppedError
        if time.monotonic() - self._logged_at > LOG_EVERY and self._source.repository:
            self._logged_at = time.monotonic()
            LOG.info("%s", self.progress)
