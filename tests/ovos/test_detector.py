from concurrent.futures import ThreadPoolExecutor

import pytest

from ovos_stt_whisper_tflite.ovos.detector import WhisperTFLiteLanguageDetector
from ovos_stt_whisper_tflite.settings import DETECTOR_NAME, PLUGIN_NAME

from ..support.listener import audio_data, feed, said
from ..support.models import our_threads
from ..support.processes import eventually
from ..support.speech import SAYS, clip, joined, pcm

BILINGUAL = dict(lang="en-US", secondary_langs=["es-ES"], stt={PLUGIN_NAME: {"model": "base"}})


def test_with_the_detector_a_second_language_costs_no_second_pass(make, assistant_config, reads):
    assistant_config(**BILINGUAL, audio_transformers={DETECTOR_NAME: {}})
    stt, detector = make(), make(WhisperTFLiteLanguageDetector)
    eventually(lambda: not our_threads())
    for name, tag in ("spanish", "es-ES"), ("weather", "en-US"):
        reads.clear()
        stt.stream_start()
        feed(stt, pcm(joined(name, 0.8)), size=1 << 20)
        eventually(lambda: reads)  # before the detector is asked
        assert detector.transform(bytes(4096))[1]["stt_lang"] == tag
        assert said(stt.transcribe(lang=tag)) == SAYS[name]
        assert len(reads) == 1


@pytest.mark.parametrize("secondary", [[], ["es-ES"]])
def test_the_detector_loses_no_utterance_and_leaves_no_thread(make, assistant_config, secondary):
    assistant_config(secondary_langs=secondary, stt={PLUGIN_NAME: {"model": "base"}})
    stt, detector = make(), make(WhisperTFLiteLanguageDetector)
    for name in "lights", "weather":  # nobody asks for the first
        feed(stt, clip(name))
        detector.transform(bytes(4096))
    eventually(lambda: not our_threads())
    stt.stream_start()
    assert said(stt.transcribe(audio_data("door"))) == SAYS["door"]
    stt.stream_stop()
    assert said(stt.transcribe()) == SAYS["weather"]


def test_the_detector_also_serves_another_stt_plugin(make, assistant_config):
    assistant_config(**BILINGUAL)
    detector = make(WhisperTFLiteLanguageDetector)
    for name, tag in ("spanish", "es-ES"), ("door", "en-US"):
        detector.feed_speech_chunk(pcm(clip(name)))
        assert detector.transform(bytes(4096))[1]["stt_lang"] == tag


def test_with_auto_alone_the_detector_chooses_among_all(make, assistant_config):
    assistant_config(stt={PLUGIN_NAME: {"model": "base", "lang": "auto"}})
    assert make(WhisperTFLiteLanguageDetector).detect(pcm(clip("russian")))[0] == "ru"


@pytest.mark.parametrize("on_another_thread", [False, True])
@pytest.mark.parametrize("way", ["whole", "fed", "detect"])
def test_other_audio_during_a_capture_gets_its_own_answer(
    make, assistant_config, way, on_another_thread
):
    assistant_config(**BILINGUAL, audio_transformers={DETECTOR_NAME: {}})
    stt, detector = make(), make(WhisperTFLiteLanguageDetector)
    live, other = joined("weather", 0.8), pcm(clip("spanish"))

    def ask():
        if way == "detect":
            return detector.detect(other)[0]
        if way == "fed":
            detector.feed_speech_chunk(other)
        return detector.transform(other if way == "whole" else bytes(4096))[1]["stt_lang"]

    feed(stt, live[:16_000])
    with ThreadPoolExecutor(1) as elsewhere:
        assert (elsewhere.submit(ask).result() if on_another_thread else ask()) == "es-ES"
    feed(stt, live[16_000:])
    detector.feed_speech_chunk(pcm(live[16_000:]))
    assert detector.transform(bytes(4096))[1]["stt_lang"] == "en-US"
    assert said(stt.transcribe(lang="en-US")) == SAYS["weather"]
