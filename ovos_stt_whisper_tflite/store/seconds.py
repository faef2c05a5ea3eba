"""The second models of one recogniser: which they are, and when they are fetched and loaded."""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from ..errors import ModelNotReadyError, WhisperTFLiteError
from ..languages import Language
from ..settings import AUTO_MODEL, NO_MODEL, Settings
from ..threads import start_task
from . import plan, profile
from .catalogue import Source, resolve
from .models import Models, Patience
from .pool import LoadedModel
from .progress import megabytes
from .upgrade import upgraded

LOG = logging.getLogger(__name__)

IF_INSTALLED = Patience(stand_in=True)


class SecondModels:
    """They go by their names in the settings, where "auto" is one."""

    def __init__(self, settings: Settings, models: Models) -> None:
        self._settings, self._models = settings, models
        self._kept: dict[str, LoadedModel] = {}
        self._fetched: set[str] = set()  # slugs
        self._tried: set[str] = set()  # the slugs that "auto" has looked at
        self._started: set[tuple[str, bool]] = set()  # in the background, where once is enough
        self._loading = threading.Lock()
        self._closed = False

    @cached_property
    def limits(self) -> profile.Limits:
        """It may have to measure the device."""
        models = self._models
        return profile.second_limits(models.device, models.measurement.speed, self._first_size)

    @cached_property
    def choice(self) -> profile.Choice:
        """What "auto" stands for."""
        return profile.second_by_speed(self.limits, self._sizes)

    def names(self, languages: Sequence[Language]) -> list[str]:
        names = (plan.second_model(self._settings, language) for language in languages)
        return list(dict.fromkeys(filter(None, names)))

    def named_sources(self) -> list[Source]:
        return [resolve(name) for name in self.names(self._settings.expected) if name != AUTO_MODEL]

    def source(self, name: str) -> Source | None:
        """The one that should be installed."""
        if name != AUTO_MODEL:
            return resolve(name)
        if (size := self.choice.size) == NO_MODEL:
            return None
        return resolve(plan.twin_to_fetch(self._settings, size, self._installed))

    def installed_automatic(self) -> Source | None:
        """The chosen one; until that is installed, the best that is and that fits."""
        fitting = (size for size in reversed(self._sizes) if not self.limits.objection(size))
        names = (name for size in fitting for name in plan.twins(self._settings, size))
        return next((resolve(name) for name in names if name in self._installed), None)

    def load(
        self, languages: Sequence[Language], patience: Patience
    ) -> dict[Language, LoadedModel]:
        """It waits for a download, or raises, only for a named one and without `stand_in`."""
        for name in self.names(languages):
            if patience.stand_in and not math.isinf(patience.seconds):
                self._soon(name, fetches=name != AUTO_MODEL)
            elif patience.stand_in or name == AUTO_MODEL:
                self._quietly(partial(self._load, patience=patience), name)
            else:
                self._load(name, patience)
        seconds = {}
        for language in languages:
            model = self._kept.get(plan.second_model(self._settings, language) or "")
            if model and plan.can_read(self._settings, model.bundle, language):
                seconds[language] = model
        return seconds

    def prepare_soon(self) -> None:
        """Fetches and loads them in the background, the automatic one too."""
        for name in self.names(self._settings.expected):
            self._soon(name, fetches=True)

    def fetch_named(self) -> None:
        for source in self.named_sources():
            self._fetch(source)

    def close(self) -> None:
        self._closed = True
        self._kept.clear()

    @property
    def _installed(self) -> frozenset[str]:
        return self._models.installed_at_first | self._fetched

    @cached_property
    def _first_size(self) -> str:
        return plan.size_of(self._models.source(self._settings.candidates()).name)

    @cached_property
    def _sizes(self) -> list[str]:
        return profile.second_sizes(self._first_size, self._settings.task)

    def _prepare(self, name: str) -> None:
        if not (source := self.source(name)):
            LOG.info("no second model: %s", self.choice.reason)
            return
        if name == AUTO_MODEL:
            self._load(name)
        if name not in self._kept or self._kept[name].bundle.name != source.name:
            self._fetch(source)
            self._load(name)

    def _fetch(self, source: Source) -> None:
        if self._closed:
            return
        if self._models.start_install(source) and source.files:
            LOG.info(
                "downloading %s (%s) to read what the first model does not recognise; to do "
                'without it, set "second_model": "none"',
                source.name,
                megabytes(source.download_size),
            )
        if self._closed:  # meanwhile
            self._models.close()
            return
        self._models.await_install(source)
        self._fetched.add(source.slug)
        self._tried.discard(source.slug)

    def _load(self, name: str, patience: Patience = IF_INSTALLED) -> None:
        with self._loading:
            if self._closed or (name != AUTO_MODEL and name in self._kept):
                return
            models = self._models
            if name == AUTO_MODEL:
                source = self.installed_automatic()
                if not source or source.slug in self._tried:
                    return
                self._tried.add(source.slug)
                if not (found := models.shelf.find(source)):  # damaged; to mend it is to fetch it
                    return
                bundle = upgraded(found, models.threads)
            else:
                bundle = models.install(resolve(name), 0 if patience.stand_in else math.inf)
            self._kept.pop(name, None)  # first, since a board may have no room for both
            model = models.load_bundle(bundle, "the second model")
            if patience.stand_in:
                model.thread.warm_up(self._settings.beam_size)
            if not self._closed:
                self._kept[name] = model

    def _soon(self, name: str, fetches: bool) -> None:
        if (name, fetches) not in self._started:
            self._started.add((name, fetches))
            work = self._prepare if fetches else self._load
            start_task("prepare", lambda: self._quietly(work, name))

    def _quietly(self, work: Callable[[str], None], name: str) -> None:
        try:
            work(name)
        except ModelNotReadyError as error:  # the installer logs its progress
            LOG.debug("%s", error)
        except WhisperTFLiteError as error:
            LOG.log(logging.DEBUG if self._closed else logging.ERROR, "no second model: %s", error)
