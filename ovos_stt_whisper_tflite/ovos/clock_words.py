"""What the words around a number say about it, going by the lists in clock_words.toml."""

import re
from dataclasses import dataclass
from functools import cache

from ..word_lists import word_lists

NEVER = "(?!)"
EARLIER_TIME = r"\d\d?[.:]\d\d\s+to"  # in "move the alarm from 7.30 to 8.15"
REACH = 80  # characters on each side of a number


@dataclass(frozen=True)
class ClockWords:
    has_meridiem: bool
    mark: str
    hour_word: str  # a pattern's source
    # To search the text before a number.
    before: re.Pattern[str]
    alarm_request: re.Pattern[str]
    at: re.Pattern[str]
    lead: re.Pattern[str]
    # To match the text after it.
    after: re.Pattern[str]
    label: re.Pattern[str]
    unit: re.Pattern[str]
    sequel: re.Pattern[str]
    # To search the text around it.
    daypart: re.Pattern[str]
    event: re.Pattern[str]
    quantity: re.Pattern[str]
    span: re.Pattern[str]
    station: re.Pattern[str]


@dataclass(frozen=True)
class Context:
    """What the words on each side say about a number."""

    words: ClockWords
    before: str
    after: str

    @classmethod
    def of(cls, found: re.Match[str], words: ClockWords) -> "Context":
        text, (start, stop) = found.string, found.span()
        return cls(words, text[max(0, start - REACH) : start], text[stop : stop + REACH])

    @property
    def is_alone(self) -> bool:
        return not (self.before + self.after).strip()

    @property
    def follows_at(self) -> bool:
        return bool(self.words.at.search(self.before))

    @property
    def is_announced(self) -> bool:
        """As by "klokken", or "set an alarm for"."""
        return any(p.search(self.before) for p in (self.words.before, self.words.alarm_request))

    @property
    def dates_an_event(self) -> bool:
        opens_with_at = self.words.at.match(self.before.lstrip())
        is_timed = opens_with_at or (self.follows_at and self.mentions(self.words.event))
        is_labelled = self.goes_on_with(self.words.label) and self.words.lead.search(self.before)
        return bool(is_timed or is_labelled) and not self.mentions(self.words.quantity)

    @property
    def calls_for_one_time(self) -> bool:
        return self.follows_at or (self.is_announced and not self.mentions(self.words.span))

    @property
    def ends_like_a_time(self) -> bool:
        return self.goes_on_with(self.words.sequel)

    @property
    def best_mark(self) -> str:
        return ":" if self.mentions(self.words.daypart) else self.words.mark

    def goes_on_with(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.after))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.before) or pattern.search(self.after))


@cache
def clock_words(code: str) -> ClockWords | None:
    lists = word_lists(__file__)
    if code not in lists:
        return None
    shared, own = lists["all"], lists[code]

    def any_of(*keys: str) -> str:
        listed = ",".join(table.get(key, "") for table in (shared, own) for key in keys)
        words = [_word_pattern(word.strip()) for word in listed.split(",") if word.strip()]
        return f"(?:{'|'.join(words) or NEVER})"

    def pattern(source: str) -> re.Pattern[str]:
        return re.compile(source, re.IGNORECASE)

    links = rf"(?:[\s-]+(?:{any_of('links', 'at')}|{EARLIER_TIME}))*"
    return ClockWords(
        has_meridiem=own.get("meridiem", False),
        mark=own.get("mark", ":"),
        hour_word=any_of("hours"),
        before=pattern(rf"\b{any_of('before')}\s+$"),
        alarm_request=pattern(rf"\b{any_of('alarms')}{links}\s+$"),
        at=pattern(rf"\b{any_of('at')}\s+$"),
        lead=pattern(rf"^\s*$|\b{any_of('leads')}\s+$"),
        after=pattern(rf"[\s-]*{any_of('after')}"),
        label=pattern(rf"\s+{any_of('labels')}"),
        unit=pattern(rf"[\s-]*{any_of('units')}"),
        sequel=pattern(rf"\s*$|\s+{any_of('sequels')}"),
        daypart=pattern(rf"\b{any_of('dayparts')}"),
        event=pattern(rf"\b{any_of('alarms', 'events')}"),
        quantity=pattern(rf"\b{any_of('quantities')}"),
        span=pattern(rf"\b{any_of('spans')}"),
        station=pattern(rf"\b{any_of('stations')}"),
    )


def _word_pattern(word: str) -> str:
    """It may run into a digit, as the "h" of "7h30" does, but not into a letter."""
    spaced = r"\s+".join(map(re.escape, word.removesuffix("*").split()))
    return spaced + (r"\w*" if word.endswith("*") else r"(?![^\W\d])")
