"""Times in English words that the date parser misreads: it takes "half past six" for 6:00."""

import re
from collections.abc import Iterator

from ..bias.respelling import Edit
from .clock_times import MERIDIEM, clock_edit
from .clock_words import Context, clock_words
from .english_numbers import FROM_TEN, UNITS, value_of

PARTS_OF_AN_HOUR = {"quarter": 15, "half": 30}
DIGIT = rf"[1-9]|{UNITS}"
HOUR = rf"(?P<hour>1[0-2]|ten|eleven|twelve|{DIGIT})"
MINUTES = r"(?P<minutes>half|quarter|twenty[ -]five|twenty|ten|five|2[05]|10|5)"
START, END = r"(?<![\w.:-])", rf"(?:\s*{MERIDIEM}|\b(?![-.,:]\w))"

PAST_OR_TO = re.compile(
    rf"{START}(?:a (?=quarter))?{MINUTES}(?: minutes)?[ -](?P<side>past|to)[ -]{HOUR}{END}", re.I
)
OH_MINUTES = re.compile(rf"{START}{HOUR}[\s-]+oh?[\s-]+(?P<minutes>{DIGIT}){END}", re.I)
# "Six forty-five" sounds like "six four to five", and Whisper may write "64 to 5". But "14 to 5"
# and "24 to 5" could be minutes before the hour.
FORTY = re.compile(rf"{START}(?![12]4){HOUR}(?:4| four)(?: to |-)(?P<minutes>{DIGIT}){END}", re.I)
# After minutes in words, as in "two thirty pm", the parser ignores the half of the day.
SPELLED = re.compile(rf"{START}{HOUR}[ -](?P<minutes>{FROM_TEN})\s+{MERIDIEM}", re.I)
WHOLE_HOUR = re.compile(rf"{START}{HOUR}(?P<oclock> o['’]clock)?(?:\s+{MERIDIEM})?", re.I)


def english_times(text: str) -> Iterator[Edit]:
    # In words, "wake me up at seven am" can be taken for "is it already seven".
    for found in WHOLE_HOUR.finditer(text):
        hour = _value(found["hour"])
        if found["half"] and (found["oclock"] or _context(found).calls_for_one_time):
            yield clock_edit(found, hour, None)
        elif found["oclock"] and _context(found).calls_for_one_time:
            yield Edit(*found.span("hour"), str(hour))
    for pattern, tens in (OH_MINUTES, 0), (FORTY, 4):
        for found in filter(_is_expected, pattern.finditer(text)):
            yield clock_edit(found, _value(found["hour"]), f"{tens}{_value(found['minutes'])}")
    for found in filter(_is_expected, SPELLED.finditer(text)):
        hour, minutes = _value(found["hour"]), _value(found["minutes"])
        is_misread = found["half"].lower() == "p" or hour == 12
        if is_misread and minutes < 60:
            yield clock_edit(found, hour, str(minutes))
    for found in PAST_OR_TO.finditer(text):
        hour, minutes = _value(found["hour"]), _value(found["minutes"])
        if found["side"].lower() == "past":
            if _is_expected(found):
                yield clock_edit(found, hour, f"{minutes:02}")
        elif _counts_back(found):
            yield clock_edit(found, hour - 1 or 12, str(60 - minutes))


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    return PARTS_OF_AN_HOUR.get(number.lower()) or value_of(number)


def _context(found: re.Match[str]) -> Context:
    words = clock_words("en")
    assert words
    return Context.of(found, words)


def _is_expected(found: re.Match[str]) -> bool:
    """Not "room one oh one"."""
    context = _context(found)
    is_led_up_to = context.is_announced or context.dates_an_event or context.is_alone
    if found["half"]:
        return is_led_up_to or not context.mentions(context.words.span)
    return is_led_up_to and context.ends_like_a_time


def _counts_back(found: re.Match[str]) -> bool:
    """Not a range, as in "open 5 to 9 pm"; nor "ten to 12 pm", which is in the other half-day."""
    context, minutes = _context(found), found["minutes"].lower()
    if minutes == "half" or (found["half"] and _value(found["hour"]) == 12):
        return False
    if minutes == "quarter":
        return _is_expected(found)
    is_one_time = context.calls_for_one_time and not context.mentions(context.words.span)
    return is_one_time and _is_expected(found)
