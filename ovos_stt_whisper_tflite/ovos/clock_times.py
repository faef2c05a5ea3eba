"""Finds times of day in digits, and writes them as "7:30 am", the form that OVOS reads.

Whisper writes "7.30", "730" and "7-30" for prices, frequencies and ranges too. So a number is
rewritten only where the words around it show it to be a time.
"""

import re
from collections.abc import Iterator
from functools import cache

from ..bias.respelling import Edit
from .clock_words import NEVER, ClockWords, Context, clock_words

MERIDIEM = r"(?P<half>[ap])(?:\.|\s*)m\b\.?"
LONE_MERIDIEM = re.compile(r"\b(?P<half>[ap])\.m\b\.?", re.IGNORECASE)  # after "seven", say
QUARTERS = ("15", "30", "45")


def digit_times(text: str, code: str) -> Iterator[Edit]:
    """`text` has white space for its punctuation."""
    if not (words := clock_words(code)):
        return
    for found in _number_pattern(words).finditer(text):
        context = Context.of(found, words)
        if _is_a_time(found, context):
            yield clock_edit(found, int(found["hour"]), found["minute"], context.best_mark)
    if words.has_meridiem:
        for found in LONE_MERIDIEM.finditer(text):
            yield Edit(*found.span(), f"{found['half'].lower()}m")


@cache
def _number_pattern(words: ClockWords) -> re.Pattern[str]:
    meridiem = MERIDIEM if words.has_meridiem else f"(?P<half>{NEVER})"  # "am" is a German word
    return re.compile(
        r"(?<![\w$€£#+.])(?<!\d[-,:/])(?P<hour>[01]?[0-9]|2[0-3])"
        rf"(?:(?P<mark>[-.,:]|\s*{words.hour_word}\s*|\s*)(?P<minute>[0-5][0-9]))?(?![-.,:/]?\d)"
        rf"(?:[\s-]*{meridiem}|\s*(?P<hour_word>{words.hour_word})|(?!\w))",
        re.IGNORECASE,
    )


def _is_a_time(found: re.Match[str], context: Context) -> bool:
    words, hour, minute, mark = context.words, int(found["hour"]), found["minute"], found["mark"]
    if mark == "" and hour == 1 and minute < "10":
        return False  # Whisper writes "105" for both 1:05 and 10:05; the skill had better ask
    if found["half"]:
        is_frequency = mark == "" and context.mentions(words.station)
        is_in_doubt = is_frequency or _may_be_two_hours(found, last_hour=12)
        return hour <= 12 and (not is_in_doubt or context.calls_for_one_time)
    if minute and context.goes_on_with(words.after):
        is_in_doubt = _may_be_two_hours(found, last_hour=24)
        return not is_in_doubt or context.calls_for_one_time
    return _is_a_time_by_its_context(found, context)


def _is_a_time_by_its_context(found: re.Match[str], context: Context) -> bool:
    words, hour, minute, mark = context.words, int(found["hour"]), found["minute"], found["mark"]
    if context.goes_on_with(words.unit):
        return False
    if not minute:  # "om 7 uur"
        return bool(found["hour_word"]) and context.dates_an_event and context.ends_like_a_time
    if context.is_alone:  # the answer to "for when?", but not "3.14"
        return mark == "." and 1 <= hour <= 12 and minute in QUARTERS
    if mark == "." or mark.strip().isalpha():
        return context.is_announced or context.dates_an_event
    if _may_be_two_hours(found, last_hour=24) and not context.calls_for_one_time:
        return False
    is_round_or_a_year = mark == "" and (minute == "00" or hour > 12)
    return context.is_announced and context.ends_like_a_time and not is_round_or_a_year


def _may_be_two_hours(found: re.Match[str], last_hour: int) -> bool:
    """As in "from 9-11 am", or a day and an hour as in "May 5, 10 am"."""
    is_loose = bool(found["mark"]) and found["mark"].strip() in ("", "-")
    return is_loose and 10 <= int(found["minute"]) <= last_hour


def clock_edit(found: re.Match[str], hour: int, minute: str | None, mark: str = ":") -> Edit:
    """Replaces all of `found`, whose group "half" is that of MERIDIEM."""
    if half := found["half"]:
        clock = f"{hour}:{minute}" if minute else str(hour)
        return Edit(*found.span(), f"{clock} {half.lower()}m")
    return Edit(*found.span(), f"{hour}{mark}{minute or '00'}")
