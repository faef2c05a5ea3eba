"""Writes the files of a bundle: two graphs, and the tables beside them."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Floats, samples_in
from ..errors import ModelError
from ..runtime import RUNS_INT8, LoadedGraph
from ..whisper.graphs import DECODER_FILE, ENCODER_FILE, Shape, decoder_inputs, encoder_inputs
from ..whisper.network import Network, Pass
from ..whisper.spec import WINDOW_POSITIONS, ModelSpec
from ..whisper.tables import Tables
from .checkpoint import read_description, read_weights
from .layers import AUDIO_POSITIONS, TEXT_POSITIONS, TOKEN_EMBEDDING
from .quantise import Weights, row_blocks, to_int8
from .writing import INITIAL_SHAPE, GraphWriter, rewritten


def build(checkpoint: Path, folder: Path, threads: int, tokenizer: Path | None = None) -> ModelSpec:
    spec, pieces = read_description(checkpoint, tokenizer)
    weights = read_weights(checkpoint)
    _check_shapes(weights, spec)
    GraphWriter(weights, spec).write(folder)
    _write_tables(weights, pieces, folder)
    with nullcontext(folder) if RUNS_INT8 else rewritten(folder, spec) as graphs:
        network = Network(spec, Tables.load(folder), _OneAtATime(graphs, spec, threads))
        np.save(folder / "importance.npy", _importance(network))
    return spec


def _check_shapes(weights: Weights, spec: ModelSpec) -> None:
    """A graph of parts that do not fit would fail as if memory had run out."""
    width, mel_bins, _ = weights.shape("encoder.conv1.weight")
    tokens, _ = weights.shape(TOKEN_EMBEDDING)
    fits = (width, mel_bins) == (spec.width, spec.mel_bins) and width % spec.heads == 0
    if not fits or tokens <= spec.tokens.no_timestamps + 1:
        raise ModelError(
            "the checkpoint is not a usual Whisper: its weights do not fit its config or tokenizer"
        )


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


@dataclass
class _OneAtATime:
    """Graphs for a single pass. The full window fits because the two never share the memory."""

    folder: Path
    spec: ModelSpec
    threads: int

    def fit(self, shape: Shape) -> Shape:
        return shape

    def encoder(self, shape: Shape) -> LoadedGraph:
        self._encoder = LoadedGraph(self.folder / ENCODER_FILE, self.threads)
        return self._encoder.resize(encoder_inputs(self.spec, shape))

    def decoder(self, shape: Shape) -> LoadedGraph:
        self._encoder.unload()
        decoder = LoadedGraph(self.folder / DECODER_FILE, self.threads)
        return decoder.resize(decoder_inputs(self.spec, shape))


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
