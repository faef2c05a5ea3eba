import pytest

from ovos_stt_whisper_tflite.ovos.skills.answers import yes_and_no
from ovos_stt_whisper_tflite.ovos.skills.bus import CONNECTED, Message
from ovos_stt_whisper_tflite.ovos.skills.questions import (
    DISABLE,
    ENABLE,
    EXPIRY_SECONDS,
    MAX_OPTIONS,
    Questions,
)

BEGIN, END = Message(ENABLE, skill="cafe"), Message(DISABLE, skill="cafe")
USER_SPEAKS = Message("recognizer_loop:utterance")


def says(text, asks=False, skill="cafe", lang="en-US"):
    return Message("speak", {"utterance": text, "expect_response": asks, "lang": lang}, skill)


def after(*messages, codes=("en",)):
    questions = Questions(codes)
    for message in messages:
        questions.hear(message, 0.0)
    return questions


def options(*messages, code="en"):
    (lesson,) = after(*messages, codes=[code]).lessons()
    return set(lesson.templates) - set(yes_and_no(code))


def test_yes_and_no_are_awaited_in_each_language_and_options_in_the_questions():
    question = says("Tee oder Kaffee?", asks=True, lang="de-DE")
    english, german = after(BEGIN, question, codes=["en", "de", "ko"]).lessons()
    assert (english.source, english.code, german.code) == ("cafe", "en", "de")
    assert {"yes", "no"} <= set(english.templates)
    assert "Tee" not in english.templates
    assert {"ja", "nein", "Tee", "Kaffee"} <= set(german.templates)


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", "tea or coffee?", {"tea", "coffee"}),
        ("en", "Mr. Blue, 1,000 miles or 7:30?", {"Mr. Blue", "1,000 miles", "7:30"}),
        ("en", "a (b|c), [d] or {e} <f>?", {"a b c", "d", "e f"}),
        ("es", "siete u ocho?", {"siete", "ocho"}),
        ("ko", "차 ,  커피?", {"차", "커피"}),  # OVOS has no word for "or" here
        ("en", "I found it, more or less.", set()),
        ("en", "Okay, I will", set()),
    ],
)
def test_a_list_spoken_before_the_question_gives_its_options(code, text, expected):
    assert options(says(text, lang=code), BEGIN, code=code) == expected


def test_a_numbered_list_gives_its_numbers_and_options():
    lines = [says("one, pasta timer"), says("one, pasta timer"), says("two, egg timer")]
    assert options(*lines, BEGIN) == {"one", "pasta timer", "two", "egg timer"}


def test_a_question_in_prose_gives_its_options():
    found = options(BEGIN, says("It is late. Would you like green tea, milk or juice?", asks=True))
    assert {"green tea", "milk", "juice"} <= found
    assert not any("late" in option or "Would" in option for option in found)
    assert options(BEGIN, says("Okay, for what time?", asks=True)) == set()


def test_options_from_an_earlier_turn_or_another_skill_do_not_count():
    assert options(says("tea or coffee?"), USER_SPEAKS, BEGIN) == set()
    assert options(says("tea or coffee?", skill="other"), BEGIN) == set()
    assert options(says("tea or milk?"), BEGIN, says("a or b?", skill="other")) == {"tea", "milk"}


def test_an_answer_is_final_unless_it_opens_another_option():
    [lesson] = after(says("Jazz, jazz fusion or jazzercise?"), BEGIN).lessons()
    assert {"yes", "no", "jazz fusion", "jazzercise"} <= set(lesson.final)
    assert "Jazz" not in lesson.final


def test_options_are_limited():
    text = ", ".join(f"dish {n}" for n in range(2 * MAX_OPTIONS)) + "?"
    assert len(options(says(text), BEGIN)) == MAX_OPTIONS


@pytest.mark.parametrize(
    ("messages", "awaits"),
    [
        ([says("tea or coffee?")], False),
        ([BEGIN, END], False),
        ([BEGIN, Message("detach_skill", skill="cafe")], False),
        ([BEGIN, Message(CONNECTED)], False),
        ([BEGIN, Message(DISABLE, skill="other")], True),
        ([BEGIN, USER_SPEAKS], True),
        ([says("More?", asks=True)], True),
        ([says("More?", asks=True), USER_SPEAKS], False),
        ([Message(ENABLE, skill="cafe", is_local=False)], False),
        ([BEGIN, Message(DISABLE, skill="cafe", is_local=False)], True),
    ],
)
def test_an_answer_is_awaited_only_while_a_skill_wants_one(messages, awaits):
    assert bool(after(*messages).lessons()) == awaits


def test_a_question_expires_unless_the_skill_listens_again():
    questions = after(BEGIN)
    questions.hear(Message("mycroft.mic.listen"), EXPIRY_SECONDS - 1)
    questions.expire(EXPIRY_SECONDS + 1)
    assert questions.lessons()
    questions.expire(2 * EXPIRY_SECONDS)
    assert questions.lessons() == []
