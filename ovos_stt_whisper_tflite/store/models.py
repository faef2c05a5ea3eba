"""Gives a recogniser the model for a language, installing it on first need."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import LanguageError, ModelError, ModelNotReadyError
from ..languages import NAMES, Language
from ..settings import Settings
from ..whisper.engine import Engine
from .bundle import Bundle
from .catalogue import Source, catalogue, resolve
from .device import Device, this_device
from .installation import Installation
from .loading import load
from .profile import Choice, choose
from .progress import Progress
from .shelf import Shelf


@dataclass(frozen=True)
class Patience:
    """What a caller does while its model is not ready."""

    seconds: float = math.inf  # to wait; in any case only while the download advances
    stand_in: bool = False  # whether another installed model may answer instead


class Models:
    def __init__(self, settings: Settings, on_progress: Callable[[Progress], None] | None) -> None:
        self.shelf = Shelf(settings.model_dir)
        self._settings = settings
        self._on_progress = on_progress
        self._english_only = settings.only_english
        self._lock = threading.RLock()
        self._sources: dict[str, Source] = {}
        self._engines: dict[Source, Engine] = {}
        self._stand_ins: dict[Source, Engine] = {}
        self._installations: dict[Source, Installation] = {}

    @cached_property
    def device(self) -> Device:
        return this_device()

    @cached_property
    def choice(self) -> Choice:
        return choose(self.device, self._settings.profile)

    @property
    def threads(self) -> int:
        return self._settings.threads or self.choice.threads

    def source(self, languages: Sequence[Language]) -> Source:
        """The one model for `languages`, or the default one where they have several."""
        named = self._settings.model
        names = {named.get(language.code, named.get("default")) for language in languages}
        name = names.pop() if len(names) == 1 else named.get("default")
        if not name:
            return self._by_profile(languages)
        if name not in self._sources:
            self._sources[name] = resolve(name)
        return self._sources[name]

    def configured_sources(self) -> list[Source]:
        """Every model that the configured languages need."""
        settings = self._settings
        groups = [settings.candidates(), *zip(settings.household, strict=True)]
        if len(settings.household) > 1:
            groups.insert(0, settings.household)  # the model that tells them apart
        return list(dict.fromkeys(map(self.source, groups)))

    def _by_profile(self, languages: Sequence[Language]) -> Source:
        multilingual, english = catalogue()[self.choice.size], catalogue()[f"{self.choice.size}.en"]
        with self._lock:
            if self._english_only and english not in self._engines:
                installed = {bundle.name for bundle in self.shelf.bundles()}
                self._english_only = english.name in installed or multilingual.name not in installed
            if any(language.code != "en" for language in languages):
                # From now on one model serves all, since a board has no room for two.
                self._english_only = False
                self._engines.pop(english, None)
            return english if self._english_only else multilingual

    def engine(self, source: Source, languages: Sequence[Language], patience: Patience) -> Engine:
        if source.files and source.name.endswith(".en"):  # known without a download
            _check_languages(source.name, ["en"], languages)
        while not (engine := self._installed_engine(source)):
            try:
                self._wait(source, 0 if patience.stand_in else patience.seconds)
            except ModelError as error:
                if not isinstance(error, ModelNotReadyError) and not source.files:
                    raise  # a wrong name, most likely, which a stand-in would hide
                # The profile's choice is not the user's, so offline any model is better than none.
                may_stand_in = patience.stand_in or source not in self._sources.values()
                if may_stand_in and (engine := self._stand_in(source, languages)):
                    break
                if not patience.stand_in:
                    raise
                self._wait(source, patience.seconds)
        _check_languages(source.name, engine.network.spec.languages, languages)
        return engine

    def install(self, source: Source) -> Bundle:
        """Without loading it."""
        while not (bundle := self._installed(source)):
            self._wait(source, math.inf)
        return bundle

    def await_install(self, source: Source) -> None:
        """Through any number of failed attempts, until it is installed; raises if refused."""
        if source not in self._engines and not self._installed(source):
            self._installations[source].done.wait()
            self._wait(source, 0)

    def close(self) -> None:
        with self._lock:
            for installation in self._installations.values():
                installation.stop()
            self._engines.clear()
            self._stand_ins.clear()

    def _wait(self, source: Source, seconds: float) -> None:
        self._installations[source].wait(seconds, self._on_progress)

    def _installed(self, source: Source) -> Bundle | None:
        """Starts the install, if one is needed and none is under way."""
        with self._lock:
            installation = self._installations.get(source)
            if installation and not installation.is_over:
                return None
            bundle = self.shelf.find(source)
            if not bundle:
                self._installations[source] = Installation(self.shelf, source, self.threads)
            return bundle

    def _installed_engine(self, source: Source) -> Engine | None:
        with self._lock:
            if source not in self._engines and (bundle := self._installed(source)):
                self._stand_ins.pop(source, None)
                self._engines[source] = self._load(bundle)
            return self._engines.get(source)

    def _stand_in(self, source: Source, languages: Sequence[Language]) -> Engine | None:
        codes = {language.code for language in languages}
        with self._lock:
            engine = self._stand_ins.get(source)
            if engine and codes <= set(engine.network.spec.languages):
                return engine
            for bundle in sorted(self.shelf.bundles(), key=self._stand_in_order):
                if codes <= set(bundle.spec.languages) and bundle.is_intact():
                    self._stand_ins[source] = self._load(bundle)
                    return self._stand_ins[source]
        return None

    def _stand_in_order(self, bundle: Bundle) -> tuple[int, int]:
        """The largest that suits the device, then the smallest that does not, then fine-tunes."""
        sizes = list(catalogue())
        if bundle.name not in sizes:
            return 2, bundle.size
        suits = sizes.index(bundle.name) <= sizes.index(f"{self.choice.size}.en")
        return (0, -bundle.size) if suits else (1, bundle.size)

    def _load(self, bundle: Bundle) -> Engine:
        return load(bundle, self.threads, self.device.pinned, self._settings.delegate)


def _check_languages(model: str, known: Sequence[str], languages: Sequence[Language]) -> None:
    """Among several, a multilingual model may lack some: they are just never chosen."""
    unknown = [NAMES[language.code] for language in languages if language.code not in known]
    if unknown and len(known) == 1:
        raise LanguageError(
            f"the model {model} is English-only and cannot do {unknown[0]}; "
            "use a multilingual model, such as one without .en in its name"
        )
    if len(unknown) == len(languages):
        raise LanguageError(f"the model {model} does not know {unknown[0]}; use large-v3-turbo")
