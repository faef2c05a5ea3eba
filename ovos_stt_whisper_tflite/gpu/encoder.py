"""An encoder whose tensors are the CPU's, and whose runs are the GPU's while that works."""

import logging
from collections.abc import Callable
from pathlib import Path

from ..errors import GpuError
from ..runtime import LoadedGraph
from ..store.bundle import INTEGERS, Bundle
from ..store.device import this_device
from ..whisper.graphs import ENCODER_FILE
from ..whisper.spec import ModelSpec
from .process import Gpu
from .windows import WINDOWS

LOG = logging.getLogger(__name__)

MEMORY_SHARE = 0.5  # a board's GPU has no memory of its own
FLOAT_BYTES = 4


class GpuEncoder:
    """One model's use of the GPU. It outlives the graphs, which are loaded again to free memory."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._gpu: Gpu | None = None
        try:
            require_fit(bundle)
            self._gpu = Gpu()
            LOG.info("%s's encoder runs on %s", bundle.name, self._gpu.adapter)
        except GpuError as error:
            self._give_up(error)

    @property
    def adapter(self) -> str | None:
        """None once the CPU has taken over."""
        return self._gpu.adapter if self._gpu else None

    def load(self, path: Path, threads: int) -> LoadedGraph:
        if self._gpu and path.name == ENCODER_FILE:
            return _Diverted(path, threads, self._run)
        return self._bundle.graph_type(path, threads)

    def _run(self, graph: LoadedGraph) -> bool:
        if not self._gpu:
            return False
        inputs = {name: graph[name].copy() for name in graph.input_names}
        try:
            if self._bundle.has_changed():  # each window is compiled from it, on first need
                raise GpuError(f"{self._bundle.folder} was changed or removed")
            outputs = self._gpu.ask("encode", self._bundle.folder, self._bundle.spec, inputs)
        except GpuError as error:
            self._give_up(error)
            return False
        for name, states in outputs.items():
            graph[name][:] = states
        return True

    def _give_up(self, error: GpuError) -> None:
        LOG.warning("%s cannot use the GPU, so the CPU takes over: %s", self._bundle.name, error)
        self._gpu = None


class _Diverted(LoadedGraph):
    def __init__(self, path: Path, threads: int, elsewhere: Callable[[LoadedGraph], bool]) -> None:
        super().__init__(path, threads)
        self._elsewhere = elsewhere

    def run(self) -> None:
        if not self._elsewhere(self):
            super().run()


def require_fit(bundle: Bundle) -> None:
    spec = bundle.spec
    if not isinstance(spec, ModelSpec):
        raise GpuError("only Whisper runs there")
    if bundle.precision == INTEGERS:
        raise GpuError(f"a {INTEGERS} export is for NPUs")
    matrices = 12 * spec.encoder_layers + 2 * spec.decoder_layers  # of width by width
    needed_mb = len(WINDOWS) * matrices * spec.width**2 * FLOAT_BYTES // 2**20
    memory_mb = this_device().memory_mb
    if needed_mb > MEMORY_SHARE * memory_mb:
        raise GpuError(f"its weights would take {needed_mb} MB, of this device's {memory_mb}")
