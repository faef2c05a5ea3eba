import io
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import AudioError
from ovos_stt_whisper_tflite.audio.files import file_blocks
from ovos_stt_whisper_tflite.audio.pcm import PcmDecoder, PcmFormat

from ..support import speech
from ..support.speech import RATE, SAYS, clip, hiss, joined, words
from .recordings import Pipe, read

ENCODINGS = {
    "8-bit.wav": "-c:a pcm_u8 -ar 44100",
    "24-bit.wav": "-c:a pcm_s24le -ar 48000 -ac 2",
    "surround.wav": "-c:a pcm_s32le -ac 6",
    "float.wav": "-c:a pcm_f32le -ar 96000",
    "mulaw.wav": "-c:a pcm_mulaw -ar 8000",
    "adpcm.wav": "-c:a adpcm_ima_wav",
    "a.aiff": "-ar 22050",
    "a.flac": "-ac 2",
    "a.mp3": "-ar 44100 -ac 2",
    "a.ogg": "",
    "a.opus": "",
    "a.m4a": "-ar 44100 -movflags faststart",
    "a.webm": "",
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_format_gives_the_same_words_from_a_file_or_a_pipe(base, encode, name):
    data = encode(name, ENCODINGS[name])
    for stream in io.BytesIO(data), Pipe(data):
        assert words(base.transcribe(stream).text) == SAYS["weather"]


def test_a_source_that_gives_a_few_bytes_at_a_time_is_read_whole(encode):
    for data in map(encode, ["a.wav", "a.flac"]):
        file = io.BytesIO(data)
        trickle = SimpleNamespace(read=lambda size, file=file: file.read(min(size, 7)))
        assert np.array_equal(np.concatenate(list(file_blocks(trickle))), read(data))


def test_a_file_opened_as_text_is_refused():
    with speech.path("yes").open() as file, pytest.raises(AudioError, match="mode 'rb'"):
        list(file_blocks(file))


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_truncated_file_is_reported(encode, name):
    data = encode(name, ENCODINGS[name], clip("austen-1"))
    with pytest.raises(AudioError, match="cut short"):
        read(data[: len(data) // 2])


def test_the_speech_before_the_damage_is_not_lost(base, encode):
    data = encode("a.wav", audio=joined("weather", 5))
    segments = base.segments(io.BytesIO(data[: len(clip("weather")) * 2 + RATE]))
    assert words(next(segments).text) == SAYS["weather"]
    with pytest.raises(AudioError, match="cut short"):
        next(segments)


@pytest.mark.parametrize("container", ["wav", "flac", "aiff", "webm"])
def test_a_streamed_header_without_a_length_is_read_to_the_end(encode, container):
    assert len(read(encode("-", f"-f {container}"))) == pytest.approx(len(clip("weather")), abs=500)


def test_a_wav_whose_recorder_left_its_length_at_zero_is_read(encode):
    data = encode("a.wav")
    at = data.index(b"data") + 4
    assert np.array_equal(read(data[:at] + bytes(4) + data[at + 4 :]), clip("weather"))


def test_an_mp3_is_not_garbled_between_blocks(encode):
    data = encode("a.mp3", "-q:a 4", joined(*["austen-1"] * 3))
    assert np.abs(read(data) - soundfile.read(io.BytesIO(data))[0]).max() < 1e-6


@pytest.mark.parametrize("opening", [hiss(1, 0.3), speech.silence(1)], ids=["loud", "silent"])
def test_an_mp3_that_does_not_state_its_length_is_read_to_the_end(encode, opening):
    audio = joined(opening, *["austen-1"] * 3)
    data = encode("a.mp3", "-ar 44100 -q:a 4 -write_xing 0", audio)
    assert len(read(data)) == pytest.approx(len(audio), abs=0.2 * RATE)


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_files_joined_end_to_end_are_read_whole(encode, name):
    assert len(read(encode(name) + encode(name))) == pytest.approx(
        2 * len(clip("weather")), rel=0.03
    )


def wav_of(samples):
    soundfile.write(file := io.BytesIO(), np.array(samples), RATE, "FLOAT", format="WAV")
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"Dear diary,\n" * 99, "not audio"),
        (b"ffconcat version 1.0\nfile other.wav\n", "not audio"),
        (wav_of([0.0] * 99)[:30], "header is cut short"),
        (wav_of([]), "holds no audio"),
        (wav_of([0.0, np.nan]), "NaN"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(AudioError, match=cause):
        read(data)


def test_a_format_that_needs_the_extra_says_so(encode, monkeypatch):
    monkeypatch.setitem(sys.modules, "ovos_stt_whisper_tflite.audio.containers", None)
    with pytest.raises(AudioError, match=r"audio: m4a.*\[formats\]"):
        read(encode("a.m4a"))


@given(st.lists(st.integers(-128, 127)), st.integers(1, 4), st.integers(1, 3), st.integers(1, 9))
def test_pcm_of_any_width_decodes_the_same_however_it_is_cut(levels, width, channels, size):
    offset = 128 if width == 1 else 0
    frames = [bytes(width - 1) + bytes([(level + offset) % 256]) for level in levels]
    data, decoder = (
        b"".join(f * channels for f in frames),
        PcmDecoder(PcmFormat(RATE, width, channels)),
    )
    decoded = [s for n in range(0, len(data), size) for s in decoder.decode(data[n : n + size])]
    assert decoded == [level / 128 for level in levels]
