import gc
import io
import logging
import shutil
import sys
import threading
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import (
    LimitError,
    ModelError,
    ModelNotReadyError,
    SettingsError,
    WhisperTFLiteSTT,
)
from ovos_stt_whisper_tflite.plugin import WhisperTFLiteLanguageDetector, capture, service
from ovos_stt_whisper_tflite.settings import PLUGIN_NAME
from ovos_stt_whisper_tflite.store import installation
from ovos_stt_whisper_tflite.whisper.engine import Engine

from ..support.checkpoints import toy_files
from ..support.processes import eventually, run
from ..support.speech import RATE, SAYS, clip, hiss, joined, pcm, words


@pytest.fixture
def make(base):
    made = []

    def plugin(kind=WhisperTFLiteSTT, **config):
        made.append(kind({"model": "base", **config}))
        return made[-1]

    yield plugin
    for each in made:
        each.shutdown()


@pytest.fixture
def reads(monkeypatch):
    """The passes that have finished."""
    read, done = Engine.read, []
    monkeypatch.setattr(Engine, "read", lambda *a: done.append(read(*a)) or done[-1])
    return done


def audio_data(name):
    return SimpleNamespace(frame_data=pcm(clip(name)), sample_rate=RATE, sample_width=2)


def feed(stt, audio, size=4096):
    data = audio if isinstance(audio, bytes) else pcm(audio)
    for start in range(0, len(data), size):
        stt.stream_data(data[start : start + size])


def said(result):
    [(text, confidence)] = result
    assert type(confidence) is float
    return words(text)


def our_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("whisper-tflite")]


def test_importing_the_plugin_loads_nothing_heavy():
    program = "import sys, ovos_stt_whisper_tflite.plugin; print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", program).split())
    assert not loaded & {"ai_edge_litert", "sounddevice", "soxr", "tflite", "webrtcvad", "torch"}
    assert {"en", "de", "nb", "fil", "zh"} <= WhisperTFLiteSTT.available_languages


def test_the_language_is_the_assistants(make, assistant_config):
    assistant_config(lang="es-MX")
    stt = make()
    assert (stt.lang, words(stt.execute(audio_data("spanish")))) == ("es-MX", SAYS["spanish"])
    assert said(stt.transcribe(audio_data("russian"), "ru-ru")) == SAYS["russian"]


def test_the_answer_is_waiting_when_the_listener_asks(make, reads, caplog):
    stt = make()
    with caplog.at_level(logging.INFO):
        stt.stream_start()
        feed(stt, joined("lights", 0.8))
        eventually(lambda: reads)
        assert said(stt.transcribe(lang="en-US")) == SAYS["lights"]
    assert len(reads) == 1
    assert "kitchen" not in caplog.text


def test_silence_is_an_empty_result_not_a_failure(make):
    stt = make()
    assert stt.transcribe() == [("", 0.0)]
    stt.stream_start()
    feed(stt, hiss(3, 0.002))
    assert (stt.transcribe(), stt.execute(b"")) == ([("", 0.0)], "")


@pytest.mark.parametrize("by_attribute", [False, True])
def test_a_language_set_at_the_end_is_obeyed(make, by_attribute):
    stt = make()
    stt.stream_start()
    feed(stt, joined("russian", 0.8))
    stt.stream.language = "ru-RU" if by_attribute else None
    assert said(stt.transcribe(lang=None if by_attribute else "ru-RU")) == SAYS["russian"]


@pytest.mark.parametrize(("rate", "width"), [(8000, 2), (44_100, 3), (48_000, 4), (16_000, 1)])
def test_any_rate_and_width_work(make, assistant_config, rate, width):
    assistant_config(listener={"sample_rate": rate, "sample_width": width})
    subtype = "PCM_U8" if width == 1 else f"PCM_{8 * width}"
    raw, wav, audio = io.BytesIO(), io.BytesIO(), 0.9 * soxr.resample(clip("weather"), RATE, rate)
    soundfile.write(raw, audio, rate, subtype, format="RAW")
    soundfile.write(wav, audio, rate, subtype, format="WAV")
    stt = make()
    feed(stt, raw.getvalue())
    assert said(stt.transcribe()) == SAYS["weather"]
    for file in raw, wav:
        given_whole = SimpleNamespace(
            frame_data=file.getvalue(), sample_rate=rate, sample_width=width
        )
        assert words(stt.execute(given_whole)) == SAYS["weather"]


