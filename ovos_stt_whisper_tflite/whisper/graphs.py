"""Hands out an encoder and a decoder in the shapes that a pass needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..runtime import LoadedGraph
from .spec import POSITION_FRAMES, ModelSpec

ENCODER_FILE = "encoder.tflite"
DECODER_FILE = "decoder.tflite"
PASSING = ".passing-"  # starts the name of a folder of graphs that were rewritten for one load


@dataclass(frozen=True)
class Shape:
    window: int  # encoder positions
    rows: int  # tokens in one decoder step
    slots: int  # tokens that the decoder's KV cache holds


class Graphs(Protocol):
    def fit(self, shape: Shape) -> Shape:
        """The smallest shape on offer that is at least `shape`."""

    def encoder(self, shape: Shape) -> LoadedGraph: ...

    def decoder(self, shape: Shape) -> LoadedGraph: ...


class ResizableGraphs:
    """One graph each for all shapes, because every loaded graph packs its own weights."""

    def __init__(self, folder: Path, spec: ModelSpec, threads: int) -> None:
        self._spec = spec
        self._encoder = LoadedGraph(folder / ENCODER_FILE, threads)
        self._decoder = LoadedGraph(folder / DECODER_FILE, threads)

    def fit(self, shape: Shape) -> Shape:
        return shape

    def encoder(self, shape: Shape) -> LoadedGraph:
        return self._encoder.resize(encoder_inputs(self._spec, shape))

    def decoder(self, shape: Shape) -> LoadedGraph:
        return self._decoder.resize(decoder_inputs(self._spec, shape))


def encoder_inputs(spec: ModelSpec, shape: Shape) -> dict[str, tuple[int, ...]]:
    return {
        "mel": (1, shape.window * POSITION_FRAMES, 1, spec.mel_bins),
        "positions": (shape.window, spec.width),
        "log_weights": (shape.window,),
    }


def decoder_inputs(spec: ModelSpec, shape: Shape) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings": (shape.rows, spec.width),
        "mask": (shape.rows, shape.slots + shape.rows),
        "log_weights": (shape.window,),
    }
    for n in range(spec.decoder_layers):
        for part in ("keys", "values"):
            shapes[f"{part}.{n}"] = (spec.heads, shape.slots, spec.head_width)
            shapes[f"audio_{part}.{n}"] = (spec.heads, shape.window, spec.head_width)
    return shapes
