"""The models that one recogniser uses: those that it is installing, and those that it keeps."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import ModelError, ModelNotReadyError
from ..languages import Language
from ..model_data import is_english_only
from ..settings import Settings
from . import plan, pool, profile
from .bundle import Bundle
from .catalogue import Source, resolve
from .device import Device, this_device
from .installer import Installer
from .measurements import Measurement, measurement
from .pool import LoadedModel
from .progress import Progress
from .shelf import Shelf
from .upgrade import whole_bundle

LOG = logging.getLogger(__name__)

GUEST_SECONDS = 300.0  # unused; then a model that no configured language needs is let go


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
        self._choice: profile.Choice | None = None
        self._sources: dict[str, Source] = {}
        self._lock = threading.RLock()  # never held while waiting or loading
        self._installers: dict[Source, Installer] = {}
        self._kept: dict[Source, LoadedModel] = {}
        self._stand_ins: dict[Source, LoadedModel] = {}
        self._last_used: dict[Source, float] = {}

    @cached_property
    def device(self) -> Device:
        return this_device()

    @property
    def threads(self) -> int:
        return self._settings.threads or profile.default_threads(self.device)

    @property
    def measurement(self) -> Measurement:
        """It takes a few seconds, the first time on a device."""
        return measurement(self.device, self.threads)

    @property
    def choice(self) -> profile.Choice:
        """Of the first model, where none is named."""
        if not self._choice:
            if self._settings.profile == "auto":
                self._choice = profile.first_by_speed(self.device, self.measurement.speed)
            else:
                self._choice = profile.first_by_name(self.device, self._settings.profile)
            LOG.info("this device gets %s: %s", self._choice.size, self._choice.reason)
        return self._choice

    @cached_property
    def installed_at_first(self) -> frozenset[str]:
        """Never looked at again, so that the same request always gets the same model."""
        return frozenset(bundle.folder.name for bundle in self.shelf.bundles())

    def _name(self, languages: Sequence[Language]) -> str:
        return plan.named_model(self._settings, languages) or plan.model_by_profile(
            self._settings, languages, self.choice.size, self.installed_at_first
        )

    def source(self, languages: Sequence[Language]) -> Source:
        name = self._name(languages)
        if name not in self._sources:
            self._sources[name] = resolve(name)
        return self._sources[name]

    def configured_sources(self) -> list[Source]:
        return list(dict.fromkeys(map(self.source, plan.configured_languages(self._settings))))

    def install(self, source: Source, seconds: float = math.inf) -> Bundle:
        """Without loading it. Waits while the download advances."""
        return self._installer(source).wait(seconds, self._on_progress)

    def start_install(self, source: Source) -> bool:
        """Returns whether there was any need."""
        return self._installer(source).finds_nothing()

    def await_install(self, source: Source) -> None:
        """Through any number of failed attempts; raises only if it is refused or stopped."""
        installer = self._installer(source)
        installer.done.wait()
        installer.wait(0)

    def is_loaded(self, languages: Sequence[Language]) -> bool:
        """Whether `load` would return at once, if a stand-in may answer."""
        if not self._choice and not plan.named_model(self._settings, languages):
            return False
        source = self.source(languages)
        if self._own_model(source):
            return True
        installer = self._installers.get(source)
        return bool(installer and installer.is_missing and self._kept_stand_in(source, languages))

    def can_answer_offline(self, languages: Sequence[Language]) -> bool:
        source = self.source(languages)
        if self.shelf.find(source):
            return True
        is_named = plan.named_model(self._settings, languages)
        return not is_named and bool(plan.stand_ins(self.shelf.bundles(), languages, source))

    def load(self, languages: Sequence[Language], patience: Patience) -> LoadedModel:
        source = self.source(languages)
        if source.in_catalogue and is_english_only(source.name):  # known without a download
            plan.require_english(source.name, languages)
        self._note_use(source)
        return self._own_model(source) or self._install_and_load(source, languages, patience)

    def load_bundle(self, bundle: Bundle, role: str) -> LoadedModel:
        delegate, wants_gpu = self._settings.delegate, self._settings.accelerator == "gpu"
        model = pool.load(bundle, self.threads, self.device.pinned, delegate, wants_gpu)
        LOG.info("loaded %s as %s, with %d threads", bundle.name, role, self.threads)
        return model

    def close(self) -> None:
        with self._lock:
            for installer in self._installers.values():
                installer.stop()
            self._installers.clear()
            self._kept.clear()
            self._stand_ins.clear()

    def _own_model(self, source: Source) -> LoadedModel | None:
        model = self._kept.get(source)
        return model if model and model.is_in_memory else None

    def _install_and_load(
        self, source: Source, languages: Sequence[Language], patience: Patience
    ) -> LoadedModel:
        installer = self._installer(source)
        # Offline, only the first call finds that out.
        is_impatient = patience.stand_in or self._kept_stand_in(source, languages)
        try:
            bundle = installer.wait(0 if is_impatient else patience.seconds, self._on_progress)
        except ModelError as error:
            if not isinstance(error, ModelNotReadyError) and not source.in_catalogue:
                raise  # a wrong name, most likely, which a stand-in would hide
            # The profile's choice is not the user's, so offline any model is better than none.
            may_stand_in = patience.stand_in or not plan.named_model(self._settings, languages)
            if may_stand_in and (stand_in := self._stand_in(source, languages)):
                return stand_in
            if not patience.stand_in:
                raise
            bundle = installer.wait(patience.seconds, self._on_progress)
        self._stand_ins.pop(source, None)  # first, since a board may have no room for both
        self._kept[source] = model = self.load_bundle(bundle, "the first model")
        return model

    def _installer(self, source: Source) -> Installer:
        with self._lock:
            installer = self._installers.get(source)
            if not installer or installer.is_out_of_date:
                installer = self._installers[source] = Installer(self.shelf, source, self.threads)
            return installer

    def _stand_in(self, source: Source, languages: Sequence[Language]) -> LoadedModel | None:
        if model := self._kept_stand_in(source, languages):
            return model
        translates = self._settings.task == "translate"
        bundles = (
            bundle for bundle in self.shelf.bundles() if plan.can_detect(bundle) or not translates
        )
        for candidate in plan.stand_ins(bundles, languages, source):
            if bundle := whole_bundle(candidate.folder):
                LOG.warning("%s is not ready, so %s answers for now", source.name, bundle.name)
                self._stand_ins[source] = model = self.load_bundle(bundle, "a stand-in")
                return model
        return None

    def _kept_stand_in(self, source: Source, languages: Sequence[Language]) -> LoadedModel | None:
        model = self._stand_ins.get(source)
        if model and model.is_in_memory:
            return model if plan.stand_ins([model.bundle], languages, source) else None
        return None

    def _note_use(self, source: Source) -> None:
        now = time.monotonic()
        with self._lock:
            self._last_used[source] = now
            idle = [each for each, used in self._last_used.items() if now - used > GUEST_SECONDS]
            for each in idle:
                del self._last_used[each]
                if not self._is_configured(each):
                    self._kept.pop(each, None)
                    self._stand_ins.pop(each, None)

    def _is_configured(self, source: Source) -> bool:
        needs = plan.configured_languages(self._settings)
        return any(self._sources.get(self._name(languages)) == source for languages in needs)
