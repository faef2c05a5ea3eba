"""Hands out an encoder and a decoder in the shapes that a pass needs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..runtime import RUNS_INT8, LoadedGraph
from .spec import POSITION_FRAMES, STORED_SLOTS, ModelSpec

ENCODER_FILE = "encoder.tflite"
DECODER_FILE = "decoder.tflite"
PASSING = ".passing-"  # starts the name of a folder of graphs that are not the bundle's own

COMMAND_ROWS = 600  # 12 s; working memory for more is given back when the model is idle
# LiteRT holds the GIL while it loads a graph; for any longer, a microphone could overflow.
QUICK_LOAD_SECONDS = 0.25

Loader = Callable[[Path, int], LoadedGraph]  # given the file, and the number of threads


@dataclass(frozen=True)
class Shape:
    window: int  # columns of audio
    rows: int  # tokens in one decoder step
    slots: int  # tokens that the decoder's KV cache holds


class Graphs(Protocol):
    @property
    def pools(self) -> bool:
        """Whether the encoder can pool its rows, and attend to the stored padding."""

    @property
    def is_elastic(self) -> bool:
        """Whether the decoder can change its rows in mid-pass: quickly, and keeping its KV cache.

        It then also keeps the audio when its slots change.
        """

    def fit(self, shape: Shape) -> Shape:
        """The smallest shape on offer that is at least `shape`."""

    def encoder(self, rows: int, columns: int) -> LoadedGraph: ...

    def decoder(self, shape: Shape) -> LoadedGraph: ...

    def shrink(self) -> bool:
        """Gives back the working memory of long phrases. False if there was none."""


class ResizableGraphs:
    """One graph each for all shapes, because every loaded graph packs its own weights."""

    def __init__(
        self, folder: Path, spec: ModelSpec, threads: int, load: Loader = LoadedGraph
    ) -> None:
        self._folder, self._spec, self._threads, self._load = folder, spec, threads, load
        self.pools = bool(spec.pooling)
        self._largest_encoder, self._largest_decoder = (0, 0), Shape(0, 0, 0)
        # While it loads, a graph is in memory twice, so the larger goes first.
        if (folder / ENCODER_FILE).stat().st_size > (folder / DECODER_FILE).stat().st_size:
            self._load_encoder()
            self._decoder = load(folder / DECODER_FILE, threads)
        else:
            self._decoder = load(folder / DECODER_FILE, threads)
            self._load_encoder()
        # tflite-runtime packs the weights again at each change of shape.
        self.is_elastic = RUNS_INT8 and self._decoder_keeps_its_cache()

    def fit(self, shape: Shape) -> Shape:
        return shape

    def encoder(self, rows: int, columns: int) -> LoadedGraph:
        self._largest_encoder = max(self._largest_encoder, (rows, columns))
        return self._encoder.resize(encoder_inputs(self._spec, rows, columns))

    def decoder(self, shape: Shape) -> LoadedGraph:
        self._largest_decoder = max(self._largest_decoder, shape, key=_cache_size)
        return self._decoder.resize(decoder_inputs(self._spec, shape))

    def shrink(self) -> bool:
        if max(self._largest_encoder[0], self._largest_decoder.window) <= COMMAND_ROWS:
            return False
        self.decoder(self._largest_decoder).release()
        # XNNPACK's own workspace never shrinks, but goes with its graph.
        if self._load_seconds < QUICK_LOAD_SECONDS and (self._folder / ENCODER_FILE).exists():
            del self._encoder
            self._load_encoder()
        else:
            self.encoder(*self._largest_encoder).release()
        self._largest_encoder, self._largest_decoder = (0, 0), Shape(0, 0, 0)
        return True

    def _load_encoder(self) -> None:
        started = time.thread_time()
        self._encoder = self._load(self._folder / ENCODER_FILE, self._threads)
        self._load_seconds = time.thread_time() - started

    def _decoder_keeps_its_cache(self) -> bool:
        """LiteRT lays tensors out in the graph's order, so the first ones stay where they are.

        It does not promise to, and a format 1 decoder has them in another order. So try it.
        """
        cache = kv_names(self._spec)
        audio = [f"audio_{name}" for name in cache]
        marks = {name: n for n, name in enumerate([*audio, *cache], start=1)}
        decoder = self.decoder(Shape(window=2, rows=4, slots=2))
        for name, mark in marks.items():
            decoder[name][:] = mark
        for shape, kept in (Shape(2, 1, 2), marks), (Shape(2, 4, 3), audio):
            self.decoder(shape)
            if not all((decoder[name] == marks[name]).all() for name in kept):
                return False
        return True


def _cache_size(shape: Shape) -> int:
    return shape.window + shape.slots


def kv_names(spec: ModelSpec) -> list[str]:
    return [f"{part}.{n}" for n in range(spec.decoder_layers) for part in ("keys", "values")]


def encoder_inputs(spec: ModelSpec, rows: int, columns: int) -> dict[str, tuple[int, ...]]:
    shapes = {
        "mel": (1, rows * POSITION_FRAMES, 1, spec.mel_bins),
        "positions": (rows, spec.width),
        "log_weights": (rows,),
    }
    if spec.pooling:
        shapes["log_weights"] = (rows + STORED_SLOTS,)
        shapes["pooling"] = (columns, rows)
        shapes["pooled_log_weights"] = (columns + STORED_SLOTS,)
    return shapes


def decoder_inputs(spec: ModelSpec, shape: Shape) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings": (shape.rows, spec.width),
        "mask": (shape.rows, shape.slots + shape.rows),
        "log_weights": (shape.rows, shape.window),
    }
    cache = spec.heads, shape.slots, spec.head_width
    audio = spec.heads, shape.window, spec.head_width
    for name in kv_names(spec):
        shapes[name], shapes[f"audio_{name}"] = cache, audio
    return shapes
