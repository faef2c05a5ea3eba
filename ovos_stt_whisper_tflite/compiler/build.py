"""Writes the files of a bundle: two graphs, and the tables beside them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Floats, samples_in
from ..whisper.graphs import DECODER_FILE, ENCODER_FILE, ResizableGraphs, Shape
from ..whisper.network import Network, Pass
from ..whisper.spec import POSITION_FRAMES, WINDOW_POSITIONS, ModelSpec
from ..whisper.tables import Tables
from . import whisper
from .checkpoint import read_description, read_weights
from .graph import Resizable, graph_file
from .layers import AUDIO_POSITIONS, TEXT_POSITIONS, TOKEN_EMBEDDING, Layers
from .quantise import Weights, row_blocks, to_int8

INITIAL_SHAPE = Shape(window=128, rows=4, slots=32)


def build(checkpoint: Path, folder: Path, threads: int) -> ModelSpec:
    spec, pieces = read_description(checkpoint)
    weights = read_weights(checkpoint)
    write_encoder(weights, spec, folder / ENCODER_FILE)
    write_decoder(weights, spec, folder / DECODER_FILE)
    _write_tables(weights, pieces, folder)
    network = Network(spec, Tables.load(folder), ResizableGraphs(folder, spec, threads))
    np.save(folder / "importance.npy", _importance(network))
    return spec


def write_encoder(weights: Weights, spec: ModelSpec, path: Path, fixed: Shape | None = None) -> None:
    shape, axis = (fixed, int) if fixed else (INITIAL_SHAPE, Resizable)
    window, frames = axis(shape.window), axis(shape.window * POSITION_FRAMES)
    with graph_file(path) as graph:
        whisper.encoder(graph, Layers(graph, weights, spec), spec, window, frames)


def write_decoder(weights: Weights, spec: ModelSpec, path: Path, fixed: Shape | None = None) -> None:
    shape, axis = (fixed, int) if fixed else (INITIAL_SHAPE, Resizable)
    sizes = map(axis, (shape.window, shape.rows, shape.slots, shape.slots + shape.rows))
    with graph_file(path) as graph:
        whisper.decoder(graph, Layers(graph, weights, spec), spec, *sizes)


def _write_tables(weights: Weights, pieces: list[bytes], folder: Path) -> None:
    values, scales = zip(*map(to_int8, row_blocks(weights, TOKEN_EMBEDDING)), strict=True)
    tables = Tables(
        token_values=np.concatenate(values),
        token_scales=np.concatenate(scales),
        text_positions=weights.read(TEXT_POSITIONS),
        audio_positions=weights.read(AUDIO_POSITIONS),
        importance=np.zeros(WINDOW_POSITIONS, np.float32),  # measured once the model runs
        piece_bytes=np.frombuffer(b"".join(pieces), np.uint8),
        piece_offsets=np.cumsum([0, *map(len, pieces)], dtype=np.int32),
    )
    for name, table in vars(tables).items():
        np.save(folder / f"{name}.npy", table)


def _importance(network: Network) -> Floats:
    """The prompt's mean attention on each position of a full window that is nearly all padding."""
    spec = network.spec
    noise = np.random.default_rng(0).normal(0, 0.05, samples_in(0.5)).astype(np.float32)
    prompt = spec.tokens.prompt("en", "transcribe")
    run = Pass(network, noise, replace(INITIAL_SHAPE, window=WINDOW_POSITIONS))
    run.step(prompt, [tuple(range(n + 1)) for n in range(len(prompt))])
    heads = [(n, head) for n in range(spec.decoder_layers) for head in range(spec.heads)]
    attention = np.stack([run.attention(row, heads) for row in range(len(prompt))])
    importance: Floats = attention.mean(axis=(0, 1))
    return importance
