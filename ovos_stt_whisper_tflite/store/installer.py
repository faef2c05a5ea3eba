"""Finds a model's bundle in the background, or keeps trying to install it while callers wait."""

import logging
import math
import threading
import time
from collections.abc import Callable

from ..errors import ModelError, ModelNotReadyError
from ..threads import start_task
from .bundle import Bundle
from .catalogue import Source
from .progress import Progress, read_progress
from .shelf import Shelf
from .upgrade import upgraded

LOG = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0  # seconds between attempts
FRUITLESS_ATTEMPTS = 4  # after which, with no new byte, a waiting caller is told
STALL_SECONDS = 30.0  # likewise
POLL_SECONDS = 0.1
LOG_EVERY = 10.0  # seconds
TRUST_CHECK = 60.0  # seconds; a later load reads the whole bundle again first
REMEMBER_FAILURE = 300.0  # seconds; or each command would start the same failing build again


class _StoppedError(Exception):
    pass


class Installer:
    def __init__(self, shelf: Shelf, source: Source, threads: int) -> None:
        self._shelf, self._source, self._threads = shelf, source, threads
        self._total = source.download_size
        self._bundle: Bundle | None = None
        self._error: ModelError | None = None  # that of the last attempt
        self._had_to_install = self._is_repair = False
        self._failures = 0
        self._not_before = self._logged_at = 0.0
        self._ended_at = math.inf
        self._has_looked = threading.Event()
        self._stopped = threading.Event()
        self._hurry = threading.Event()
        self.done = threading.Event()
        start_task("install", self._run)

    @property
    def is_missing(self) -> bool:
        """Whether the model is known not to be installed."""
        return self._has_looked.is_set() and self._bundle is None

    def finds_nothing(self) -> bool:
        """Waits until it has looked."""
        self._has_looked.wait()
        return self._had_to_install

    @property
    def is_out_of_date(self) -> bool:
        if not self.done.is_set():
            return False
        age = time.monotonic() - self._ended_at
        if self._bundle:
            return age > TRUST_CHECK or self._bundle.has_changed()
        return age > REMEMBER_FAILURE or not self._had_to_install

    def stop(self) -> None:
        """What was downloaded stays, for the next installer to resume."""
        self._stopped.set()
        self._hurry.set()

    def wait(
        self, patience: float, on_progress: Callable[[Progress], None] | None = None
    ) -> Bundle:
        """Waits `patience` seconds for an install, and only while it advances."""
        self._has_looked.wait()
        if not self.done.is_set():
            self._follow(patience, on_progress)
        if not self._bundle:
            kind = type(self._error) if self._error else ModelError
            raise kind(self._explain(str(self._error)))
        if on_progress and self._had_to_install:
            on_progress(Progress(self._source.name, self._total, self._total, False, done=True))
        return self._bundle

    def _follow(self, patience: float, on_progress: Callable[[Progress], None] | None) -> None:
        started = advanced_at = time.monotonic()
        failures, furthest = self._failures, -1
        if patience:
            self._hurry.set()
        while not self.done.wait(min(POLL_SECONDS, patience)):
            progress, now = self._progress(), time.monotonic()
            if on_progress:
                on_progress(progress)
            if progress.building or progress.downloaded > furthest:
                failures, furthest, advanced_at = self._failures, progress.downloaded, now
            fruitless = self._failures - failures >= FRUITLESS_ATTEMPTS
            stalled = max(now, self._not_before) - advanced_at > STALL_SECONDS
            if fruitless or stalled or now - started >= patience:
                cause = f": {self._error}" if self._error else "; try again when it is"
                message = f"the model is not ready ({progress}){cause}"
                raise ModelNotReadyError(self._explain(message))

    def _explain(self, message: str) -> str:
        if not self._is_repair:
            return message
        folder = self._shelf.folder / self._source.slug
        return f"the bundle {folder} is damaged, and must be copied or fetched again: {message}"

    def _progress(self) -> Progress:
        work = self._shelf.work_folder(self._source.slug)
        return read_progress(self._source.name, work, self._total)

    def _run(self) -> None:
        name = self._source.name
        try:
            bundle = self._shelf.find(self._source) or self._keep_trying()
            self._bundle = upgraded(bundle, self._threads)
        except _StoppedError:
            self._error = ModelNotReadyError(f"the install of {name} was stopped")
        except ModelError as error:
            self._error = type(error)(str(error))  # without the frames, and the weights in them
        except MemoryError:
            self._error = ModelError(
                f"building {name} ran out of memory; free some, or choose a smaller model"
            )
        except OSError as error:
            self._error = ModelError(f"cannot install {name}: {error}; check model_dir")
        except Exception as error:  # a waiting caller must hear of it, whatever it is
            self._error = ModelError(f"building {name} failed: {error!r}")
        finally:
            self._ended_at = time.monotonic()
            self.done.set()
            self._has_looked.set()

    def _keep_trying(self) -> Bundle:
        self._had_to_install, self._is_repair = True, self._shelf.is_damaged(self._source)
        if self._is_repair:
            LOG.warning("%s", self._explain("mending it now"))
        self._has_looked.set()
        pause = FIRST_PAUSE
        while not (bundle := self._attempt()):
            # A server's Retry-After is kept; our own backoff yields to a waiting caller.
            self._stopped.wait(max(FIRST_PAUSE, self._not_before - time.monotonic()))
            if self._hurry.wait(pause - FIRST_PAUSE):
                pause = FIRST_PAUSE
            pause = min(2 * pause, LONGEST_PAUSE)
        LOG.info("%s is installed", self._source.name)
        return bundle

    def _attempt(self) -> Bundle | None:
        self._hurry.clear()
        while True:
            self._on_block()
            with self._shelf.try_lock(self._source.slug) as locked:
                if locked:  # another process may have got there first
                    return self._shelf.find(self._source) or self._install()
            self._stopped.wait(POLL_SECONDS)

    def _install(self) -> Bundle | None:
        from .attempt import Attempt  # brings the compiler and an HTTP client

        attempt = Attempt(self._shelf, self._source, self._threads, self._on_size, self._on_block)
        try:
            return attempt.run()
        except ModelNotReadyError as error:
            if str(error) != str(self._error):
                LOG.info("%s is not installed yet, will retry: %s", self._source.name, error)
            self._error, self._not_before = error, time.monotonic() + error.retry_after
            self._failures += 1
            return None

    def _on_size(self, total: int) -> None:
        self._total = total

    def _on_block(self) -> None:
        if self._stopped.is_set():
            raise _StoppedError
        if time.monotonic() - self._logged_at > LOG_EVERY and self._source.repository:
            self._logged_at = time.monotonic()
            LOG.info("%s", self._progress())
