"""Runs the decoder step by step, with its KV cache, over the audio of one phrase or several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..memory import trim_heap
from .encoding import encode
from .graphs import Shape, kv_names
from .network import Network
from .window import MASKED, Window, log_weights

# Matrix kernels work on about four rows at a time, and have a quicker form for exactly one.
ROW_STEP = 4
SLOT_STEP = 16
LARGE_WINDOW = 512  # columns; memory for fewer is not worth the page faults of claiming it again
NO_WEIGHTS = np.zeros(0, np.float32)

Path = tuple[int, ...]  # the KV cache slots of a sequence of tokens, in order


@dataclass(frozen=True, eq=False)
class Track:
    """One phrase's part of the audio that the decoder holds."""

    window: Window
    columns: slice
    log_weights: Floats  # of all the columns; other phrases' are masked

    def without(self, *hidden: slice) -> "Track":
        """Deaf to these positions of its audio."""
        weights = self.log_weights.copy()
        for positions in hidden:
            weights[self.columns][self.window.column_at[positions]] = MASKED
        return replace(self, log_weights=weights)


class Feed(NamedTuple):
    """Tokens for the decoder, each of which takes a row."""

    track: Track
    tokens: Sequence[int]
    after: Path = ()


class Fed(NamedTuple):
    path: Path
    rows: range