CALLS = ["start", "speak", "speak", "ask", "stop", "b64_transcribe", "b64_audio"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(CALLS), max_size=8))
def test_any_order_of_calls_gives_each_caller_its_own_words(make, calls):
    stt, pending, names = make(), [], iter(["lights", "weather", "door", "thanks"] * 2)
    for previous, call in zip([None, *calls], [*calls, "ask"], strict=False):
        if call == "start":
            stt.stream_start()
            pending.clear()
        elif call == "speak":
            pending.append(next(names))
            feed(stt, joined(pending[-1], 2.5))
        elif call in ("ask", "stop"):
            text = said(stt.transcribe()) if call == "ask" else words(stt.stream_stop())
            assert text == " ".join(SAYS[name] for name in pending)
            pending.clear()
        elif call == "b64_transcribe":
            stt.stream_start()
            assert said(stt.transcribe(audio_data("timer"), "en-US")) == SAYS["timer"]
            stt.stream_stop()
        elif previous != "start":  # straight after a start, it would be a b64_transcribe
            assert said(stt.transcribe(audio_data("timer"), "en-US")) == SAYS["timer"]


def test_live_audio_that_arrives_inside_a_b64_transcribe_stays_in_the_capture(make):
    stt, audio = make(), joined("weather", 0.8)
    feed(stt, audio[:8000])
    stt.stream_start()
    listener = threading.Thread(target=feed, args=(stt, audio[8000:12_000]))
    listener.start()
    listener.join()
    assert said(stt.transcribe(audio_data("door"))) == SAYS["door"]
    stt.stream_stop()
    feed(stt, audio[12_000:])
    assert said(stt.transcribe()) == SAYS["weather"]


def test_the_last_words_of_an_hour_of_stream_arrive(make):
    stt, minute = make(), pcm(hiss(60, 0.01))
    for _ in range(60):
        feed(stt, minute, size=1 << 16)
    feed(stt, clip("door") + hiss(len(clip("door")) / RATE, 0.01))
    assert said(stt.transcribe()) == SAYS["door"]


def test_streams_past_the_limits_are_refused_by_transcribe_alone(make, monkeypatch):
    stt = make()
    monkeypatch.setattr(capture, "KEPT_SECONDS", 3)
    feed(stt, joined("lights", 5, "door"))
    with pytest.raises(LimitError, match="set the language when it starts"):
        stt.transcribe(lang="de")
    monkeypatch.setattr(capture, "BACKLOG_SECONDS", 0)
    feed(stt, clip("door"))
    with pytest.raises(LimitError, match="waiting to be decoded"):
        stt.transcribe()


def test_a_fallback_does_no_work_until_asked_and_forgets_old_utterances(
    make, assistant_config, reads, monkeypatch
):
    assistant_config(stt={"module": "another", "fallback_module": PLUGIN_NAME})
    stt = make()
    stt.stream_start()
    feed(stt, joined("lights", 3))
    eventually(lambda: not our_threads())
    assert not reads
    assert not stt._service.recognizer.models._engines
    stt._service._heard_at -= 2 * service.FALLBACK_ABANDONED_AFTER
    feed(stt, clip("door"))
    assert said(stt.transcribe()) == SAYS["door"]


def test_instances_share_a_model_and_shutdown_frees_it(make):
    first, second = make(model="tiny.en", threads=3), make(model="tiny.en", threads="3")
    eventually(lambda: not our_threads())
    [one], [other] = (stt._service.recognizer.models._engines.values() for stt in (first, second))
    assert one is other
    engine = weakref.ref(one)
    del one, other
    feed(first, clip("lights"))
    assert all(thread.daemon for thread in our_threads())
    first.shutdown()
    second.shutdown()
    feed(first, clip("lights"))  # as after a reload in mid-utterance
    eventually(lambda: not our_threads() and gc.collect() >= 0 and engine() is None)


def test_the_process_exits_cleanly_in_the_middle_of_a_decode(model_dir):
    program = """
import time
from ovos_stt_whisper_tflite import WhisperTFLiteSTT
from tests.support.speech import joined, pcm
stt = WhisperTFLiteSTT({"model": "base"})
stt.execute(b"")
stt.stream_data(pcm(joined(*["austen-1"] * 20)))
time.sleep(0.6)
print("leaving")
"""
    assert "leaving" in run(sys.executable, "-c", program, timeout=60)


@pytest.mark.parametrize(
    ("config", "error"), [({"window": "tiny"}, SettingsError), ({"model": "bsae"}, ModelError)]
)
def test_bad_settings_fail_in_transcribe_and_nowhere_else(make, config, error):
    stt = make(**config)
    stt.stream_start()
    feed(stt, clip("yes"))
    with pytest.raises(error, match=next(iter(config.values()))):
        stt.transcribe()
    assert stt.stream_stop() in ("", None)


@pytest.mark.parametrize("config", [{"secondary_langs": True}, {"stt": {PLUGIN_NAME: "base"}}])
def test_a_malformed_config_does_not_stop_the_listener(assistant_config, config):
    assistant_config(**config)
    stt = WhisperTFLiteSTT()
    with pytest.raises(SettingsError, match="must"):
        stt.transcribe()


