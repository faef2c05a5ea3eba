import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.bias.respelling import Respeller
from ovos_stt_whisper_tflite.languages import parse_language
from ovos_stt_whisper_tflite.text import write


@pytest.mark.parametrize(
    ("term", "said", "expected"),
    [
        ("Bed Light", "turn on the bedlight.", "turn on the Bed Light."),
        ("SomaFM", "play soma FM", "play SomaFM"),
        ("Björk", "play Bjork now", "play Björk now"),
        ("AC/DC", "play AC DC", "play AC/DC"),
        ("Help!", "play help.", "play Help!"),
        ("Кухня", "свет кухня", "свет Кухня"),
        (r"a\1b", "a 1b", r"a\1b"),
        ("गीता", "गीता चलाओ, गीता.", "गीता चलाओ, गीता."),
        ("काम", "आवाज़ कम करो", "आवाज़ कम करो"),
        ("Sonos", "打开sonos音箱", "打开Sonos音箱"),
        ("Sonos", "sonos를 켜 줘", "Sonos를 켜 줘"),
        ("客厅灯", "打开客厅灯。", "打开客厅灯。"),
        ("Meat", "wake me at six", "wake me at six"),
        ("Together", "I want to get her one", "I want to get her one"),
        ("Jellyfin", "open jelly fin", "open Jellyfin"),
        ("Help!", "can you help me?", "can you help me?"),
        ("Help!", "can you help?", "can you help?"),
        ("Help!", "play Help by them", "play Help! by them"),
        ("US", "tell us the US news", "tell us the US news"),
        ("C++", "vitamin C or c++", "vitamin C or C++"),
        ("We'll", "all is well", "all is well"),
        ("15", "1.5 litres", "1.5 litres"),
        ("5.1", "51 percent", "51 percent"),
        ("5.1", "they won 5-1", "they won 5-1"),
        ("51", "channels 5, 1 and 2", "channels 5, 1 and 2"),
        ("Room 1.2", "go to room 12", "go to room 12"),
        ("Room 1.2", "go to room 1.2.", "go to Room 1.2."),
        ("1/2", "tracks 1, 2 and 3", "tracks 1, 2 and 3"),
        ("-5", "set it to 5", "set it to 5"),
        ("50%", "wait 50 minutes", "wait 50 minutes"),
        ("Blink-182", "play blink 182", "play Blink-182"),
        ("R2D2", "call R2-D2", "call R2D2"),
        ("Kitchen Light", "the kitchen. Light it", "the kitchen. Light it"),
    ],
)
def test_terms_are_spelled_as_listed_and_other_words_are_left_alone(term, said, expected):
    assert write([said.encode()], parse_language("en"), Respeller([term])).string == expected


def respelled(said, *terms):
    return write([said.encode()], parse_language("en"), Respeller(terms)).string


def test_terms_that_differ_only_in_their_numbers_can_both_be_listed():
    assert respelled("room 12 or room 1.2", "Room 1.2", "Room 12") == "Room 12 or Room 1.2"


NUMBERED = st.from_regex(r"(room )?[12]([-.,:/ ]?[12]){0,2}", fullmatch=True)


@given(NUMBERED, NUMBERED)
def test_no_term_changes_a_number(said, term):
    def numbers(text):
        return re.findall(r"\d[\d.,:/]*", text)

    assert numbers(respelled(said, term.title())) == numbers(said)
