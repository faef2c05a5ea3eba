"""Writes Whisper's graphs as files: from a checkpoint, or again from a bundle."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..runtime import RUNS_INT8
from ..whisper.graphs import DECODER_FILE, ENCODER_FILE, PASSING, Shape
from ..whisper.spec import ModelSpec
from . import whisper
from .bundle_weights import BundleWeights
from .graph import Axis, Resizable, graph_file
from .layers import Layers
from .quantise import Weights

INITIAL_SHAPE = Shape(window=16, rows=4, slots=16)
BOTH = (ENCODER_FILE, DECODER_FILE)


@dataclass(frozen=True)
class GraphWriter:
    weights: Weights
    spec: ModelSpec
    int8: bool = True
    fixed: Shape | None = None
    layers: type[Layers] = Layers

    def write(self, folder: Path, names: tuple[str, ...] = BOTH) -> None:
        shape = self.fixed or INITIAL_SHAPE

        def axis(size: int) -> Axis:
            return size if self.fixed else Resizable(size)

        for name in names:
            with graph_file(folder / name) as graph:
                layers = self.layers(graph, self.weights, self.int8, self.spec)
                if name == ENCODER_FILE:
                    whisper.encoder(graph, layers, self.spec, axis(shape.window))
                else:
                    sizes = shape.window, shape.rows, shape.slots
                    whisper.decoder(graph, layers, self.spec, *map(axis, sizes))


@contextmanager
def rewritten(
    bundle: Path,
    spec: ModelSpec,
    fixed: Shape | None = None,
    names: tuple[str, ...] = BOTH,
    int8: bool = RUNS_INT8,
) -> Iterator[Path]:
    """A passing folder with the bundle's graphs, as this runtime needs them. Load them from it."""
    with passing_folder(bundle) as folder:
        GraphWriter(BundleWeights(bundle), spec, int8, fixed).write(folder, names)
        yield folder


@contextmanager
def passing_folder(bundle: Path) -> Iterator[Path]:
    for stale in bundle.glob(f"{PASSING}*"):  # left by a process that was killed
        with suppress(OSError):
            if time.time() - stale.stat().st_mtime > 3600:
                shutil.rmtree(stale)
    # Inside the bundle if allowed, because /tmp is often RAM on a small board.
    parent = bundle if os.access(bundle, os.W_OK) else None
    with TemporaryDirectory(prefix=PASSING, dir=parent) as folder:
        yield Path(folder)
