"""How much silence ends a turn, given what has been said: pure functions of the readings."""

from collections.abc import Sequence

from ..languages import written_without_spaces
from ..reading import Reading
from ..results import Match
from ..word_lists import word_lists

# Seconds of silence, from where the voice began to fade.
AT_ONCE = 0.15  # more than the closure of a "p" or a "t"
BRIEF = 0.4
USUAL = 0.7
UNREAD = 0.76  # what a listener's count of 0.7 comes to, as there are no words to go by
LONG = 1.8  # with the listener's own delays, about 2 s; and less than the pause that ends a phrase
FOR_WORDS = 2.5  # after a cough or a beep; about as long as the listener waits in silence

TRAILING_MARKS = ("...", "…", ",", "，", "、", "-", "—")
SCRAP_LETTERS = 20
DOUBTFUL = 0.5  # confidence

# The last readings of a turn that have text; None if some of its speech is unread.
Readings = Sequence[Reading] | None


def is_over(readings: Readings, silence: float) -> bool:
    return silence >= wait_after(readings)


def wait_after(readings: Readings) -> float:
    if readings is None:
        return UNREAD
    if not readings:
        return FOR_WORDS
    last = readings[-1]
    if is_known_sentence(readings):
        return AT_ONCE if last.match is Match.WHOLE else BRIEF
    if len(readings) == 1 and _bare_text(last) in _words("complete", last):
        return USUAL
    if trails_off(last) or (len(readings) == 1 and _may_be_an_opening(last)):
        return LONG
    return USUAL


def is_known_sentence(readings: Readings) -> bool:
    """One that ends in an open slot does not count, since any pause in it looks like its end."""
    parse = readings[0].parse if readings and len(readings) == 1 else None
    return parse is not None and parse.match.is_sentence and not parse.ends_in_open_slot


def _may_be_an_opening(reading: Reading) -> bool:
    if reading.match is Match.OPENING or reading.is_near_opening:
        return True
    # Whisper garbles half a sentence much more often than a whole one.
    is_scrap = reading.letter_count <= SCRAP_LETTERS
    return reading.parse is not None and is_scrap and reading.confidence < DOUBTFUL


def trails_off(reading: Reading) -> bool:
    if reading.text.endswith(TRAILING_MARKS):
        return True
    text, words = _bare_text(reading), _words("trailing", reading)
    if written_without_spaces(text[-1:]):
        return text.endswith(words)
    return any(word in words for word in (text.rpartition(" ")[2], *reading.other_last_words))


def _bare_text(reading: Reading) -> str:
    return reading.text.lower().strip("¡¿.!?。！？")


def _words(kind: str, reading: Reading) -> tuple[str, ...]:
    return tuple(word_lists(__file__)[kind].get(reading.language.code, "").split())
