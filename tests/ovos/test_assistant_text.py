import pytest
from hypothesis import given
from hypothesis import strategies as st
from ovos_utils.parse import match_one

from ovos_stt_whisper_tflite.bias.respelling import Respeller
from ovos_stt_whisper_tflite.languages import parse_language
from ovos_stt_whisper_tflite.ovos.assistant_text import assistant_text
from ovos_stt_whisper_tflite.text import write


@pytest.mark.parametrize(
    ("code", "phrases", "expected"),
    [
        ("en", ["No, cancel that."], "no cancel that"),
        ("en", ["Forget it!"], "forget it"),
        ("en", ["What's the time?"], "what's the time"),
        ("en", ["What’s the time?"], "what's the time"),
        ("en", ["Turn off. Kitchen sink."], "turn off kitchen sink"),
        ("en", ["Turn off.", "Kitchen sink."], "turn off kitchen sink"),
        ("en", ["Turn off...", "the - the TV."], "turn off the the tv"),
        ("en", ["Set an alarm for.", "7.30."], "set an alarm for 7:30"),
        ("en", ['Play "Yesterday."'], "play yesterday"),
        ("en", ["Add 1,000.50, then -5%."], "add 1,000.50 then -5%"),
        ("en", ["Open example.org in the U.S. now."], "open example.org in the u.s. now"),
        ("es", ["¿Qué hora es?"], "qué hora es"),
        ("fr", ["Quelle heure est-il ?"], "quelle heure est-il"),
        ("de", ["Weck mich.", "Am 3. Mai."], "weck mich am 3. mai"),
        ("de", ["Am 3.10. um 7.30 Uhr."], "am 3.10. um 7:30 uhr"),
        ("de", ["Timer auf 5.", "Minuten."], "timer auf 5 minuten"),
        ("tr", ["Işığı aç. İptal."], "ışığı aç iptal"),
        ("zh", ["打开，客厅灯。", "谢谢！"], "打开客厅灯谢谢"),
        ("en", [], ""),
    ],
)
def test_a_command_is_one_sentence_in_lower_case(code, phrases, expected):
    assert assistant_text(phrases, code) == expected


def test_an_answer_matches_its_option():
    assert match_one(assistant_text(["TV."], "en"), ["radio", "tv"]) == ("tv", 1.0)


@pytest.mark.parametrize(
    ("term", "said", "expected"),
    [
        ("SomaFM", "Play soma FM.", "play SomaFM"),
        ("Help!", "Play Help. Loudly.", "play Help! loudly"),
        ("Dr. Dre", "Play Dr. Dre, please.", "play Dr. Dre please"),
        ("R.E.M.", "Play R.E.M.", "play R.E.M."),
        (".NET", "Open NET.", "open .NET"),
        ("US", "Tell us the US news.", "tell us the US news"),
        ("宇多田 ヒカル", "宇多田ヒカル。", "宇多田 ヒカル"),
        ("7.30 Report", "Remind me at 7.30 report time.", "remind me at 7.30 Report time"),
        ("Alarm", "Set an alarm for 7.30.", "set an Alarm for 7:30"),
        ("AM", "Wake me at 7.30 AM.", "wake me at 7:30 am"),
        ("7", "Wake me at 7.30.", "wake me at 7:30"),
    ],
)
def test_names_keep_their_listed_spelling(term, said, expected):
    respeller = Respeller([term])
    prose = write([said.encode()], parse_language("en"), respeller).string
    assert assistant_text([prose], "en", respeller) == expected


PIECES = ["Wake me at", "alarm", "om", "uur", "Uhr", "7", "12", "30", "05", "Bed Light", "é"]
PROSE = st.lists(st.sampled_from([*PIECES, " ", " ", " ", ".", ",", "-", "?", "!"])).map("".join)


@given(st.lists(PROSE, max_size=3), st.sampled_from(["en", "de", "xx"]))
def test_no_letter_is_lost_and_no_number_changes_its_digits(phrases, code):
    def spelled(text):
        return [c for c in text.lower() if c.isalnum() and c != "0"]  # "05 am" is "5 am"

    text = assistant_text(phrases, code, Respeller(["Bed Light"]))
    assert spelled(text) == spelled("".join(phrases))
    assert text == text.strip()
    assert "\n" not in text


@given(st.text(), st.sampled_from(["en", "de", "fr", "nl", "ru", "tr"]))
def test_any_text_comes_out_in_lower_case(prose, code):
    text = assistant_text([prose], code)
    assert text == text.lower()


@pytest.mark.parametrize(
    ("prose", "text"),
    [
        ("A timer for a hundred and fifty seconds.", "a timer for 150 seconds"),
        ("Two hundred and twenty-five grams.", "225 grams"),
        ("One hundred and sixteen.", "116"),
        ("Between a hundred and fifty.", "between a hundred and fifty"),
        ("A hundred and fifty thousand.", "a hundred and fifty thousand"),
        ("A hundred and twenty five thousand.", "a hundred and twenty five thousand"),
    ],
)
def test_hundreds_that_ovos_would_lose_are_written_in_digits(prose, text):
    assert assistant_text([prose], "en") == text