class Pass:
    """Encoded audio, and a KV cache whose slots all hypotheses about it share.

    A pass works in the graphs' own tensors, so it ends when the next one starts. Its windows
    either all use the stored padding, or none does.
    """

    def __init__(self, network: Network, windows: Sequence[Window], rows: int, slots: int) -> None:
        """`rows` and `slots` are what the pass is likely to need."""
        self.network = network
        self.tracks = _lay_out(windows, network.spec.wakes_padding)
        self.shape = network.graphs.fit(Shape(self.tracks[-1].columns.stop, rows, slots))
        self._kv_names = kv_names(network.spec)
        self._is_large = max(len(window.column_starts) for window in windows) > LARGE_WINDOW

    def hear(self, track: Track, audio: Floats) -> None:
        """Runs the encoder. Do so for every track, in order, before the first step."""
        is_first = track is self.tracks[0]
        if is_first and self._is_large:
            self._make_way()
        encoder = encode(self.network, audio, track.window)
        if is_first:
            self._prepare_decoder()
        width = track.columns.stop - track.columns.start  # without any padding that is masked
        for name in self._kv_names:
            self._decoder[f"audio_{name}"][:, track.columns] = encoder[f"audio_{name}"][:, :width]
            if self._is_large:
                encoder.release(f"audio_{name}")  # so that the two never both hold them all
        if self._is_large:
            encoder.release()

    def _make_way(self) -> None:
        """Gives back what the last pass left, which the encoder's peak would come on top of."""
        if self.network.graphs.is_elastic:
            # To outgrow its block in mid-pass is to be in memory twice; untouched room is free.
            roomy = replace(self.shape, slots=2 * self.shape.slots)
            self.network.graphs.decoder(roomy).release()
        self.network.tables.release()
        trim_heap()

    def _prepare_decoder(self) -> None:
        graphs = self.network.graphs
        if graphs.is_elastic:  # a step pays for every row and slot, so start small
            self.shape = replace(self.shape, rows=ROW_STEP, slots=SLOT_STEP * len(self.tracks))
        self._decoder = decoder = graphs.decoder(self.shape)
        for name in self._kv_names:
            decoder[name][:] = 0  # a mask does not hide a stale NaN
        if shared := self.tracks[0].columns.start:
            states = self.network.tables.padding_states[self.network.spec.encoder_layers :]
            for n, (keys, values) in enumerate(states):
                decoder[f"audio_keys.{n}"][:, :shared] = keys
                decoder[f"audio_values.{n}"][:, :shared] = values

    def step(self, feeds: Sequence[Feed]) -> list[Fed]:
        """Slots that are in none of the feeds' paths count as free."""
        tokens = [token for feed in feeds for token in feed.tokens]
        taken = set().union(*(feed.after for feed in feeds))
        self._make_room(len(tokens), len(taken) + len(tokens))
        free = (slot for slot in count() if slot not in taken)
        new_slots = [next(free) for _ in tokens]

        fed = self._fill_inputs(feeds, tokens, new_slots)
        decoder = self._decoder
        decoder.run()
        first, used = new_slots[0], len(tokens)
        are_adjacent = new_slots[-1] - first < used  # as a rule; a slice is much quicker
        slots = slice(first, first + used) if are_adjacent else np.array(new_slots)
        for name in self._kv_names:
            decoder[name][:, slots] = decoder[f"new_{name}"][:, :used]
        return fed

    def _make_room(self, rows: int, slots: int) -> None:
        graphs = self.network.graphs
        if slots > self.shape.slots:
            self._grow_cache(slots + max(SLOT_STEP, slots // 2))
        rows = 1 if rows == 1 else rows + -rows % ROW_STEP
        if graphs.is_elastic and rows != self.shape.rows:
            self.shape = replace(self.shape, rows=rows)
            graphs.decoder(self.shape)

    def _grow_cache(self, slots: int) -> None:
        graphs, names = self.network.graphs, self._kv_names
        if not graphs.is_elastic:
            names = [*names, *(f"audio_{name}" for name in names)]
        kept = {name: self._decoder[name].copy() for name in names}
        self.shape = replace(self.shape, slots=slots)
        self._decoder = graphs.decoder(self.shape)
        for name, states in kept.items():
            length = states.shape[1]
            self._decoder[name][:, :length] = states
            self._decoder[name][:, length:] = 0

    def _fill_inputs(
        self, feeds: Sequence[Feed], tokens: list[int], new_slots: list[int]
    ) -> list[Fed]:
        decoder, tables = self._decoder, self.network.tables
        mask, audio_weights = decoder["mask"], decoder["log_weights"]
        mask[:] = MASKED
        # This step's keys are not in the cache yet: the graph appends them to it.
        appended = mask[:, self.shape.slots :]
        fed: list[Fed] = []
        places: list[int] = []
        for feed in feeds:
            start, stop = len(places), len(places) + len(feed.tokens)
            mask[start:stop, feed.after] = 0
            for row in range(start, stop):
                appended[row, start : row + 1] = 0
            audio_weights[start:stop] = feed.track.log_weights
            places += range(len(feed.after), len(feed.after) + len(feed.tokens))
            fed.append(Fed((*feed.after, *new_slots[start:stop]), range(start, stop)))

        embeddings, used = decoder["embeddings"], len(tokens)
        embeddings[:used] = tables.embed(np.array(tokens)) + tables.text_positions[places]
        if used < self.shape.rows:
            embeddings[used:] = audio_weights[used:] = mask[used:] = 0
        return fed

    def hidden_state(self, row: int) -> Floats:
        return np.array(self._decoder["state"][row])

    def rough_logits(self, row: int) -> Floats:
        """A view, to let go of before the next step."""
        name = "logits" if "logits" in self._decoder else "rough_logits"  # an export has those
        logits: Floats = self._decoder[name][row, : self.network.spec.tokens.end + 1]
        return logits

    def attention(self, track: Track, rows: range, heads: Sequence[Sequence[int]]) -> Floats:
        """(heads, rows, the track's columns): where each (layer, head) looked in the audio."""
        part = slice(rows.start, rows.stop), track.columns
        return np.array([self._decoder[f"audio_attention.{n}"][head, *part] for n, head in heads])


def _lay_out(windows: Sequence[Window], wakes_padding: bool) -> list[Track]:
    """Stored padding comes first and is shared; padding that the encoder woke follows its audio."""
    shared, own = [], []
    for window in windows:
        stored = NO_WEIGHTS if window.stored_weights is None else window.stored_weights
        shared.append(NO_WEIGHTS if wakes_padding else stored)
        own.append(np.concatenate([window.column_weights, stored if wakes_padding else NO_WEIGHTS]))

    edges = list(accumulate(map(len, own), initial=len(shared[0])))
    tracks = []
    for n, window in enumerate(windows):
        weights, columns = np.zeros(edges[-1], np.float32), slice(edges[n], edges[n + 1])
        weights[: edges[0]], weights[columns] = shared[n], own[n]
        tracks.append(Track(window, columns, log_weights(weights)))
    return tracks
