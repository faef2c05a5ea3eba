import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.languages import parse_language
from ovos_stt_whisper_tflite.whisper.search import _is_punctuation, loop_start
from ovos_stt_whisper_tflite.whisper.text import timed_words, write
from ovos_stt_whisper_tflite.whisper.timestamps import _warp
from ovos_stt_whisper_tflite.whisper.vocabulary import Match, Vocabulary
from ovos_stt_whisper_tflite.whisper.window import audio_positions, choose_window, compact_size

IMPORTANCE = np.random.default_rng(0).random(1500, np.float32)


def written(text, lang="en", terms=()):
    """As if every byte were a token of its own."""
    return write([bytes([b]) for b in text.encode()], parse_language(lang), Vocabulary(terms))


@given(st.integers(1, 480_000), st.integers(8, 1500))
def test_a_window_keeps_all_the_audio_and_weighs_as_much_as_a_full_one(samples, slots):
    size = compact_size(samples, slots)
    window = choose_window(samples, size, IMPORTANCE)
    assert len(set(window.positions)) == size
    assert list(window.positions[: audio_positions(samples)]) == list(
        range(audio_positions(samples))
    )
    assert window.positions[-1] == 1499
    assert np.exp(window.log_weights).sum() == pytest.approx(1500, rel=1e-4)


def test_only_a_long_repeating_tail_is_a_loop():
    assert loop_start((9, *[1, 2, 3] * 8)) == 4
    assert loop_start((1, 2) * 3) == 0
    assert loop_start(tuple(range(40))) == 0


@given(st.lists(st.integers(1, 6), min_size=1, max_size=8))
def test_alignment_finds_where_each_token_begins(lengths):
    owners = np.repeat(np.arange(len(lengths)), lengths)
    cost = np.where(owners == np.arange(len(lengths))[:, None], -1, 1).astype(np.float32)
    assert _warp(cost) == [0, *np.cumsum(lengths)[:-1]]


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        (" [Music]", ""),
        (" (door closes)", ""),
        (" ♪♪ ...", ""),
        (" [BLANK_AUD", ""),
        (" Hello *coughs* there\nfriend", "Hello there friend"),
        (" - Thank you.", "Thank you."),
        (" 안녕하세요", "안녕하세요"),
        (" 3 * 4", "3 * 4"),
    ],
)
def test_annotations_and_line_breaks_never_come_out(raw, clean):
    assert written(raw).string == clean


def test_a_vowel_sign_or_part_of_a_character_may_be_more_speech():
    pieces = [b",", b" -", "，".encode(), "灯".encode()[:2], "ा".encode(), b" a"]
    assert list(map(_is_punctuation, pieces)) == [True] * 3 + [False] * 3


@given(st.integers(0, 21))
def test_text_cut_inside_a_character_has_no_broken_one(length):
    pieces = [bytes([byte]) for byte in "打开灯안녕하세".encode()[:length]]
    text = write(pieces, parse_language("ja"), Vocabulary([])).string
    assert text == "打开灯안녕하세"[: length // 3]


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        *((tag, "说话") for tag in ("zh", "zh-CN", "cmn")),
        *((tag, "說話") for tag in ("zh-TW", "zh_Hant", "zh-CHT")),
    ],
)
def test_chinese_is_written_in_the_script_of_its_tag(tag, text):
    assert written("说話", tag).string == text


@given(st.text("ab .,[]\n说", min_size=1))
def test_timed_words_spell_the_text_in_order(raw):
    if (text := written(raw, "zh")).string:
        words = timed_words(text, parse_language("zh"), range(len(raw.encode()) + 1))
        assert "".join(word.text for word in words) == text.string
        times = [time for word in words for time in (word.start, word.end)]
        assert times == sorted(times)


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
        ("Help!", "can you help me?", "can you Help me?"),
        ("Help!", "play Help by them", "play Help! by them"),
        ("US", "tell us the US news", "tell us the US news"),
        ("C++", "vitamin C or c++", "vitamin C or C++"),
        ("We'll", "all is well", "all is well"),
        ("15", "1.5 litres", "1.5 litres"),
        ("Kitchen Light", "the kitchen. Light it", "the kitchen. Light it"),
    ],
)
def test_terms_are_spelled_as_listed_and_other_words_are_left_alone(term, said, expected):
    assert written(said, terms=[term]).string == expected


def bonus(*pieces, term="Desk Lamp", log_prob=-2.0):
    vocabulary, match = Vocabulary([term]), Match()
    for piece in (*pieces, b""):
        match = vocabulary.advance(match, piece, log_prob)
    return match.bonus


def test_a_term_earns_its_bonus_only_when_completed_and_only_once():
    assert bonus(b" desk", b" chair") == bonus(b" desk", b" lamp", b"oon") == 0
    assert bonus(b" desk", b" lamp", b" desk", b" lamp") == bonus(b" Desk", b" lamp", b".") > 0


def test_words_that_were_clear_anyway_earn_nothing():
    assert bonus(b" desk", b" lamp", log_prob=0.0) == 0


@pytest.mark.parametrize("term", ["Desk – Lamp", "💡 Desk Lamp", "“Desk” Lamp", "desk_lamp"])
def test_marks_that_nobody_says_do_not_cost_a_term_its_bonus(term):
    assert bonus(b" desk", b" lamp", term=term) == bonus(b" desk", b" lamp")
