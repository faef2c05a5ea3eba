"""Speaks commands in Piper's voices. Voices and speech are kept in .cache."""

import hashlib
from functools import cache

import numpy as np
import soundfile
import soxr

from ovos_stt_whisper_tflite.store.hub import Repository
from tests.support.processes import ROOT
from tests.support.speech import RATE, silence

CACHE = ROOT / ".cache" / "voices"
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
PAUSE_SECONDS = 0.45  # the listener ends a command at 0.7


def spoken(text, voice):
    path = CACHE / voice / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.flac"
    if not path.exists():
        first, *others = (_synthesised(part.strip(), voice) for part in text.split("~"))
        paused = [np.concatenate([silence(PAUSE_SECONDS), part]) for part in others]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".part")
        soundfile.write(partial, np.concatenate([first, *paused]), RATE, format="FLAC")
        partial.rename(path)
    return soundfile.read(path, dtype="float32")[0]


def _synthesised(text, voice):
    """Without the quiet at either end, so that a pause has the length that it was given."""
    chunks = list(_piper(voice).synthesize(text.rstrip(".") + "."))
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
    loud = np.flatnonzero(np.abs(audio) > 0.005)
    return 0.7 * soxr.resample(audio[loud[0] : loud[-1]], chunks[0].sample_rate, RATE)


@cache
def _piper(voice):
    import onnxruntime
    from piper import PiperVoice

    model, repository = CACHE / VOICES[voice], Repository("rhasspy/piper-voices", None)
    model.parent.mkdir(parents=True, exist_ok=True)
    for name in VOICES[voice], f"{VOICES[voice]}.json":
        if not (CACHE / name).exists():
            repository.fetch(repository.describe(name), CACHE, lambda: None)
    onnxruntime.set_seed(0)  # Piper draws noise for each sentence
    return PiperVoice.load(model)
