import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.audio.pcm import PcmDecoder, PcmFormat, array_blocks

from ..support.speech import RATE, SAYS, clip, hiss, joined, pcm, words


def mixed(*channels):
    return np.concatenate(list(array_blocks(np.stack(channels, axis=1), RATE)))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.opus", "a.m4a", "a.mkv"])
def test_a_file_with_an_inverted_channel_gives_the_words(base, encode, name):
    data = encode(name, "-af pan=stereo|c0=c0|c1=-1*c0")
    assert words(base.transcribe(io.BytesIO(data)).text) == SAYS["weather"]


@given(st.lists(st.sampled_from([1, -1]), min_size=2, max_size=8), st.integers(64, 9000))
def test_no_choice_of_inverted_channels_weakens_an_array_or_pcm(signs, chunk):
    channels = [sign * clip("yes") for sign in signs]
    data, decoder = pcm(np.stack(channels, axis=1)), PcmDecoder(PcmFormat(RATE, 2, len(signs)))
    decoded = np.concatenate([decoder.decode(data[n:][:chunk]) for n in range(0, len(data), chunk)])
    for mono in mixed(*channels), decoded:
        assert np.abs(np.abs(mono) - np.abs(clip("yes"))).max() < 1e-3


def test_an_inverted_channel_is_found_under_noise_and_an_offset():
    voice = clip("weather")
    left, right = (hiss(len(voice) / RATE, voice.std() / 3, seed) + 0.2 for seed in (1, 2))
    assert abs(np.corrcoef(mixed(left + voice, right - voice), voice)[0, 1]) > 0.9


def test_a_channel_may_be_inverted_for_only_part_of_a_recording(base):
    left = joined("lights", 1, "door", 1, "weather")
    right = joined("lights", 1, -clip("door"), 1, "weather")
    text = base.transcribe(np.stack([left, right], axis=1)).text
    assert words(text) == " ".join(SAYS[name] for name in ("lights", "door", "weather"))


def test_two_speakers_on_a_channel_each_are_simply_mixed():
    left, right = clip("austen-1")[: 2 * RATE], clip("austen-3")[: 2 * RATE]
    assert np.allclose(mixed(left, right), (left + right) / 2, atol=1e-6)


@pytest.mark.parametrize("bits", [16, 17, 24, 32])
def test_an_int32_array_gives_the_words_whatever_width_its_values_have(base, bits):
    samples = (clip("weather").astype(float) * 2 ** (bits - 1)).astype(np.int32)
    assert words(base.transcribe(samples).text) == SAYS["weather"]


def test_16_bit_values_are_the_same_in_int32_as_in_int16():
    samples = np.array([-32768, -1, 0, 32767])
    wide, narrow = (next(array_blocks(samples.astype(kind), RATE)) for kind in ("i4", "i2"))
    assert np.array_equal(wide, narrow)
