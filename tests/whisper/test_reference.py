"""Agreement with `transformers`, through the fixture that data/make_reference.py wrote."""

from dataclasses import replace

import numpy as np
import pytest

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.arrays import softmax
from ovos_stt_whisper_tflite.compiler.checkpoint import read_weights
from ovos_stt_whisper_tflite.compiler.writing import GraphWriter
from ovos_stt_whisper_tflite.model import Request
from ovos_stt_whisper_tflite.store.bundle import read_bundle
from ovos_stt_whisper_tflite.store.pool import open_model
from ovos_stt_whisper_tflite.whisper.encoding import encode
from ovos_stt_whisper_tflite.whisper.graphs import ResizableGraphs
from ovos_stt_whisper_tflite.whisper.mel import log_mel
from ovos_stt_whisper_tflite.whisper.model import ENGLISH, Whisper
from ovos_stt_whisper_tflite.whisper.passes import Feed, Pass
from ovos_stt_whisper_tflite.whisper.spec import Habits
from ovos_stt_whisper_tflite.whisper.window import compact_window

from ..support.speech import DATA, clip

REFERENCE = np.load(DATA / "reference.npz")
AUDIO = clip("austen-2")


@pytest.fixture(scope="module")
def network(model_dir):
    return open_model(read_bundle(model_dir / "tiny"), threads=2).network


def window_of(network, size):
    if size == "thin":
        return Whisper(network, Habits(padding_slots=32)).window(Request(AUDIO, (), (ENGLISH,)))
    return compact_window(len(AUDIO), size, network.tables.importance)


def forced_logits(network, size):
    """One token a step, from a cache that starts too small."""
    run, path, logits = Pass(network, [window_of(network, size)], rows=1, slots=4), (), []
    [track] = run.tracks
    run.hear(track, AUDIO)
    for token, best in zip(REFERENCE["tokens"], REFERENCE["best_tokens"], strict=True):
        [(path, _)] = run.step([Feed(track, [token], path)])
        logits.append(network.tables.logits(run.hidden_state(0), best))
    return np.array(logits)


@pytest.mark.parametrize("bins", [80, 128])
def test_mel_is_within_1e_4(bins):
    assert np.abs(log_mel(AUDIO, bins, 320)[::4] - REFERENCE[f"mel_{bins}"]).max() < 1e-4


def encoder_error(network):
    heads = encode(network, AUDIO, window_of(network, 1500))["audio_values.3"].copy()
    ours, theirs = heads.transpose(1, 0, 2).reshape(1500, -1)[::25], REFERENCE["audio_values"]
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs.astype(np.float32))


def test_encoder_output_is_within_15_percent_at_8_bits(network):
    assert encoder_error(network) < 0.15


@pytest.mark.parametrize(("window", "mean_error"), [(1500, 0.25), (224, 0.5), ("thin", 0.5)])
def test_logits_agree_and_choose_alike_but_for_near_ties(network, window, mean_error):
    ours, theirs = forced_logits(network, window), REFERENCE["best_logits"]
    difference = ours - theirs
    assert np.abs(difference - difference.mean(axis=1, keepdims=True)).mean() < mean_error
    assert (
        max(np.abs(softmax(a) - softmax(b)).max() for a, b in zip(ours, theirs, strict=True)) < 0.3
    )
    chosen = np.take_along_axis(theirs, ours.argmax(axis=1)[:, None], axis=1)[:, 0]
    assert (theirs[:, 0] - chosen).max() < 1


def test_the_same_graphs_in_floats_are_within_a_thousandth(network, tiny_checkpoint, tmp_path):
    GraphWriter(read_weights(tiny_checkpoint), network.spec, int8=False).write(tmp_path)
    exact = replace(network, graphs=ResizableGraphs(tmp_path, network.spec, 2))
    assert encoder_error(exact) < 0.001


def test_word_starts_agree(network):
    [segment] = Recognizer(model="tiny").segments(AUDIO, words=True)
    opens_word = [network.tables.piece(t).startswith(b" ") for t in REFERENCE["tokens"][4:]]
    # A word starts where the token before it ends; `transformers` has 0 for the first two.
    theirs = np.append(0, REFERENCE["token_ends"][:-1])[opens_word]
    ours = np.array([word.start for word in segment.words])
    assert np.abs(ours - theirs)[2:].max() <= 0.1
