"""The calls that a listener makes, and what comes back."""

from types import SimpleNamespace

from .speech import RATE, clip, pcm, words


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
