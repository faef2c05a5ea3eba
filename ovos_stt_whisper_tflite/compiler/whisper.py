"""Whisper's encoder and decoder step, written in the graph builder."""

import numpy as np

from ..whisper.spec import ModelSpec
from .graph import Axis, Graph, Tensor, concatenate
from .layers import Layers

# A full window's scores take 9 MB a head, so the encoder attends a few heads at a time.
HEADS_AT_ONCE = 2


def encoder(graph: Graph, layers: Layers, spec: ModelSpec, window: Axis, frames: Axis) -> None:
    """Log-mel frames in; the keys and values for each decoder layer's cross-attention out."""
    mel = graph.input("mel", 1, frames, 1, spec.mel_bins)
    positions = graph.input("positions", window, spec.width)
    log_weights = graph.input("log_weights", window)

    x = layers.convolve("encoder.conv1", mel, stride=1).gelu()
    x = layers.convolve("encoder.conv2", x, stride=2).gelu()
    x = x.reshape(-1, spec.width) + positions
    for n in range(spec.encoder_layers):
        block = f"encoder.layers.{n}"
        normed = layers.norm(f"{block}.self_attn_layer_norm", x)
        groups = spec.heads // int(np.gcd(spec.heads, HEADS_AT_ONCE))
        qkv = [layers.heads(f"{block}.self_attn.{part}_proj", normed) for part in "qkv"]
        mixed = [
            attention(query, keys, log_weights).matmul(values)
            for query, keys, values in zip(*(t.split(groups) for t in qkv), strict=True)
        ]
        x += layers.merge_heads(f"{block}.self_attn.out_proj", concatenate(mixed, axis=0))
        x += feed_forward(layers, block, x)

    x = layers.norm("encoder.layer_norm", x)
    for n in range(spec.decoder_layers):
        cross = f"decoder.layers.{n}.encoder_attn"
        graph.output(f"audio_keys.{n}", layers.heads(f"{cross}.k_proj", x))
        graph.output(f"audio_values.{n}", layers.heads(f"{cross}.v_proj", x))


def decoder(
    graph: Graph, layers: Layers, spec: ModelSpec, window: Axis, rows: Axis, slots: Axis, span: Axis
) -> None:
    """One step for `rows` tokens, which `mask` lets see cache slots and each other.

    `span` is slots + rows. The mask makes the rows a prompt, or rival hypotheses.
    """
    x = graph.input("embeddings", rows, spec.width)
    mask = graph.input("mask", rows, span)
    log_weights = graph.input("log_weights", window)

    for n in range(spec.decoder_layers):
        block = f"decoder.layers.{n}"
        normed = layers.norm(f"{block}.self_attn_layer_norm", x)
        query, keys, values = (layers.heads(f"{block}.self_attn.{p}_proj", normed) for p in "qkv")
        graph.output(f"new_keys.{n}", keys)
        graph.output(f"new_values.{n}", values)
        past_keys = graph.input(f"keys.{n}", spec.heads, slots, spec.head_width)
        past_values = graph.input(f"values.{n}", spec.heads, slots, spec.head_width)
        shares = attention(query, concatenate([past_keys, keys], axis=1), mask)
        mixed = shares.matmul(concatenate([past_values, values], axis=1))
        x += layers.merge_heads(f"{block}.self_attn.out_proj", mixed)

        normed = layers.norm(f"{block}.encoder_attn_layer_norm", x)
        query = layers.heads(f"{block}.encoder_attn.q_proj", normed)
        audio_keys = graph.input(f"audio_keys.{n}", spec.heads, window, spec.head_width)
        audio_values = graph.input(f"audio_values.{n}", spec.heads, window, spec.head_width)
        shares = attention(query, audio_keys, log_weights)
        graph.output(f"audio_attention.{n}", shares)
        x += layers.merge_heads(f"{block}.encoder_attn.out_proj", shares.matmul(audio_values))
        x += feed_forward(layers, block, x)

    x = layers.norm("decoder.layer_norm", x)
    graph.output("state", x)
    graph.output("rough_logits", layers.rough_logits(x))


def attention(query: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    """(heads, rows, head_width) on (heads, n, head_width) -> shares of (heads, rows, n)."""
    scaled: Tensor = query * query.shape[-1] ** -0.5
    return (scaled.matmul(keys, transposed=True) + bias).softmax()


def feed_forward(layers: Layers, block: str, x: Tensor) -> Tensor:
    normed = layers.norm(f"{block}.final_layer_norm", x)
    return layers.linear(f"{block}.fc2", layers.linear(f"{block}.fc1", normed).gelu())
