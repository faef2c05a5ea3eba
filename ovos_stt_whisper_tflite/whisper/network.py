"""Runs the encoder once over some audio, then the decoder step by step, with its KV cache."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .graphs import Graphs, Shape
from .mel import log_mel
from .spec import POSITION_FRAMES, ModelSpec
from .tables import Tables
from .window import audio_positions, choose_window

MASKED = -1e30  # added to the attention score of what a token may not attend to

Path = tuple[int, ...]  # the KV cache slots of a sequence of tokens, in order


@dataclass(frozen=True)
class Network:
    spec: ModelSpec
    tables: Tables
    graphs: Graphs


class Pass:
    """Encoded audio, and a KV cache whose slots all hypotheses about it share.

    A pass works in the graphs' own tensors, so it ends when the next one starts.
    """

    def __init__(self, network: Network, audio: Floats, shape: Shape) -> None:
        self.network = network
        self.shape = network.graphs.fit(shape)
        self.audio_positions = audio_positions(len(audio))
        spec, tables = network.spec, network.tables
        layers = range(spec.decoder_layers)
        self._kv_names = [f"{part}.{n}" for n in layers for part in ("keys", "values")]

        window = choose_window(len(audio), self.shape.window, tables.importance)
        self._encoder = network.graphs.encoder(self.shape)
        # Frames past the audio are all alike, so any of them stands for any padding position.
        frames = self.shape.window * POSITION_FRAMES
        self._encoder["mel"][0, :, 0] = log_mel(audio, spec.mel_bins, frames)
        self._encoder["positions"][:] = tables.audio_positions[window.positions]
        self._encoder["log_weights"][:] = self._log_weights = window.log_weights
        self._encoder.run()
        self._prepare_decoder()

    def _prepare_decoder(self) -> None:
        self._decoder = self.network.graphs.decoder(self.shape)
        self._decoder["log_weights"][:] = self._log_weights
        for name in self._kv_names:
            self._decoder[f"audio_{name}"][:] = self._encoder[f"audio_{name}"]
            self._decoder[name][:] = 0  # a mask does not hide a stale NaN

    def _grow_cache(self, slots: int) -> None:
        kept = {name: self._decoder[name].copy() for name in self._kv_names}
        self.shape = replace(self.shape, slots=slots)
        self._prepare_decoder()
        for name, values in kept.items():
            self._decoder[name][:, : values.shape[1]] = values

    def branch(self, paths: Sequence[Path]) -> list[Path]:
        """Each path with a free slot added; slots outside all of `paths` count as free."""
        taken = set().union(*paths)
        if len(taken) + len(paths) > self.shape.slots:
            self._grow_cache(self.shape.slots * 3 // 2)
        free = (slot for slot in range(self.shape.slots) if slot not in taken)
        return [(*path, next(free)) for path in paths]

    def step(self, tokens: Sequence[int], paths: Sequence[Path]) -> None:
        """Decode up to `shape.rows` tokens, each into the last slot of its path."""
        decoder, tables, count = self._decoder, self.network.tables, len(tokens)
        new_slots = [path[-1] for path in paths]
        mask = np.full((self.shape.rows, self.shape.slots + self.shape.rows), MASKED, np.float32)
        for row, path in enumerate(paths):
            mask[row, path] = 0
        # This step's keys are not in the cache yet: the graph appends them to it.
        mask[:, self.shape.slots : self.shape.slots + count] = mask[:, new_slots]
        mask[:, new_slots] = MASKED
        mask[count:, -1] = 0
        decoder["mask"][:] = mask
        positions = tables.text_positions[[len(path) - 1 for path in paths]]
        decoder["embeddings"][:count] = tables.embed(np.array(tokens)) + positions
        decoder["embeddings"][count:] = 0
        decoder.run()
        for name in self._kv_names:
            cache, new = decoder[name], decoder[f"new_{name}"]
            for row, slot in enumerate(new_slots):  # for so few, quicker than an index array
                cache[:, slot] = new[:, row]

    def read_prompt(self, prompt: Sequence[int]) -> tuple[Floats, int]:
        """Returns the hidden state after the first token, and the row that holds the last."""
        rows, states = self.shape.rows, []
        for start in range(0, len(prompt), rows):
            tokens = prompt[start : start + rows]
            self.step(tokens, [tuple(range(start + n + 1)) for n in range(len(tokens))])
            states.append(self.hidden_state(0))
        return states[0], (len(prompt) - 1) % rows

    def opening_state(self, hidden: Sequence[slice] = ()) -> Floats:
        """That after the start token, which cannot see the `hidden` positions of the audio."""
        for positions in hidden:
            self._decoder["log_weights"][positions] = MASKED
        opening, _ = self.read_prompt([self.network.spec.tokens.start])
        if hidden:
            self._decoder["log_weights"][:] = self._log_weights
        return opening

    def hidden_state(self, row: int) -> Floats:
        return np.array(self._decoder["state"][row])

    def rough_logits(self, row: int) -> Floats:
        """A view, to let go of before the next step."""
        logits: Floats = self._decoder["rough_logits"][row]
        return logits

    def alignment(self, rows: int) -> Floats:
        """(rows, audio positions): where the alignment heads looked, all added up."""
        total: Floats = np.zeros((rows, self.audio_positions), np.float32)
        for layer, heads in self.network.spec.alignment_heads_by_layer.items():
            shares = self._decoder[f"audio_attention.{layer}"]
            for head in heads:
                total += shares[head, :rows, : self.audio_positions]
        return total

    def attention(self, row: int, heads: Sequence[Sequence[int]]) -> Floats:
        """(heads, window): where each (layer, head) looked in the audio."""
        return np.stack([self._decoder[f"audio_attention.{n}"][head, row] for n, head in heads])
