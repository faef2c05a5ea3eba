"""Fine-tunes as trainers really save them. The weights here are tiny's own."""

import pytest

from ovos_stt_whisper_tflite import LanguageError, Recognizer, WhisperTFLiteSTT
from ovos_stt_whisper_tflite.store.catalogue import resolve

from ..support.models import install
from ..support.speech import SAYS, clip, pcm, words


@pytest.fixture(scope="module")
def checkpoint(tiny_checkpoint, tmp_path_factory):
    """With no tokenizer."""
    folder = tmp_path_factory.mktemp("fine-tune")
    for name in "config.json", "generation_config.json", "model.safetensors":
        (folder / name).symlink_to(tiny_checkpoint / name)
    return folder


@pytest.fixture(scope="module")
def fine_tune(checkpoint, tmp_path_factory):
    return str(install(tmp_path_factory.mktemp("models"), resolve(str(checkpoint))).folder)


def test_a_folder_with_no_tokenizer_gets_its_base_models(fine_tune):
    assert words(Recognizer(model=fine_tune).transcribe(clip("weather")).text) == SAYS["weather"]


def test_so_does_a_repository(checkpoint, tiny_checkpoint, hub, tmp_path):
    tokenizer = (tiny_checkpoint / "tokenizer.json").read_bytes()
    hub.repositories["openai/whisper-tiny"] = {"tokenizer.json": tokenizer}
    hub.repositories["acme/tuned"] = {path.name: path.read_bytes() for path in checkpoint.iterdir()}
    recognizer = Recognizer(model="acme/tuned", model_dir=tmp_path)
    assert words(recognizer.transcribe(clip("weather")).text) == SAYS["weather"]


@pytest.mark.parametrize("tag", ["ast-ES", "yue"])
def test_a_language_with_no_token_is_read_with_the_one_that_the_fine_tune_gives_it(fine_tune, tag):
    spanish = Recognizer(model=fine_tune, lang="es").transcribe(clip("spanish")).text
    for model in fine_tune, {tag: fine_tune}:
        transcript = Recognizer(model=model, lang=tag).transcribe(clip("spanish"))
        assert (transcript.text, transcript.language) == (spanish, tag)


def test_the_plugin_takes_such_a_language_from_the_assistant(fine_tune, assistant_config):
    assistant_config(lang="ast-ES", secondary_langs=["en-US"])
    stt = WhisperTFLiteSTT({"model": fine_tune})
    stt.stream_data(pcm(clip("spanish")))
    assert "conferencia" in stt.transcribe(lang="ast-ES")[0][0]
    for name, tag in ("spanish", "ast-ES"), ("weather", "en-US"):
        assert stt.detect_language(pcm(clip(name)))[0] == tag
    stt.shutdown()


@pytest.mark.parametrize(("model", "tag"), [("base", "ast"), ("acme/tuned", "germna")])
def test_a_stock_model_or_a_misspelling_is_still_refused(model, tag):
    with pytest.raises(LanguageError, match=tag):
        Recognizer(model=model, lang=tag)
