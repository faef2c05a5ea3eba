"""The decoder follows what a pass needs, and gives its memory back without changing a word."""

import shutil

import numpy as np
import pytest

from ovos_stt_whisper_tflite import Recognizer, decode_thread
from ovos_stt_whisper_tflite.memory import release_pages
from ovos_stt_whisper_tflite.store.bundle import read_bundle
from ovos_stt_whisper_tflite.whisper import graphs, model
from ovos_stt_whisper_tflite.whisper.passes import Pass

from ..support.checkpoints import save, toy_files
from ..support.models import models_of, whisper_of
from ..support.processes import eventually
from ..support.speech import SAYS, clip, joined, tight, words

LONG_PHRASE = joined(*(tight(f"austen-{n}") for n in (1, 2, 3, 4, 5)))


def test_a_sure_command_is_decoded_one_row_at_a_time_after_its_prompt(base, monkeypatch):
    rows, step = [], Pass.step

    def counted(run, feeds):
        fed = step(run, feeds)
        rows.append(run.shape.rows)
        return fed

    monkeypatch.setattr(Pass, "step", counted)
    assert words(base.transcribe(clip("door"), lang="en").text) == SAYS["door"]
    assert (rows[0], min(rows), max(rows)) == (4, 1, 4)


def test_a_decoder_that_cannot_change_its_rows_reads_the_same(base, monkeypatch):
    elastic = base.transcribe(LONG_PHRASE, lang="en")
    monkeypatch.setattr(whisper_of(base).network.graphs, "is_elastic", False)
    monkeypatch.setattr(model, "SLOT_STEP", 0)  # so that its cache has to grow
    assert words(base.transcribe(LONG_PHRASE, lang="en").text) == words(elastic.text)


@pytest.mark.parametrize("load_limit", [0, 60], ids=["slow to load", "quick to load"])
def test_an_idle_model_shrinks_once_and_then_reads_as_before(model_dir, monkeypatch, load_limit):
    monkeypatch.setattr(decode_thread, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(graphs, "QUICK_LOAD_SECONDS", load_limit)
    with Recognizer(model="tiny.en", threads=3) as recognizer:
        command = recognizer.transcribe(clip("door"))
        loaded = whisper_of(recognizer).network.graphs
        encoder = loaded._encoder
        long_phrase = recognizer.transcribe(LONG_PHRASE)
        eventually(lambda: 0 < loaded._largest_encoder[0] < graphs.COMMAND_ROWS)
        assert (loaded._encoder is not encoder) == bool(load_limit)
        assert recognizer.transcribe(clip("door")) == command
        assert recognizer.transcribe(LONG_PHRASE) == long_phrase


def test_a_model_whose_bundle_was_replaced_does_not_mix_the_two(model_dir, tmp_path):
    folder = shutil.copytree(model_dir / "tiny", tmp_path / "mine")
    with Recognizer(model=folder, lang="en") as recognizer:
        before = recognizer.transcribe(LONG_PHRASE)
        shutil.rmtree(folder)
        shutil.copytree(model_dir / "tiny.en", folder)
        [loaded] = models_of(recognizer)._kept.values()
        loaded.thread.slot.shrink()
        assert recognizer.transcribe(LONG_PHRASE) == before


def test_only_measured_checkpoints_take_short_cuts(model_dir, tmp_path):
    checkpoint = save(tmp_path / "checkpoint", toy_files())
    with Recognizer(model=checkpoint, model_dir=tmp_path / "models") as recognizer:
        recognizer.transcribe(clip("yes"), lang="en")
        assert not whisper_of(recognizer).network.graphs.pools
    assert read_bundle(model_dir / "base").spec.pooling.after_layer == 4


@pytest.mark.parametrize(("start", "stop"), [(1, 100), (5, 20_000), (4096, 300_001)])
def test_releasing_an_array_leaves_its_neighbours_alone(start, stop):
    block = np.ones(400_000, np.uint8)
    release_pages(block[start:stop])
    assert block[:start].all()
    assert block[stop:].all()
