"""Files that are damaged, or joined from unlike parts."""

import io

import numpy as np
import pytest
import soundfile

from ovos_stt_whisper_tflite.errors import DamagedAudioError

from ..support.speech import RATE, clip, hiss, joined
from .recordings import overwritten, read, read_with_fault, start_of

TALK = joined("lights", "austen-1", "austen-2", "austen-3", "austen-4", "door")
DOOR_AT = (len(TALK) - len(clip("door"))) / RATE
JUNK = {"zeros": bytes(4096), "noise": np.random.default_rng(0).bytes(4096)}
BARE_MP3 = "-write_xing 0 -id3v2_version 0"


def assert_read_on(data, junk, within=0.15):
    assert len(read(data)) == pytest.approx(len(TALK), abs=0.2 * RATE)
    audio, fault = read_with_fault(overwritten(data, junk=JUNK[junk]))
    assert isinstance(fault, DamagedAudioError)
    assert "damaged at 0:00:1" in str(fault)
    assert start_of("lights", audio) < 0.15
    assert start_of("door", audio) == pytest.approx(DOOR_AT, abs=within)


@pytest.mark.usefixtures("without_the_extra")
@pytest.mark.parametrize("junk", JUNK)
@pytest.mark.parametrize(
    "form", ["a.flac", "a.ogg", "a.opus", "a.mp3 -ar 44100", f"a.mp3 {BARE_MP3}", "a.wav -c:a mp3"]
)
def test_damage_is_read_past_and_reported_with_no_extra(encode, form, junk):
    name, _, options = form.partition(" ")
    assert_read_on(encode(name, options, TALK), junk, within=0.25)


@pytest.mark.parametrize("junk", JUNK)
@pytest.mark.parametrize("name", ["a.m4a", "a.webm", "a.mkv", "a.ts", "a.avi", "a.flv", "a.oga"])
def test_damage_in_a_container_is_read_past_and_reported(encode, name, junk):
    assert_read_on(encode(name, "-ar 44100" if name == "a.flv" else "", TALK), junk)


@pytest.mark.parametrize("options", ["", "-frame_size 4096"], ids=["samples", "block header"])
def test_damage_in_wavpack_is_reported(encode, options):
    audio, fault = read_with_fault(overwritten(encode("a.wv", options, TALK)))
    assert start_of("lights", audio) == 0
    assert "damaged at" in str(fault)


@pytest.mark.parametrize("name", ["a.aac", "a.ac3"])
def test_damage_in_a_stream_with_no_clock_is_read_past_and_reported(encode, name):
    assert_read_on(encode(name, "", TALK), "zeros", within=0.7)


@pytest.mark.parametrize("name", ["a.flac", "a.opus", "a.mp3", "a.webm"])
def test_several_damaged_places_are_all_read_past(encode, name):
    data = encode(name, "-cluster_time_limit 500" if name == "a.webm" else "", TALK)
    audio, _ = read_with_fault(overwritten(overwritten(data, 0.3), 0.6))
    assert start_of("door", audio) == pytest.approx(DOOR_AT, abs=0.25)


def test_samples_that_are_not_numbers_are_read_past_and_reported():
    samples = joined("lights", np.full(99, np.nan), "door")
    soundfile.write(file := io.BytesIO(), samples, RATE, "FLOAT", format="WAV")
    audio, fault = read_with_fault(file.getvalue())
    assert np.array_equal(audio, np.nan_to_num(samples))
    assert "NaN" in str(fault)


def assert_both_whole(data):
    audio = read(data)
    assert start_of("austen-1", audio) < 0.3
    assert start_of("door", audio) == pytest.approx(len(clip("austen-1")) / RATE, abs=0.3)


@pytest.mark.usefixtures("without_the_extra")
@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.mp3", f"-ar 44100 {BARE_MP3}", f"-ar 22050 {BARE_MP3}"),
        ("a.mp3", f"-ar 16000 {BARE_MP3}", f"-ar 48000 -ac 2 {BARE_MP3}"),
        ("a.mp3", f"-ar 44100 {BARE_MP3}", f"-ar 44100 -ac 2 {BARE_MP3}"),
        ("a.mp3", "-ar 48000 -write_xing 0", "-ar 44100 -write_xing 0"),
        ("a.mp3", "-ar 44100 -write_id3v1 1 -metadata title=x", "-ar 22050"),
        ("a.ogg", "-ar 44100", "-c:a libopus -ac 2"),
        ("a.ogg", "-fflags +bitexact", "-fflags +bitexact"),
        ("a.flac", "-ar 44100", "-ac 2"),
    ],
)
def test_unlike_files_joined_are_read_whole_with_no_extra(encode, name, first, second):
    assert_both_whole(encode(name, first, clip("austen-1")) + encode(name, second, clip("door")))


@pytest.mark.parametrize("codec", ["aac", "ac3"])
@pytest.mark.parametrize("second", ["-ac 6 -ar 48000", "-ac 1 -ar 32000"])
def test_a_broadcast_may_change_its_channels_or_rate(encode, codec, second):
    first = encode("a.ts", f"-c:a {codec} -ac 2 -ar 48000", clip("austen-1"))
    assert_both_whole(first + encode("a.ts", f"-c:a {codec} {second}", clip("door")))


@pytest.mark.parametrize("codec", ["aac", "ac3", "mp2"])
def test_a_broadcast_may_start_anywhere(encode, codec):
    data = encode("a.ts", f"-c:a {codec}", TALK)
    assert start_of("door", read(data[188 * 101 :])) < DOOR_AT


@pytest.mark.parametrize(
    "tail", [b"TAG" + bytes(125), np.random.default_rng(1).bytes(100_000)], ids=["tag", "picture"]
)
def test_what_follows_a_whole_mp3_is_neither_sound_nor_damage(encode, tail):
    data = encode("a.mp3")
    assert np.array_equal(read(data + tail), read(data))


def test_an_mp3_with_no_stated_length_may_end_in_a_tag_or_in_mid_frame(encode):
    data = encode("a.mp3", f"-q:a 4 {BARE_MP3}", joined(hiss(1, 0.3), "door"))
    for ending in data + b"TAG" + bytes(125), data[:-20]:
        assert start_of("door", read(ending)) == pytest.approx(1, abs=0.1)
