"""Fits a window of any size into a fixed-shape encoder, whose spare rows nothing attends to."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..whisper.spec import POSITION_FRAMES, WINDOW_POSITIONS
from ..whisper.window import MASKED

# Each holds its own copy of the weights: a command, a sentence, and all else.
WINDOWS = (192, 512, WINDOW_POSITIONS)


def window_for(inputs: Mapping[str, Floats]) -> int:
    rows, _ = _rows_and_columns(inputs)
    return next(window for window in WINDOWS if window >= rows)


def filled_out(inputs: Mapping[str, Floats], window: int) -> dict[str, Floats]:
    """Spare mel frames are zeros, which is also what the stem sees past the end of a window."""
    rows, columns = _rows_and_columns(inputs)
    spare_rows, spare_columns = (0, window - rows), (0, window - columns)
    spare_frames = (0, (window - rows) * POSITION_FRAMES)
    filled = dict(inputs)
    filled["mel"] = np.pad(inputs["mel"], [(0, 0), spare_frames, (0, 0), (0, 0)])
    filled["positions"] = np.pad(inputs["positions"], [spare_rows, (0, 0)])
    filled["log_weights"] = _masked(inputs["log_weights"], rows, window)
    if "pooling" in inputs:
        filled["pooling"] = np.pad(inputs["pooling"], [spare_columns, spare_rows])
        filled["pooled_log_weights"] = _masked(inputs["pooled_log_weights"], columns, window)
    return filled


def trimmed(
    outputs: Mapping[str, Floats], inputs: Mapping[str, Floats], window: int
) -> dict[str, Floats]:
    """Any padding that the encoder woke follows the spare columns, and stays."""
    _, columns = _rows_and_columns(inputs)
    spare = slice(columns, window)
    return {name: np.delete(states, spare, axis=1) for name, states in outputs.items()}


def _rows_and_columns(inputs: Mapping[str, Floats]) -> tuple[int, int]:
    return len(inputs["positions"]), len(inputs.get("pooling", inputs["positions"]))


def _masked(log_weights: Floats, used: int, window: int) -> Floats:
    """Those of any stored padding stay last."""
    return np.insert(log_weights, used, np.full(window - used, MASKED))
