"""The close call, on readings that are as near as they can be. No model is needed."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.bias.close_calls import LEAST_CHANCE, CloseCall
from ovos_stt_whisper_tflite.bias.differences import Token
from ovos_stt_whisper_tflite.bias.keywords import keyword_bias
from ovos_stt_whisper_tflite.bias.lessons import Lesson

from ..support.grammars import grammar_of


def call_between(heard, sentence, gap=0.0, template=None, code="en"):
    """The words that differ have half of the probability, and the sentence's `gap` nats less."""

    def tokens(text, other, regret):
        for piece in re.findall(r" \S+", f" {text}"):
            differs = piece.strip() not in other.split()
            certainty = 0.5 * math.exp(-regret) if differs else 1.0
            yield Token(0, piece.encode(), math.log(certainty), regret * differs, certainty)

    free, known = list(tokens(heard, sentence, 0.0)), list(tokens(sentence, heard, gap))
    return CloseCall(free, known, grammar_of(template or sentence, code=code))


@pytest.mark.parametrize(
    ("code", "heard", "sentence"),
    [
        ("en", "weak me up at 7", "wake me up at seven"),
        ("en", "set a timer for fife minutes", "set a timer for 5 minutes"),
        ("en", "turn on lights and the kitchen", "turn on lights in the kitchen"),
        ("nl", "doe al een keuken lampen uit", "doe alle keuken lampen uit"),
        ("zh", "打开厨房的等", "打开厨房的灯"),
    ],
)
def test_a_sentence_wins_a_close_call(code, heard, sentence):
    assert call_between(heard, sentence, gap=0.5, code=code).chance > LEAST_CHANCE


@pytest.mark.parametrize(
    ("code", "heard", "sentence"),
    [
        ("en", "set a timer for 15 minutes", "set a timer for 50 minutes"),
        ("en", "set a timer for twenty five minutes", "set a timer for twenty minutes"),
        ("en", "set a timer for 1.5 hours", "set a timer for 15 hours"),
        ("en", "set the heating to -5", "set the heating to 5"),
        ("en", "turn on lamp 2", "turn on lamp"),
        ("en", "turn off the light", "turn on the light"),
        ("en", "turn of the light", "turn on the light"),
        ("en", "wake me at 7 pm", "wake me at 7 am"),
        ("en", "wake me at 7 p.m.", "wake me at 7 a.m."),
        ("en", "unlock the door", "lock the door"),
        ("en", "lock the door", "unlock the door"),
        ("en", "unlog the door", "lock the door"),
        ("en", "enable the alarm", "disable the alarm"),
        ("en", "you shouldn't open the door", "you should open the door"),
        ("nl", "vergrendel de voordeur", "ontgrendel de voordeur"),
        ("en", "deactivate the alarm", "activate the alarm"),
        ("en", "don't open the door", "open the door"),
        ("en", "do not open the door", "do open the door"),
        ("de", "schalte die Lampe aus", "schalte die Lampe an"),
        ("de", "Licht im Bad ausschalten", "Licht im Bad anschalten"),
        ("es", "no abras la puerta", "abras la puerta"),
        ("fr", "déverrouille la porte", "verrouille la porte"),
        ("it", "sblocca la porta", "blocca la porta"),
        ("nl", "ontgrendel de voordeur", "vergrendel de voordeur"),
        ("pt", "desliga a luz", "liga a luz"),
        ("ru", "выключи свет", "включи свет"),
    ],
)
def test_no_sentence_changes_a_number_an_opposite_or_a_negation(code, heard, sentence):
    assert call_between(heard, sentence, code=code).chance == 0


@given(st.integers(0, 999), st.integers(1, 99))
def test_no_number_ever_becomes_another(number, step):
    assert call_between(f"volume {number}", f"volume {number + step}").chance == 0


def test_another_room_that_was_clearly_said_stays():
    heard, sentence = "turn on the garage lights", "turn on the garden lights"
    assert call_between(heard, sentence, gap=3).chance < LEAST_CHANCE


@pytest.mark.parametrize(("rival", "is_allowed"), [(b" off", False), (b" in", True)])
def test_a_garbled_word_never_becomes_on_where_off_was_as_likely(rival, is_allowed):
    call = call_between("turn our lights in the office", "turn on lights in the office")
    call.known[1] = call.known[1]._replace(rivals=(b" our", rival, b" on"))
    assert call.is_allowed == is_allowed


@pytest.mark.parametrize(("rival", "is_allowed"), [(b" 9", False), (b" five", True)])
def test_nor_a_number_where_another_was_as_likely(rival, is_allowed):
    call = call_between("wait fine minutes", "wait 5 minutes")
    call.known[1] = call.known[1]._replace(rivals=(b" fine", rival, b" 5"))
    assert call.is_allowed == is_allowed


def test_a_contraction_is_left_as_it_was_heard():
    assert call_between("what's the time", "what is the time").chance == 0
    assert call_between("what is the time", "what's the time").chance == 0


def test_a_lone_unknown_word_does_not_become_a_command():
    assert call_between("Dervies", "do you hear that").chance == 0


def test_an_open_slot_keeps_the_free_readings_words():
    call = call_between("pray some Sigur Rós", "play some cigar rose", template="play some {x}")
    assert b"".join(token.piece for token in call.tokens).decode() == " play some Sigur Rós"


def bonus_for(word, *keywords):
    bias = keyword_bias([Lesson("a skill", "en", keywords=("lamp", *keywords))])
    return bias.advance(bias.advance(bias.start(), f" {word}".encode(), -2.0), b"", 0.0).bonus


def test_a_keyword_gains_on_other_words_but_not_on_a_number_or_its_opposite():
    assert bonus_for("lock", "lock") == bonus_for("unlock", "lock") > bonus_for("look", "lock")
    assert bonus_for("for", "for") == bonus_for("off", "off") == 0
