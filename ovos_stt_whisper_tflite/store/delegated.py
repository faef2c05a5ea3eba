"""Graphs for an external delegate, which accepts only fixed shapes."""

import logging
import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..compiler.build import write_decoder, write_encoder
from ..compiler.built import BuiltWeights
from ..compiler.quantise import Weights
from ..runtime import Delegate, LoadedGraph
from ..whisper.graphs import ResizableGraphs, Shape
from ..whisper.spec import WINDOW_POSITIONS, ModelSpec
from .bundle import Bundle

LOG = logging.getLogger(__name__)

# Each shape holds its own copy of the weights, so there are two: commands, and all else.
COMMAND_WINDOW, COMMAND_SLOTS = 320, 96
FULL_SLOTS = 512

Writer = Callable[[Weights, ModelSpec, Path, Shape], None]


class DelegatedGraphs:
    """Compiles each shape from the bundle when first needed. On any failure the CPU takes over."""

    def __init__(self, bundle: Bundle, threads: int, delegate: Delegate) -> None:
        self._bundle, self._threads, self._delegate = bundle, threads, delegate
        self._loaded: dict[tuple[Writer, Shape], LoadedGraph] = {}
        self._cpu: ResizableGraphs | None = None
        self.encoder(self.fit(Shape(1, 1, 1)))  # so that a failure shows at start-up

    def fit(self, shape: Shape) -> Shape:
        if self._cpu:
            return shape
        if shape.window <= COMMAND_WINDOW:
            return replace(shape, window=COMMAND_WINDOW, slots=max(shape.slots, COMMAND_SLOTS))
        return replace(shape, window=WINDOW_POSITIONS, slots=max(shape.slots, FULL_SLOTS))

    def encoder(self, shape: Shape) -> LoadedGraph:
        return self._fixed(write_encoder, Shape(shape.window, 0, 0)) or self._on_cpu().encoder(shape)

    def decoder(self, shape: Shape) -> LoadedGraph:
        return self._fixed(write_decoder, shape) or self._on_cpu().decoder(shape)

    def _on_cpu(self) -> ResizableGraphs:
        if not self._cpu:
            self._loaded.clear()
            self._cpu = ResizableGraphs(self._bundle.folder, self._bundle.spec, self._threads)
        return self._cpu

    def _fixed(self, write: Writer, shape: Shape) -> LoadedGraph | None:
        if not self._cpu and (write, shape) not in self._loaded:
            try:
                self._loaded[write, shape] = self._compile(write, shape)
            except (OSError, ValueError, RuntimeError, AttributeError) as error:
                cause = " ".join(str(error).split())
                LOG.warning("delegate %s failed, so the CPU takes over: %s", self._delegate.library, cause)
        return self._loaded.get((write, shape))

    def _compile(self, write: Writer, shape: Shape) -> LoadedGraph:
        delegate, folder = self._delegate.load(), self._bundle.folder
        with tempfile.TemporaryDirectory(dir=folder if os.access(folder, os.W_OK) else None) as temp:
            path = Path(temp, "fixed.tflite")
            write(BuiltWeights(folder), self._bundle.spec, path, shape)
            return LoadedGraph(path, self._threads, [delegate])
