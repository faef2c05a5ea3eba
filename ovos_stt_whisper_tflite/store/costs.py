"""Predicts each model's time for a command, from what it computes and a device's speed."""

from dataclasses import dataclass

from ..model_data import PARAKEET, read_data
from ..whisper.spec import STORED_SLOTS
from .catalogue import habits, pooling

# A command of two and a half seconds, as `bench` times it.
WHISPER_ROWS = 96  # with its silence thinned
PARAKEET_ROWS = 36
WHISPER_STEPS = 8
PARAKEET_STEP_WEIGHTS = 100e6  # that its predictor and joint read in all, a row at a time
WHISPER_TOKENS = 51_865
# What norms and activations cost for each value in a layer's row, in float multiplications.
ELEMENTWISE = 300
# The work around the graphs, in units of `Speed.front_end`.
AROUND_A_COMMAND, AROUND_A_DECODER_LAYER = 2.6, 0.2


@dataclass(frozen=True)
class Speed:
    """Seconds that this device takes, with the threads that the models will have."""

    integer_product: float  # one 8-bit multiplication, among many rows
    float_product: float
    weight_read: float  # one weight in a decoder step, which waits for memory
    front_end: float  # the voice detector and spectrogram of a command, on one thread


@dataclass(frozen=True)
class Work:
    integer_products: float
    float_products: float
    weights_read: float
    front_ends: float


def predicted_seconds(size: str, speed: Speed) -> float:
    work = work_of(size)
    return (
        work.integer_products * speed.integer_product
        + work.float_products * speed.float_product
        + work.weights_read * speed.weight_read
        + work.front_ends * speed.front_end
    )


def work_of(size: str) -> Work:
    shape = read_data("profiles")["sizes"][size]
    width = shape["width"]
    layers, decoder_layers = shape["encoder_layers"], shape["decoder_layers"]
    if size == PARAKEET:
        return _parakeet_work(width, layers)
    rows = _rows_by_layer(size, layers)
    cross_projections = 2 * decoder_layers * rows[-1] * width**2
    stem = 3 * rows[0] * width * (width + 2 * 80)
    attention = sum(2 * count * (count + STORED_SLOTS) * width for count in rows)
    step = 14 * decoder_layers * width**2 + WHISPER_TOKENS * width / 2  # the logits have 4 bits
    return Work(
        integer_products=12 * sum(rows) * width**2 + cross_projections,
        float_products=stem + attention + ELEMENTWISE * sum(rows) * width,
        weights_read=WHISPER_STEPS * step,
        front_ends=AROUND_A_COMMAND + AROUND_A_DECODER_LAYER * decoder_layers,
    )


def _rows_by_layer(size: str, layers: int) -> list[int]:
    if not (pools := pooling(size)):
        return [WHISPER_ROWS + habits(size).padding_slots] * layers
    pooled = WHISPER_ROWS // 2 + STORED_SLOTS * pools.wakes_padding
    return [WHISPER_ROWS] * pools.after_layer + [pooled] * (layers - pools.after_layer)


def _parakeet_work(width: int, layers: int) -> Work:
    """A Conformer layer is about two of Whisper's."""
    values = PARAKEET_ROWS * layers * width
    return Work(
        23 * values * width, 2 * ELEMENTWISE * values, PARAKEET_STEP_WEIGHTS, AROUND_A_COMMAND
    )
