import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import Segment, Word
from ovos_stt_whisper_tflite.cli.subtitles import cues


def lines_of(*phrases, language="en", pace=0.4):
    """Each cue's lines."""
    segments, clock = [], 0.0
    for phrase in phrases:
        timed = [Word(f" {text}", clock, clock := clock + pace) for text in phrase.split()]
        segments.append(Segment(phrase, timed[0].start, clock, language, 1, 1, tuple(timed)))
    return [cue.lines for cue in cues(segments)]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en-US", "Then we met Mr. Hale there."),
        ("en", "Then we met Prof. J. R. Hale."),
        ("en", "Come at 7 p.m. or later."),
        ("de-DE", "Wir sehen uns am 3. Oktober."),
        ("de", "Wir essen gern z. B. Brot."),
        ("fr", "Nous avons vu M. Dupont."),
        ("es", "Ayer vimos al Sr. García."),
        ("pt_BR", "Ontem vimos a Dra. Silva."),
        ("it", "Ieri ho visto il Dott. Rossi."),
        ("nl", "Gisteren zag ik mevr. Jansen."),
        ("ru", "Мы живём на ул. Ленина."),
    ],
)
def test_an_abbreviation_does_not_end_a_cue(language, text):
    assert lines_of(text, language=language) == [(text,)]


@pytest.mark.parametrize("first", ["We all went home.", "And so did I.", "I counted to 3."])
def test_a_sentence_still_ends_a_cue(first):
    assert lines_of(f"{first} Then it rained.") == [(first,), ("Then it rained.",)]


@given(st.integers(0, 40), st.integers(0, 20), st.floats(0.1, 1.5), st.booleans())
def test_no_cue_line_or_segment_parts_a_title_from_its_name(before, after, pace, two_segments):
    phrases = ["well " * before + "Mr.", "Hale" + " spoke" * after]
    found = lines_of(*(phrases if two_segments else [" ".join(phrases)]), pace=pace)
    lines = [line for cue in found for line in cue]
    assert " ".join(lines) == " ".join(phrases)
    assert any("Mr. Hale" in line for line in lines)
    assert max(map(len, lines)) <= 42


def test_a_title_that_ends_the_recording_is_kept():
    assert lines_of("Ask the Dr.") == [("Ask the Dr.",)]
