"""Graphs for an external delegate, which accepts only fixed shapes."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..compiler.reshaping import write_reshaped
from ..compiler.writing import passing_folder, rewritten
from ..runtime import Delegate, LoadedGraph
from ..whisper.graphs import (
    DECODER_FILE,
    ENCODER_FILE,
    Graphs,
    Shape,
    decoder_inputs,
    encoder_inputs,
)
from ..whisper.spec import WINDOW_POSITIONS, ModelSpec
from .bundle import Bundle

LOG = logging.getLogger(__name__)

# Each shape holds its own copy of the weights, so there are two: commands, and all else.
COMMAND_WINDOW, COMMAND_SLOTS = 320, 96
FULL_SLOTS = 512


class DelegatedGraphs:
    """Compiles each shape from the bundle when first needed. On any failure the CPU takes over."""

    is_elastic = False

    def __init__(
        self,
        bundle: Bundle,
        spec: ModelSpec,
        threads: int,
        delegate: Delegate,
        on_cpu: Callable[[], Graphs],
    ) -> None:
        self._bundle, self._spec = bundle, replace(spec, pooling=None)
        self._threads, self._delegate = threads, delegate
        self._on_cpu = cache(on_cpu)
        self._loaded: dict[tuple[str, Shape], LoadedGraph] = {}
        self._failed = False
        self.encoder(COMMAND_WINDOW, COMMAND_WINDOW)  # so that a failure shows at start-up

    @property
    def pools(self) -> bool:
        return self._failed and self._on_cpu().pools

    def shrink(self) -> bool:
        return self._failed and self._on_cpu().shrink()

    def fit(self, shape: Shape) -> Shape:
        if self._failed:
            return shape
        if shape.window <= COMMAND_WINDOW:
            return replace(shape, window=COMMAND_WINDOW, slots=max(shape.slots, COMMAND_SLOTS))
        return replace(shape, window=WINDOW_POSITIONS, slots=max(shape.slots, FULL_SLOTS))

    def encoder(self, rows: int, columns: int) -> LoadedGraph:
        return self._fixed(ENCODER_FILE, Shape(rows, 0, 0)) or self._on_cpu().encoder(rows, columns)

    def decoder(self, shape: Shape) -> LoadedGraph:
        for name, old in list(self._loaded):  # one whose cache had to grow serves a single pass
            if name == DECODER_FILE and old.slots not in (COMMAND_SLOTS, FULL_SLOTS):
                del self._loaded[name, old]
        return self._fixed(DECODER_FILE, shape) or self._on_cpu().decoder(shape)

    def _fixed(self, name: str, shape: Shape) -> LoadedGraph | None:
        if not self._failed and (name, shape) not in self._loaded:
            try:
                delegates = [self._delegate.load()]
                with self._file(name, shape) as path:
                    graph = self._bundle.graph_type(path, self._threads, delegates)
                self._loaded[name, shape] = graph
            except (OSError, ValueError, RuntimeError, AttributeError) as error:
                library, cause = self._delegate.library, " ".join(str(error).split())
                LOG.warning("the delegate %s failed, so the CPU takes over: %s", library, cause)
                self._failed = True
                self._loaded.clear()
        return self._loaded.get((name, shape))

    @contextmanager
    def _file(self, name: str, shape: Shape) -> Iterator[Path]:
        own = self._bundle.folder
        if not self._bundle.precision:
            with rewritten(own, self._spec, shape, (name,)) as folder:
                yield folder / name
            return
        if name == ENCODER_FILE:
            inputs = encoder_inputs(self._spec, shape.window, shape.window)
        else:
            inputs = decoder_inputs(self._spec, shape)
        with passing_folder(own) as folder:
            write_reshaped(own / name, inputs, folder / name)
            yield folder / name
