import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.bias.terms import TermBias


def bonus(*pieces, term="Desk Lamp", log_prob=-2.0):
    bias = TermBias([term])
    match = bias.start()
    for piece in (*pieces, b""):
        match = bias.advance(match, piece, log_prob)
    return match.bonus


def test_a_term_earns_its_bonus_only_when_completed_and_only_once():
    assert bonus(b" desk", b" chair") == bonus(b" desk", b" lamp", b"oon") == 0
    assert bonus(b" desk", b" lamp", b" desk", b" lamp") == bonus(b" Desk", b" lamp", b".") > 0


def test_words_that_were_clear_anyway_earn_nothing():
    assert bonus(b" desk", b" lamp", log_prob=0.0) == 0


@pytest.mark.parametrize("term", ["Desk – Lamp", "💡 Desk Lamp", "“Desk” Lamp", "desk_lamp"])
def test_marks_that_nobody_says_do_not_cost_a_term_its_bonus(term):
    assert bonus(b" desk", b" lamp", term=term) == bonus(b" desk", b" lamp")


@given(st.lists(st.sampled_from([b" desk", b" lamp", b"s", b" the", b",", b" de", b"sk"])))
def test_any_state_is_hashable_and_owes_nothing_once_the_text_ends(pieces):
    bias = TermBias(["Desk Lamp", "Desk", "Lamps"])
    state = bias.start()
    for piece in pieces:
        following = bias.advance(state, piece, -1.0)
        assert {following} == {bias.advance(state, piece, -1.0)}
        assert 0 <= following.provisional <= following.bonus
        state = following
    assert bias.advance(state, b"", 0.0).provisional == 0


@pytest.mark.parametrize("term", ["Room 1.2", "Room 12"])
def test_a_term_favours_no_way_of_grouping_its_digits(term):
    decimal, whole = (b" room", b" 1", b".", b"2"), (b" room", b" 12")
    assert bonus(*decimal, term=term) == bonus(*whole, term=term) > 0
