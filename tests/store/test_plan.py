import shutil

import pytest

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.settings import Settings
from ovos_stt_whisper_tflite.store import models, plan

from ..support.models import kept_names, models_of
from ..support.speech import clip, silence


@pytest.mark.parametrize(
    ("lang", "installed", "model"),
    [
        ("en", set(), "base.en"),
        ("en", {"base"}, "base"),
        ("en", {"base", "base.en"}, "base.en"),
        ("auto", {"base.en"}, "base"),
        ("de", {"base.en"}, "base"),
    ],
)
def test_the_model_of_an_english_home_follows_from_the_request(lang, installed, model):
    settings = Settings.parse({"lang": "en-US"})
    assert plan.model_by_profile(settings, settings.candidates(lang), "base", installed) == model


def test_one_request_in_another_language_changes_no_other_requests_model(model_dir, monkeypatch):
    recognizer = Recognizer(profile="pi4", lang="en")
    english = recognizer.transcribe(clip("weather"))
    assert "persona en la conferencia" in recognizer.transcribe(clip("spanish"), lang="auto").text
    assert recognizer.transcribe(clip("weather")) == english
    assert kept_names(recognizer) == {"tiny.en", "tiny"}
    monkeypatch.setattr(models, "GUEST_SECONDS", 0)
    recognizer.transcribe(silence(1))
    assert kept_names(recognizer) == {"tiny.en"}


def test_a_model_that_is_installed_meanwhile_does_not_change_the_choice(model_dir, tmp_path):
    store, english = models_of(Recognizer(profile="pi4", model_dir=tmp_path)), Settings().household
    assert store.source(english).name == "tiny.en"
    shutil.copytree(model_dir / "tiny", tmp_path / "tiny")
    assert store.source(english).name == "tiny.en"


def test_a_misspelt_model_for_one_language_never_spoils_another(model_dir, monkeypatch):
    monkeypatch.setattr(models, "GUEST_SECONDS", 0)
    names = {"default": "tiny", "en": "tiny.en", "es": "bsae"}
    recognizer = Recognizer(model=names, lang="en", secondary_langs="es")
    for lang in "en", "de", "en":
        assert recognizer.transcribe(silence(1), lang=lang).text == ""
