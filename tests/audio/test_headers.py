"""Headers that state less than the file holds."""

import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import AudioError

from ..support.speech import RATE, SAYS, clip, joined, words
from .recordings import Pipe, read

pytestmark = pytest.mark.usefixtures("without_the_extra")

TRAILERS = [
    b"",
    b"LIST\x10\0\0\0INFOINAM\4\0\0\0abc\0",
    b"id3 \3\0\0\0abc\0cue \4\0\0\0\0\0\0\0",
    b"id3 \3\0\0\0abccue \4\0\0\0\0\0\0\0",
    b"_PMX\0\0\2\0" + b"x" * (1 << 17),
    b"ID3\3\0\0\0\0\0\4abcd",
    b"TAG" + b"x" * 125,
]


def wav_of(samples, subtype="PCM_16", rate=RATE):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format="WAV")
    return file.getvalue()


def stating(size, data, chunk=b"data", order="little"):
    """As a recorder leaves it that last wrote its header after `size` bytes."""
    at = data.index(chunk) + 4
    whole, samples = ((n).to_bytes(4, order) for n in (at - 4 + size, size))
    return data[:4] + whole + data[8:at] + samples + data[at + 4 :]


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
def test_a_wav_whose_recorder_died_gives_all_its_words(base, kind):
    data = stating(2 * RATE, wav_of(joined("lights", 3, "door", 3, "weather")))
    expected = " ".join(SAYS[name] for name in ("lights", "door", "weather"))
    assert words(base.transcribe(kind(data)).text) == expected


@given(st.integers(0, 7000), st.sampled_from(["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW"]))
def test_every_sample_is_read_wherever_the_header_stops(size, subtype):
    data = wav_of(np.stack([clip("weather")[8000:12000]] * 2, axis=1), subtype)
    assert np.array_equal(read(stating(size, data), Pipe), read(data))


@pytest.mark.parametrize("trailer", TRAILERS, ids=range(len(TRAILERS)))
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "IMA_ADPCM"])
def test_metadata_after_the_samples_is_not_audio(subtype, trailer):
    data = wav_of(clip("weather")[:9001], subtype)
    for kind in io.BytesIO, Pipe:
        assert np.array_equal(read(data + trailer, kind), read(data))


def test_samples_that_look_like_a_chunk_are_audio():
    data = wav_of(clip("yes")) + b"LIST\4\0\0\0abcd" + bytes(2000)
    assert len(read(data)) == len(clip("yes")) + 1006


@pytest.mark.parametrize(
    ("name", "options", "chunk", "order"),
    [("a.wav", "-c:a adpcm_ima_wav", b"data", "little"), ("a.aiff", "", b"SSND", "big")],
)
def test_compressed_wav_and_aiff_are_read_past_their_headers(encode, name, options, chunk, order):
    data = encode(name, options)
    for kind in io.BytesIO, Pipe:
        assert np.array_equal(read(stating(2048, data, chunk, order), kind), read(data))


def test_another_format_that_holds_more_than_it_states_is_reported(encode):
    data = encode("a.au", audio=clip("austen-1"))
    with pytest.raises(AudioError, match="damaged at 0:00:01"):
        read(data[:8] + (2 * RATE).to_bytes(4, "big") + data[12:])


def test_wavs_joined_end_to_end_are_read_whole():
    data = wav_of(clip("yes")) + TRAILERS[1] + wav_of(clip("door")[::2], rate=RATE // 2)
    assert len(read(data, Pipe)) == pytest.approx(len(joined("yes", "door")), abs=2)
