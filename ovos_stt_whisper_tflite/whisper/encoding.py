"""Fills the encoder's inputs for one window of audio, and runs it."""

import numpy as np

from ..arrays import Floats
from ..runtime import LoadedGraph
from .mel import log_mel
from .network import Network
from .spec import POSITION_FRAMES, STORED_SLOTS
from .window import Window, log_weights


def encode(network: Network, audio: Floats, window: Window) -> LoadedGraph:
    """The encoder, with the keys and values of the window's columns in its outputs."""
    encoder = network.graphs.encoder(len(window.positions), len(window.column_starts))
    encoder["mel"][0, :, 0] = window_mel(audio, window, network.spec.mel_bins)
    encoder["positions"][:] = network.tables.audio_positions[window.positions]
    if "pooling" in encoder:
        _fill_for_pooling(encoder, network, window)
    else:
        encoder["log_weights"][:] = log_weights(window.weights)
    encoder.run()
    return encoder


def window_mel(audio: Floats, window: Window, bins: int) -> Floats:
    """Two frames for each row: the mean of those of the positions that it stands for."""
    counts = window.weights[: window.audio_rows]
    kept, padding_rows = int(counts.sum()), len(window.positions) - window.audio_rows
    # Frames past the audio are all alike, so any of them stands for any padding position.
    mel = log_mel(audio, bins, (kept + padding_rows) * POSITION_FRAMES)
    if kept == window.audio_rows:
        return mel
    starts = (counts.cumsum() - counts).astype(np.intp)
    sums = np.add.reduceat(mel.reshape(kept, -1), starts)
    sums /= counts[:, None]
    return sums.reshape(-1, bins)


def _fill_for_pooling(encoder: LoadedGraph, network: Network, window: Window) -> None:
    states = network.tables.padding_states
    for n, (keys, values) in enumerate(states[: network.spec.encoder_layers]):
        encoder[f"padding_keys.{n}"][:], encoder[f"padding_values.{n}"][:] = keys, values
    if network.spec.wakes_padding:
        encoder["padding_rows"][:] = network.tables.padding_rows
    stored = window.stored_weights
    if stored is None:
        stored = np.zeros(STORED_SLOTS, np.float32)
    encoder["log_weights"][:] = log_weights(np.concatenate([window.weights, stored]))
    encoder["pooled_log_weights"][:] = log_weights(np.concatenate([window.column_weights, stored]))

    rows = np.arange(len(window.positions))
    columns = np.searchsorted(window.column_starts, rows, side="right") - 1
    pooling = encoder["pooling"]
    pooling[:] = 0
    pooling[columns, rows] = window.weights / window.column_weights[columns]
