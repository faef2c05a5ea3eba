"""Whisper's encoder and decoder step, written in the graph builder."""

import numpy as np

from ..whisper.graphs import kv_names
from ..whisper.spec import POSITION_FRAMES, STORED_SLOTS, ModelSpec
from .graph import Axis, Graph, Tensor, concatenate
from .layers import Layers

# A full window's scores take 9 MB a head, so the encoder attends a few heads at a time.
HEADS_AT_ONCE = 2


def encoder(graph: Graph, layers: Layers, spec: ModelSpec, rows: Axis) -> None:
    """Log-mel frames in; the keys and values for each decoder layer's cross-attention out.

    If it pools, the padding takes no rows: its stored keys and values come as inputs.
    """
    x = stem(graph, layers, spec, rows)
    span = rows + STORED_SLOTS if spec.pooling else rows
    log_weights = graph.input("log_weights", span)
    for n in range(spec.encoder_layers):
        block = f"encoder.layers.{n}"
        query, keys, values = self_projections(layers, block, x)
        if n < spec.stored_layers:
            stored = spec.heads, STORED_SLOTS, spec.head_width
            keys = concatenate([keys, graph.input(f"padding_keys.{n}", *stored)], axis=1)
            values = concatenate([values, graph.input(f"padding_values.{n}", *stored)], axis=1)
        x += mix_audio(layers, block, query, keys, values, log_weights)
        pools_here = spec.pooling and spec.pooling.after_layer == n + 1
        if pools_here:
            x = graph.input("pooling", rows, rows).matmul(x)
            log_weights = graph.input("pooled_log_weights", span)
        x += feed_forward(layers, block, x)
        if pools_here and spec.wakes_padding:
            x = concatenate([x, graph.input("padding_rows", STORED_SLOTS, spec.width)], axis=0)

    x = layers.norm("encoder.layer_norm", x)
    for n in range(spec.decoder_layers):
        keys, values = cross_projections(layers, n, x)
        graph.output(f"audio_keys.{n}", keys)
        graph.output(f"audio_values.{n}", values)


def decoder(
    graph: Graph, layers: Layers, spec: ModelSpec, window: Axis, rows: Axis, slots: Axis
) -> None:
    """One step for `rows` tokens, which `mask` lets see cache slots and each other.

    The mask makes the rows a prompt, or rival hypotheses; `log_weights` gives each its phrase.
    """
    # These come first, so that they keep their place when the rows are resized.
    names = kv_names(spec)
    audio = {n: graph.input(f"audio_{n}", spec.heads, window, spec.head_width) for n in names}
    past = {n: graph.input(n, spec.heads, slots, spec.head_width) for n in names}
    x = graph.input("embeddings", rows, spec.width)
    mask = graph.input("mask", rows, slots + rows)
    log_weights = graph.input("log_weights", rows, window)

    for n in range(spec.decoder_layers):
        block = f"decoder.layers.{n}"
        query, keys, values = self_projections(layers, block, x)
        layers.output_states(f"new_keys.{n}", keys)
        layers.output_states(f"new_values.{n}", values)
        shares = attention(query, concatenate([past[f"keys.{n}"], keys], axis=1), mask)
        mixed = shares.matmul(concatenate([past[f"values.{n}"], values], axis=1))
        x += layers.merge_heads(f"{block}.self_attn.out_proj", mixed)

        normed = layers.norm(f"{block}.encoder_attn_layer_norm", x)
        query = layers.heads(f"{block}.encoder_attn.q_proj", normed)
        shares = attention(query, audio[f"keys.{n}"], log_weights)
        graph.output(f"audio_attention.{n}", shares)
        mixed = shares.matmul(audio[f"values.{n}"])
        x += layers.merge_heads(f"{block}.encoder_attn.out_proj", mixed)
        x += feed_forward(layers, block, x)

    x = layers.norm("decoder.layer_norm", x)
    graph.output("state", x)
    layers.output_logits(x)


def stem(graph: Graph, layers: Layers, spec: ModelSpec, rows: Axis) -> Tensor:
    mel = graph.input("mel", 1, rows * POSITION_FRAMES, 1, spec.mel_bins)
    positions = graph.input("positions", rows, spec.width)
    x = layers.gelu(layers.convolve("encoder.conv1", mel, stride=1))
    x = layers.gelu(layers.convolve("encoder.conv2", x, stride=2))
    return x.reshape(-1, spec.width) + positions


def self_projections(layers: Layers, block: str, x: Tensor) -> list[Tensor]:
    """The query, keys and values."""
    normed = layers.norm(f"{block}.self_attn_layer_norm", x)
    return [layers.heads(f"{block}.self_attn.{part}_proj", normed) for part in "qkv"]


def cross_projections(layers: Layers, n: int, audio: Tensor) -> list[Tensor]:
    """The keys and values that decoder layer `n` attends to."""
    return [layers.heads(f"decoder.layers.{n}.encoder_attn.{part}_proj", audio) for part in "kv"]


def mix_audio(
    layers: Layers, block: str, query: Tensor, keys: Tensor, values: Tensor, log_weights: Tensor
) -> Tensor:
    heads = layers.spec.heads
    groups = heads // int(np.gcd(heads, HEADS_AT_ONCE))
    parts = zip(query.split(groups), keys.split(groups), values.split(groups), strict=True)
    mixed = [attention(q, k, log_weights).matmul(v) for q, k, v in parts]
    return layers.merge_heads(f"{block}.self_attn.out_proj", concatenate(mixed, axis=0))


def attention(query: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    """(heads, rows, head_width) on (heads, n, head_width) -> shares of (heads, rows, n)."""
    scaled: Tensor = query * query.shape[-1] ** -0.5
    return (scaled.matmul(keys, transposed=True) + bias).softmax()


def feed_forward(layers: Layers, block: str, x: Tensor) -> Tensor:
    normed = layers.norm(f"{block}.final_layer_norm", x)
    return layers.linear(f"{block}.fc2", layers.gelu(layers.linear(f"{block}.fc1", normed)))
