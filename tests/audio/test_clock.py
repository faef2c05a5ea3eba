"""Which track of a container is read, and where its sound lies in time."""

import io

import pytest

from ovos_stt_whisper_tflite.audio.files import file_blocks

from ..support.speech import RATE, SAYS, clip, joined, path, silence, words
from .recordings import PICTURES, read, read_with_fault, start_of

VIDEOS = ["a.mkv", "a.mp4", "a.ts", "a.flv", "a.mpg"]


def options_for(name, audio_filter):
    rate = "-r 25" if name == "a.mpg" else ""
    return f"{PICTURES} {rate} -af aresample=44100,{audio_filter}"


def gap(seconds, after):
    return rf"asetpts=PTS+gte(T\,{after})*{seconds}/TB"


@pytest.mark.parametrize("name", VIDEOS)
def test_sound_that_starts_late_is_on_the_videos_clock(encode, name):
    audio = read(encode(name, options_for(name, gap(8, after=0))))
    assert start_of("weather", audio) == pytest.approx(8, abs=0.15)


@pytest.mark.parametrize("name", VIDEOS)
def test_a_gap_in_the_timestamps_is_silence_and_not_damage(encode, name):
    first = joined("lights", silence(4 - len(clip("lights")) / RATE))
    audio = read(encode(name, options_for(name, gap(7, after=3.5)), joined(first, "door")))
    assert start_of("lights", audio) == pytest.approx(0, abs=0.15)
    assert start_of("door", audio) == pytest.approx(11, abs=0.15)


def test_sound_alone_that_starts_late_is_not_damaged(encode):
    assert start_of("weather", read(encode("a.mka", f"-af {gap(8, after=0)}"))) < 0.15


@pytest.mark.parametrize("pace", [0.995, 1.005])
def test_a_sound_card_that_runs_fast_or_slow_keeps_to_the_clock(encode, pace):
    data = encode("a.mkv", f"-c:a pcm_s16le -af asetpts=PTS*{pace}", silence(120))
    assert len(read(data)) / RATE == pytest.approx(120 * pace, abs=0.15)


def test_a_long_gap_comes_in_small_blocks(encode):
    data = encode("a.mkv", f"-af {gap(3600, after=1)}")
    sizes = [len(block) for block in file_blocks(io.BytesIO(data))]
    assert sum(sizes) == pytest.approx(3600 * RATE + len(clip("weather")), abs=0.15 * RATE)
    assert max(sizes) < 5 * RATE


def test_a_gap_past_the_limit_is_closed_and_reported(encode):
    data = encode("a.mkv", f"-af {gap(20 * 3600, after=0.5)}", joined(1, "door"))
    audio, fault = read_with_fault(data)
    assert start_of("door", audio) == pytest.approx(2, abs=0.15)
    assert "limit of 2 hours" in str(fault)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
@pytest.mark.parametrize(
    ("first", "second", "said"),
    [("0", "default", "door"), ("default", "0", "weather"), ("0", "0", "weather")],
)
def test_the_default_track_is_read_or_else_the_first(base, encode, name, first, second, said):
    tracks = f"-i {path('door')} -map 0 -map 1 -ac:1 2"
    data = encode(name, f"{tracks} -disposition:0 {first} -disposition:1 {second}")
    assert words(base.transcribe(io.BytesIO(data)).text) == SAYS[said]


def test_an_ogg_with_two_tracks_is_not_taken_for_two_files(encode):
    assert start_of("weather", read(encode("a.ogg", f"-i {path('door')} -map 0 -map 1"))) < 0.1
