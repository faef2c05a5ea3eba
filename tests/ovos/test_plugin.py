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

from ovos_stt_whisper_tflite import (
    LimitError,
    ModelError,
    ModelNotReadyError,
    SettingsError,
    WhisperTFLiteSTT,
)
from ovos_stt_whisper_tflite.ovos import utterance
from ovos_stt_whisper_tflite.settings import PLUGIN_NAME
from ovos_stt_whisper_tflite.store import installer

from ..support.checkpoints import toy_files
from ..support.listener import audio_data, feed, said
from ..support.models import kept_names, our_threads, whisper_of
from ..support.processes import COMMAND, eventually, run
from ..support.speech import RATE, SAYS, clip, hiss, joined, pcm, words


def test_importing_the_plugin_loads_nothing_heavy():
    def loaded_by(*modules):
        imports = ", ".join(f"ovos_stt_whisper_tflite.{module}" for module in modules)
        return set(run(sys.executable, "-c", f"import sys, {imports}; print(*sys.modules)").split())

    heavy = {"ai_edge_litert", "sounddevice", "soundfile", "soxr", "tflite", "_webrtcvad"}
    assert not loaded_by("ovos.stt", "ovos.detector") & {*heavy, "torch"}
    assert "_webrtcvad" in loaded_by("audio.vad")  # so the name above is the one to forbid
    assert {"en", "de", "nb", "fil", "zh"} <= WhisperTFLiteSTT.available_languages


def test_the_language_is_the_assistants(make, assistant_config):
    assistant_config(lang="es-MX")
    stt = make()
    assert (stt.lang, words(stt.execute(audio_data("spanish")))) == ("es-MX", SAYS["spanish"])
    assert said(stt.transcribe(audio_data("russian"), "ru-ru")) == SAYS["russian"]


def test_the_answer_is_waiting_when_the_listener_asks(make, reads, caplog):
    stt = make()
    eventually(lambda: not our_threads())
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


def test_the_last_words_of_an_hour_of_stream_arrive(make):
    stt, minute = make(), pcm(hiss(60, 0.01))
    for _ in range(60):
        feed(stt, minute, size=1 << 16)
    feed(stt, clip("door") + hiss(len(clip("door")) / RATE, 0.01))
    assert said(stt.transcribe()) == SAYS["door"]


def test_streams_past_the_limits_are_refused_by_transcribe_alone(make, monkeypatch):
    stt = make()
    eventually(lambda: not our_threads())
    monkeypatch.setattr(utterance, "KEPT_SECONDS", 3)
    feed(stt, joined("lights", 5, "door"))
    with pytest.raises(LimitError, match="set the language when it starts"):
        stt.transcribe(lang="de")
    monkeypatch.setattr(utterance, "BACKLOG_SECONDS", 0)
    feed(stt, joined("door", 3), size=1 << 20)
    with pytest.raises(LimitError, match="waiting to be decoded"):
        stt.transcribe()


def test_instances_share_a_model_and_shutdown_frees_it(make):
    others = set(our_threads("decode"))
    first, second = make(model="tiny.en", threads=3), make(model="tiny.en", threads="3")
    eventually(lambda: not our_threads())
    one, other = whisper_of(first), whisper_of(second)
    assert one is other
    engine = weakref.ref(one)
    del one, other
    feed(first, clip("lights"))
    assert all(thread.daemon for thread in our_threads("decode"))
    first.shutdown()
    second.shutdown()
    feed(first, clip("lights"))  # as after a reload in mid-utterance
    eventually(lambda: not our_threads() and engine() is None)
    eventually(lambda: set(our_threads("decode")) <= others)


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


def test_a_malformed_list_of_transformers_is_no_concern_of_ours(make, assistant_config):
    assistant_config(audio_transformers=["one"])
    assert said(make().transcribe(audio_data("door"))) == SAYS["door"]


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
    monkeypatch.setattr(installer, "FIRST_PAUSE", 0.02)
    hub.repositories["acme/toy"], hub.down = toy_files(), True
    stt = make(model="acme/toy", model_dir=tmp_path)
    with pytest.raises(ModelNotReadyError, match="check the network"):
        stt.execute(audio_data("yes"))
    hub.down = False
    eventually(lambda: kept_names(stt))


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


def test_a_model_that_stands_in_is_logged_and_is_never_a_fine_tune(
    make, hub, tmp_path, model_dir, caplog
):
    hub.repositories["acme/toy"] = toy_files()
    run(*COMMAND, "models", "pull", "acme/toy", "--model-dir", tmp_path)
    hub.down = True
    stt = make(model="small", model_dir=tmp_path)
    feed(stt, clip("weather"))
    with pytest.raises(ModelNotReadyError, match="check the network"):
        stt.transcribe()
    shutil.copytree(model_dir / "tiny.en", tmp_path / "tiny.en")
    assert said(stt.transcribe(audio_data("weather"))) == SAYS["weather"]
    assert "small is not ready, so tiny.en answers" in caplog.text


def test_a_stream_in_a_language_whose_model_is_not_loaded_gets_it_meanwhile(make, reads):
    stt = make(model={"default": "base", "ru": "tiny"})
    stt.stream_start("ru")
    feed(stt, clip("russian"))
    eventually(lambda: not our_threads())
    feed(stt, joined(0.8))
    eventually(lambda: reads)
    assert said(stt.transcribe()).startswith("больше")
