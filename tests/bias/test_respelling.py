import pytest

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
        ("Kitchen Light", "the kitchen. Light it", "the kitchen. Light it"),
    ],
)
def test_terms_are_spelled_as_listed_and_other_words_are_left_alone(term, said, expected):
    assert write([said.encode()], parse_language("en"), Respeller([term])).string == expected
