"""What the plugin hands to each host."""

import pytest

from ovos_stt_whisper_tflite import WhisperTFLiteSTT
from ovos_stt_whisper_tflite.ovos.detector import WhisperTFLiteLanguageDetector
from ovos_stt_whisper_tflite.settings import PLUGIN_NAME

from ..support.listener import audio_data, feed
from ..support.speech import clip, joined, pcm, silence


def test_every_way_out_of_the_plugin_is_for_an_intent_parser_but_the_library_writes_prose(
    make, base
):
    stt, audio, expected = make(), audio_data("alarm-morning"), "set an alarm for 6:45 am"
    assert stt.execute(audio) == stt.transcribe(audio)[0][0] == expected
    feed(stt, clip("alarm-morning"))
    assert stt.stream_stop() == expected
    assert base.transcribe(clip("alarm-morning")).text.startswith("Set an alarm for 6")


@pytest.mark.parametrize("pause", [0.3, 1.2, 3.0])
def test_a_pause_leaves_no_full_stop(make, pause):
    text = make().execute(pcm(joined("lights", pause, "thanks")))
    assert text == "turn on the kitchen lights thank you"


def test_a_listed_name_keeps_its_capitals(make):
    text = make(vocabulary=["Kitchen Lights"]).execute(audio_data("lights"))
    assert text == "turn on the Kitchen Lights"


def test_silence_is_no_result_only_for_a_host_that_gives_audio_and_a_language(make):
    stt, quiet = make(), pcm(silence(1))
    assert stt.transcribe(quiet, "en-US") == []  # HiveMind
    assert stt.transcribe(quiet) == [("", 0.0)]  # the simple listener
    feed(stt, quiet)
    assert stt.transcribe(lang="en-US") == [("", 0.0)]  # the dinkum listener


def test_an_offer_of_all_our_languages_is_no_preference(make, assistant_config):
    stt_config = {PLUGIN_NAME: {"model": "base"}}
    assistant_config(lang="en-US", secondary_langs=["es-MX"], stt=stt_config)
    everything = WhisperTFLiteSTT.available_languages
    for detect in make().detect_language, make(WhisperTFLiteLanguageDetector).detect:
        assert detect(audio_data("spanish"), everything)[0] == "es-MX"
        assert detect(audio_data("russian"), everything)[0] in ("en-US", "es-MX")
        assert detect(audio_data("russian"), ["en", "ru"])[0] == "ru"
