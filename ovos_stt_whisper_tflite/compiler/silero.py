"""The Silero voice activity detector, written in the graph builder.

Rebuilds the shipped graph from the weights in the `silero-vad` 6.2.1 wheel:

    python -m ovos_stt_whisper_tflite.compiler.silero silero_vad_16k.safetensors
"""

import sys
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..audio.vad import GRAPH_PATH, HOP_SAMPLES, INPUT_SHAPE, MEMORY_SHAPE
from .checkpoint import SafeTensors
from .graph import Graph, Tensor, concatenate, graph_file
from .quantise import Weights

STATE_WIDTH = MEMORY_SHAPE[1]


def silero(graph: Graph, weights: Weights) -> None:
    """One 32 ms frame and the LSTM's state in; the chance of speech and the next state out."""

    def convolve(x: Tensor, kernel: Floats, bias: Floats, stride: int, padding: int) -> Tensor:
        taps = graph.constant(kernel.transpose(0, 2, 1)[:, :, None])
        return x.convolve(taps, graph.constant(bias), stride, padding)

    def linear(x: Tensor, weight: str, bias: str) -> Tensor:
        matrix = weights.read(weight).reshape(-1, STATE_WIDTH)
        return x.linear(graph.constant(matrix), graph.constant(weights.read(bias)))

    # Each hop of samples is one step's channels, so the STFT is a convolution of two taps.
    samples = graph.input("samples", *INPUT_SHAPE)
    hidden, cell = graph.input("memory", *MEMORY_SHAPE).split(2)

    basis = weights.read("stft_conv.weight").reshape(-1, 2, HOP_SAMPLES).transpose(0, 2, 1)
    spectrum = convolve(samples, basis, np.zeros(len(basis), np.float32), stride=1, padding=0)
    real, imaginary = (spectrum * spectrum).split(2, axis=3)
    x = (real + imaginary).map("SQRT")
    for n, stride in enumerate([1, 2, 2, 1], start=1):
        kernel, bias = weights.read(f"conv{n}.weight"), weights.read(f"conv{n}.bias")
        x = convolve(x, kernel, bias, stride, padding=1).map("RELU")

    gates = linear(x.reshape(1, STATE_WIDTH), "lstm_cell.weight_ih", "lstm_cell.bias_ih")
    gates += linear(hidden, "lstm_cell.weight_hh", "lstm_cell.bias_hh")
    admit, forget, candidate, emit = gates.split(4, axis=1)
    cell = forget.map("LOGISTIC") * cell + admit.map("LOGISTIC") * candidate.map("TANH")
    hidden = emit.map("LOGISTIC") * cell.map("TANH")
    speech = linear(hidden.map("RELU"), "final_conv.weight", "final_conv.bias").map("LOGISTIC")
    graph.output("speech", speech)
    graph.output("next_memory", concatenate([hidden, cell], axis=0))


if __name__ == "__main__":
    with graph_file(GRAPH_PATH) as shipped:
        silero(shipped, SafeTensors([Path(sys.argv[1])]))