def test_a_failure_in_stream_stop_is_logged(make, caplog, tmp_path):
    stt = make(vocabulary_files=tmp_path / "missing.txt")
    eventually(lambda: not our_threads())
    caplog.clear()
    feed(stt, clip("yes"))
    assert stt.stream_stop() is None
    assert "missing.txt" in caplog.text


def test_detect_language_returns_the_callers_own_tag(make):
    stt, wav = make(), io.BytesIO()
    soundfile.write(wav, clip("spanish"), RATE, format="WAV")
    for audio in audio_data("spanish"), pcm(clip("spanish")), wav.getvalue():
        for among in {"en-US", "es-MX", "kab"}, ["es-MX", "pt-BR"]:
            assert stt.detect_language(audio, among) == ("es-MX", pytest.approx(1, abs=0.1))
    assert stt.detect_language(audio_data("russian"), None)[0] == "ru"
    assert stt.detect_language(audio_data("weather"), None)[0].lower() == "en-us"
    assert stt.detect_language(pcm(np.zeros(RATE)), ["de-DE"]) == ("de-DE", 0.0)


def test_with_the_detector_a_second_language_costs_no_second_pass(make, assistant_config, reads):
    assistant_config(lang="en-US", secondary_langs=["es-ES"], stt={PLUGIN_NAME: {"model": "base"}})
    stt, detector = make(), make(WhisperTFLiteLanguageDetector)
    for name, tag in ("spanish", "es-ES"), ("weather", "en-US"):
        reads.clear()
        stt.stream_start()
        feed(stt, pcm(joined(name, 0.8)), size=1 << 20)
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
    assistant_config(lang="en-US", secondary_langs=["es-ES"], stt={PLUGIN_NAME: {"model": "base"}})
    detector = make(WhisperTFLiteLanguageDetector)
    for name, tag in ("spanish", "es-ES"), ("door", "en-US"):
        detector.feed_speech_chunk(pcm(clip(name)))
        assert detector.transform(bytes(4096))[1]["stt_lang"] == tag


def test_with_auto_alone_the_detector_chooses_among_all(make, assistant_config):
    assistant_config(stt={PLUGIN_NAME: {"model": "base", "lang": "auto"}})
    assert make(WhisperTFLiteLanguageDetector).detect(pcm(clip("russian")))[0] == "ru"


def test_on_a_slow_link_the_plugin_starts_at_once_and_names_its_progress(make, hub, tmp_path):
    hub.repositories["acme/toy"], hub.faults = toy_files(), ["stall"]
    stt = make(model="acme/toy", model_dir=tmp_path)
    assert hub.stalling.wait(30)
    feed(stt, clip("yes"))
    with pytest.raises(ModelNotReadyError, match=r"downloading acme/toy: .*, [1-9]\d%"):
        stt.transcribe()
    threading.Timer(0.5, hub.release.set).start()
    assert stt.execute(pcm(np.zeros(RATE))) == ""  # explicit audio waits
    assert hub.weight_requests() == [0]


def test_a_first_boot_with_no_network_recovers_without_a_restart(make, hub, tmp_path, monkeypatch):
    monkeypatch.setattr(installation, "FIRST_PAUSE", 0.02)
    hub.repositories["acme/toy"], hub.down = toy_files(), True
    stt = make(model="acme/toy", model_dir=tmp_path)
    with pytest.raises(ModelNotReadyError, match="check the network"):
        stt.execute(audio_data("yes"))
    hub.down = False
    eventually(lambda: stt._service.recognizer.models._engines)


def test_an_installed_model_stands_in_only_for_languages_it_knows(make, hub, tmp_path, model_dir):
    shutil.copytree(model_dir / "tiny.en", tmp_path / "tiny.en")
    hub.down = True
    stt = make(model="small", model_dir=tmp_path)
    feed(stt, clip("weather"))
    assert said(stt.transcribe()) == SAYS["weather"]
    feed(stt, clip("spanish"))
    with pytest.raises(ModelNotReadyError):
        stt.transcribe(lang="es")


def test_a_model_stands_in_for_a_refused_download(make, hub, tmp_path, model_dir, caplog):
    shutil.copytree(model_dir / "tiny.en", tmp_path / "tiny.en")
    stt, misspelled = (make(model=name, model_dir=tmp_path) for name in ("small", "acme/nothing"))
    eventually(lambda: not our_threads())
    assert "cannot download the model openai/whisper-small" in caplog.text
    assert said(stt.transcribe(audio_data("weather"))) == SAYS["weather"]
    with pytest.raises(ModelError, match="check the name"):
        misspelled.transcribe(audio_data("weather"))
