import pytest

from ovos_stt_whisper_tflite.model import Request
from ovos_stt_whisper_tflite.store.bundle import read_bundle
from ovos_stt_whisper_tflite.store.pool import open_model
from ovos_stt_whisper_tflite.streaming.segmenter import phrases_in
from ovos_stt_whisper_tflite.whisper.model import ENGLISH
from ovos_stt_whisper_tflite.whisper.spec import WINDOW_POSITIONS

from ..support.speech import clip


@pytest.mark.parametrize(("name", "share"), [("stop", 1.0), ("weather", 0.5)])
def test_tiny_hears_a_lone_word_with_all_of_its_padding_or_it_would_loop(model_dir, name, share):
    whisper = open_model(read_bundle(model_dir / "tiny"), threads=1)
    [phrase] = phrases_in([clip(name)])
    window = whisper.window(Request(phrase.levelled(), phrase.voice, (ENGLISH,)))
    assert window.stored_weights.sum() == share * (WINDOW_POSITIONS - window.weights.sum())
