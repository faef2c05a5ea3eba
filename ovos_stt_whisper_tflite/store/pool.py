"""Loads each bundle once for the whole process, on the thread that will run it."""

import threading
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from ..decode_thread import DecodeThread, Priority
from ..errors import ModelError
from ..forks import PerProcess
from ..model import Model, Steps
from ..parakeet.model import Parakeet
from ..parakeet.network import Network as ParakeetNetwork
from ..parakeet.network import require_int8
from ..parakeet.spec import ParakeetSpec
from ..runtime import RUNS_INT8, Delegate
from ..whisper.graphs import Graphs, Loader, ResizableGraphs
from ..whisper.model import Whisper
from ..whisper.network import Network
from ..whisper.spec import ModelSpec
from ..whisper.tables import Tables
from .bundle import INTEGERS, Bundle
from .catalogue import habits
from .upgrade import whole_bundle

if TYPE_CHECKING:
    from ..gpu.encoder import GpuEncoder


@dataclass(frozen=True)
class LoadedModel:
    """The model stays in memory for as long as anyone keeps its thread."""

    bundle: Bundle
    thread: DecodeThread

    @property
    def is_in_memory(self) -> bool:
        """False after a failure, until it is used again."""
        return self.thread.slot.is_loaded


@dataclass
class BundleSlot:
    bundle: Bundle
    threads: int
    delegate: Delegate | None
    wants_gpu: bool
    _model: Model | None = None
    _gpu: "GpuEncoder | None" = None

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    @property
    def adapter(self) -> str | None:
        return self._gpu.adapter if self._gpu else None

    def get(self) -> Model:
        # The graphs are mapped from their files: to run one that was written over is to crash.
        # And a delegate's are compiled on first need, from files that must still match.
        if self.bundle.was_written_over() or (self.delegate and self.bundle.has_changed()):
            self.discard()
        if self._model is None:
            if self.bundle.has_changed():
                self.bundle = _reopen(self.bundle)
            if self.wants_gpu:
                from ..gpu.encoder import GpuEncoder

                self._gpu = GpuEncoder(self.bundle)
            load = self._gpu.load if self._gpu else None
            self._model = open_model(self.bundle, self.threads, self.delegate, load)
        return self._model

    def shrink(self) -> bool:
        """A model may read its files again to do so, and must not mix two bundles."""
        return bool(self._model and not self.bundle.has_changed() and self._model.shrink())

    def discard(self) -> None:
        self._model = self._gpu = None


@dataclass
class Pool:
    lock: threading.Lock = field(default_factory=threading.Lock)
    threads: WeakValueDictionary[object, DecodeThread] = field(default_factory=WeakValueDictionary)


_POOL = PerProcess(Pool)


def load(
    bundle: Bundle, threads: int, cores: frozenset[int], delegate: Delegate | None, wants_gpu: bool
) -> LoadedModel:
    """Waits for this model alone."""
    pool = _POOL.get()
    # All exports of a model have its revision.
    version = str(bundle.files) if bundle.precision else bundle.revision
    key = bundle.folder.resolve(), version, threads, delegate, wants_gpu
    with pool.lock:
        thread = pool.threads.get(key)
        if thread is None:
            slot = BundleSlot(bundle, threads, delegate, wants_gpu)
            thread = pool.threads[key] = DecodeThread(slot, cores)
    if not thread.slot.is_loaded:
        thread.submit(_only_load, Priority.LIVE).result()
    return LoadedModel(bundle, thread)


def open_model(
    bundle: Bundle, threads: int, delegate: Delegate | None = None, load: Loader | None = None
) -> Model:
    folder, spec = bundle.folder, bundle.spec
    if isinstance(spec, ParakeetSpec):
        require_int8()
        return Parakeet(ParakeetNetwork(folder, spec, threads))
    graphs: Graphs
    on_cpu = partial(_resizable, bundle, spec, threads, load or bundle.graph_type)
    if delegate:
        from .delegated import DelegatedGraphs  # brings the compiler

        graphs = DelegatedGraphs(bundle, spec, threads, delegate, on_cpu)
    else:
        graphs = on_cpu()
    return Whisper(Network(spec, Tables.load(folder), graphs), habits(bundle.name))


def _only_load(_: Model) -> Steps[None]:
    yield from ()


def _reopen(changed: Bundle) -> Bundle:
    if not (bundle := whole_bundle(changed.folder)):
        raise ModelError(f"the bundle {changed.folder} is being changed, or is damaged; try again")
    return bundle


def _resizable(bundle: Bundle, spec: ModelSpec, threads: int, load: Loader) -> Graphs:
    if RUNS_INT8:
        return ResizableGraphs(bundle.folder, spec, threads, load)
    if bundle.precision == INTEGERS:
        raise ModelError(f"tflite-runtime cannot run a {INTEGERS} export; use a 64-bit system")
    from ..compiler.writing import rewritten

    with rewritten(bundle.folder, spec) as with_floats:
        return ResizableGraphs(with_floats, spec, threads)
