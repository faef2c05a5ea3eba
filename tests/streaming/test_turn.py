"""What a listener that counts chunks makes of a turn. Ratings and readings are the test's own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.streaming.turn import Audience, Chunk, Counts, Turn, chunks_in
from ovos_stt_whisper_tflite.streaming.waits import UNREAD, wait_after

from ..support.grammars import grammar_of
from ..support.readers import reading_of

FRAME = 0.032
HOME = grammar_of("stop", "turn on the lights [in the kitchen]")
WHOLE, EXTENDABLE, OPENING, OTHER = (
    [reading_of(text, HOME)] for text in ("stop", "turn on the lights", "turn on", "hello")
)
ANY_READING = st.sampled_from([WHOLE, EXTENDABLE, OPENING, OTHER, [], None])


def frames(*stretches):
    """From pairs of a rating and its seconds."""
    return [rating for rating, seconds in stretches for _ in range(round(seconds / FRAME))]


def end_of_command(ratings, readings, silence_end=0.1, size=4, late=1, audience=Audience.UNKNOWN):
    """In seconds; None if it never began. Readings come `late` chunks after the voice."""
    ratings, seconds = [*ratings, *frames((0, 6))], size * FRAME
    counts = Counts(seconds, chunks_in(0.3, seconds), chunks_in(silence_end, seconds), 3)
    turn, to_begin, to_end, quiet_chunks = Turn(), 0.3, silence_end, 0
    for start in range(0, len(ratings) - size, size):
        chunk = ratings[start : start + size]
        quiet_chunks = 0 if max(chunk) >= 0.5 else quiet_chunks + 1
        read = readings if quiet_chunks >= late else None
        is_speech = turn.push(Chunk(chunk, read, audience), counts)
        if to_begin > 0:
            to_begin = to_begin - seconds if is_speech else 0.3
        elif is_speech:
            to_end = silence_end
        elif (to_end := to_end - seconds) <= 0:
            return (start + size) * FRAME
    return None


@given(ANY_READING, st.floats(0, 1.5), st.integers(1, 5), st.integers(20, 60))
def test_the_wait_is_the_same_whatever_the_listener_counts(readings, silence_end, size, spoken):
    ratings = frames((0, 1.024)) + [1.0] * spoken
    wait = end_of_command(ratings, readings, silence_end, size) - len(ratings) * FRAME
    chunk = size * FRAME
    shortest = (chunks_in(silence_end, chunk) - 1) * chunk
    assert max(wait_after(readings), shortest) - 1e-6 <= wait
    assert wait <= max(wait_after(readings), shortest + chunk) + chunk + 1e-6


@given(st.sampled_from([0.1, 0.4, 0.7]), st.integers(1, 4), st.floats(0.3, 1.6))
def test_an_opening_is_held_through_a_hesitation(silence_end, late, pause):
    ratings = frames((0, 1), (1, 1), (0, pause), (1, 1))
    assert end_of_command(ratings, OPENING, silence_end, late=late) > len(ratings) * FRAME


@given(ANY_READING, st.floats(0, 1))
def test_a_late_reading_changes_nothing(readings, silence_end):
    ratings = frames((0, 1), (1, 1))
    late = end_of_command(ratings, readings, silence_end, late=12)
    assert late == end_of_command(ratings, None, silence_end)


@given(st.sampled_from([WHOLE, OTHER]), st.sampled_from([0.1, 0.7]), st.integers(0, 3))
def test_a_word_too_short_for_the_listener_still_makes_a_command(readings, silence_end, offset):
    ratings = [0.0] * (32 + offset) + frames((1, 0.16))
    assert end_of_command(ratings, readings, silence_end) - len(ratings) * FRAME < 1.2


@pytest.mark.parametrize(
    ("rating", "audience", "is_prompt"),
    [(1, Audience.UNKNOWN, True), (0.7, Audience.UNKNOWN, False), (1, Audience.READER, False)],
)
def test_a_short_unread_sound_ends_a_turn_only_if_it_is_a_clear_word_that_nobody_will_read(
    rating, audience, is_prompt
):
    ratings = frames((0, 1), (rating, 0.23))
    wait = end_of_command(ratings, None, audience=audience) - len(ratings) * FRAME
    assert (wait < 1, wait < 2) == (is_prompt, True)


def test_a_click_begins_no_command():
    assert end_of_command(frames((0, 1), (0.9, 0.064)), None) is None


@given(st.sampled_from([OTHER, [], None]), st.floats(0.03, 0.5), st.sampled_from([0.1, 0.7]))
def test_the_end_of_the_wake_word_leaves_time_to_speak(readings, echo, silence_end):
    ratings = frames((1, echo), (0, 2), (1, 1))
    assert end_of_command(ratings, readings, silence_end) > len(ratings) * FRAME


def test_a_known_word_straight_after_the_wake_word_is_no_echo():
    assert end_of_command(frames((1, 0.55)), WHOLE) < 0.9


def test_the_last_word_of_a_skills_question_is_no_answer():
    ratings = frames((1, 0.4), (0, 1.5), (1, 0.5))
    assert end_of_command(ratings, WHOLE) > len(ratings) * FRAME


def test_a_falling_rating_is_silence_and_a_rising_one_is_not():
    speech, sure = frames((0, 1.024), (1, 1.024)), 2.048
    assert end_of_command([*speech, 0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1], WHOLE) < sure + 0.26
    assert end_of_command([*speech, 0.9, 0.8, 0.7, 0.6, 0.1, 0.2, 0.3, 0.4], WHOLE) > sure + 0.26


def test_a_host_that_never_resets_gets_no_command_from_a_later_click():
    turn, counts = Turn(), Counts(4 * FRAME, 3, 1, 3)
    ratings = frames((0, 1.024), (1, 1.024), (0, 4.096), (0.9, 0.064), (0, UNREAD))
    verdicts = [turn.push(Chunk(ratings[n : n + 4]), counts) for n in range(0, len(ratings), 4)]
    assert verdicts[48:].count(True) == 1
