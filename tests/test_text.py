import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.bias.respelling import Respeller
from ovos_stt_whisper_tflite.languages import parse_language
from ovos_stt_whisper_tflite.text import timed_words, write


def written(text, lang="en"):
    """As if every byte were a token of its own."""
    return write([bytes([b]) for b in text.encode()], parse_language(lang), Respeller([]))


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


@given(st.integers(0, 21))
def test_text_cut_inside_a_character_has_no_broken_one(length):
    pieces = [bytes([byte]) for byte in "打开灯안녕하세".encode()[:length]]
    text = write(pieces, parse_language("ja"), Respeller([])).string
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
