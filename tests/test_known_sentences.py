"""Known sentences with real weights and speech."""

import json

import numpy as np
import pytest

from ovos_stt_whisper_tflite import Match, Recognizer

from .support.processes import cli
from .support.skills import install_skill
from .support.speech import SAYS, clip, hiss, joined, path, words

COMMANDS = ["lights", "timer", "weather", "door", "forward"]
HOME = [
    "turn (on|off) the (kitchen|bedroom) lights",
    "set a timer for {number} (minutes|hours)",
    "what is the weather like [today|tomorrow]",
    "is the (front|back) door [un]locked",
    "go (forward|back) {number} meters",
]

pytestmark = pytest.mark.usefixtures("base")


def knowing(*sentences, **settings):
    return Recognizer(**{"model": "base", "lang": "en", **settings}, sentences=sentences)


def in_hiss(name, snr, seed):
    audio = joined(0.3, name, 0.3)
    return audio + hiss(len(audio) / 16_000, clip(name).std() * 10 ** (-snr / 20), seed)


@pytest.mark.parametrize("beam_size", [1, 4])
def test_sentences_mend_commands_in_noise_and_spoil_none(beam_size):
    plain, taught = (knowing(*known, model="tiny", beam_size=beam_size) for known in ([], HOME))
    right = {plain: set(), taught: set()}
    for name in COMMANDS:
        for snr in 6, 3, 0, -2:
            for recognizer, found in right.items():
                text = words(recognizer.transcribe(in_hiss(name, snr, seed=1)).text)
                found |= {(name, snr)} if text.replace("ten", "10") == SAYS[name] else set()
    assert right[plain] < right[taught]


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("lights", "turn off the kitchen lights"),
        ("lights", "turn on the (bedroom|chicken) lights"),
        ("lights", "turn on the lights"),
        ("timer", "set a timer for (2|20|11) minutes"),
        ("timer", "set a timer for 10 (hours|seconds)"),
        ("timer", "set a timer"),
        ("door", "is the front door unlocked"),
        ("weather", "what is the weather like today"),
        ("no-no-no", "no"),
    ],
)
def test_what_was_clearly_said_stays_though_only_its_neighbour_is_listed(base, name, listed):
    heard = knowing(listed).transcribe(clip(name))
    assert (words(heard.text), heard.match) == (SAYS[name], Match.NONE)


@pytest.mark.parametrize(
    ("listed", "text", "match"),
    [
        (["Turn on the Kitchen Lights"], "Turn on the Kitchen Lights", Match.WHOLE),
        (["turn on the kitchen lights [now]"], "turn on the kitchen lights", Match.EXTENDABLE),
        (["turn on the kitchen lights now"], "Turn on the kitchen lights.", Match.OPENING),
    ],
)
def test_the_result_says_how_it_stands_to_the_sentences(listed, text, match):
    heard = knowing(*listed).transcribe(clip("lights"), words=True)
    [segment] = heard.segments
    assert (heard.text, heard.match, segment.match) == (text, match, match)
    assert "".join(word.text for word in segment.words) == text
    assert np.all(np.diff([word.start for word in segment.words]) > 0)
    assert heard.confidence > 0.9


def test_an_open_slot_leaves_the_vocabulary_its_say():
    heard = knowing("play {anything}", vocabulary=["Radio Kavinsky"]).transcribe(clip("station"))
    assert heard.text.startswith("play Radio Kavinsky")


def test_other_speech_is_heard_as_before_and_noise_not_at_all(base):
    taught = knowing(*HOME, "(yes|no|stop|thank you)", "{anything} please")
    for name in "austen-1", "austen-5":
        assert taught.transcribe(clip(name)).text == base.transcribe(clip(name), lang="en").text
    for level in 0, 0.01, 0.3:
        assert taught.transcribe(hiss(2, level)).text == ""


def test_the_command_line_takes_sentences_and_files_of_them(tmp_path):
    (tmp_path / "room.entity").write_text("Kitchen")
    flags = "--sentences", "turn on the {room} lights", "--sentence-files", tmp_path
    output = cli("transcribe", path("lights"), "--model", "base", "--format", "jsonl", *flags)[1]
    segment = json.loads(output)
    assert (segment["text"], segment["match"]) == ("turn on the Kitchen lights", "whole")


def test_doctor_counts_the_sentences_by_source(tmp_path):
    install_skill(tmp_path, "lamps.me", {"locale/en-us/dim.intent": "dim [the] (lamp|light)"})
    report = cli("doctor", "--sentences", "(hi|bye)", PYTHONPATH=str(tmp_path))[1]
    lines = [line.strip() for line in report.splitlines()]
    assert {"the sentences setting: 2 sentences", "lamps.me: 4 sentences"} <= set(lines)
    assert any(line.startswith("Sentences:  6 sentences") for line in lines)
    assert cli("doctor", "--sentences", "(hi")[0] == 1
