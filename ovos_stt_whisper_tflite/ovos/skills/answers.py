"""The likely answers to what a skill has said: yes and no, and the options that it names."""

import re
from collections.abc import Iterable

from ...marks import QUESTION_MARKS
from ...word_lists import word_lists
from .resources import Lines, plain

MAX_OPTION_WORDS = 15
LEAD_OPTION_WORDS = 3  # "Would you like green tea or coffee?" hides where its first option begins
COMMA = r"[,;:](?!\d)|[،、，]"
PUNCTUATION = ' .,!?¿¡？؟。"“”„«»'


def yes_and_no(code: str) -> Lines:
    return _words(code, "yes") + _words(code, "no")


def listed_options(text: str, code: str) -> Lines:
    """Of a bare list, as `ask_selection` speaks it before its question: "tea, milk or juice?"."""
    parts = re.split(f"{COMMA}|{_or(code)}", text)
    return _tidy(parts) if len(parts) > 1 and text.endswith(QUESTION_MARKS) else ()


def numbered_option(text: str) -> Lines:
    """The number and the option, if this may be a line of a numbered list: "two, coffee"."""
    match = re.fullmatch(r"(\w+(?:[ -]\w+)?), (.+)", text)
    return _tidy(match.groups()) if match else ()


def asked_options(text: str, code: str) -> Lines:
    """Of a question in prose: "It is ready. Shall I save it or send it?"."""
    options: list[str] = []
    for sentence in re.split(r"(?<=[.!?])\s", text):
        lead, *rest = re.split(_or(code), sentence)
        if rest:
            for part in re.split(COMMA, lead):
                options += [" ".join(part.split()[-n:]) for n in range(1, LEAD_OPTION_WORDS + 1)]
            options += re.split(COMMA, ", ".join(rest))
    return _tidy(options)


def _tidy(options: Iterable[str]) -> Lines:
    texts = (plain(option).strip(PUNCTUATION) for option in options)
    return tuple(dict.fromkeys(text for text in texts if 0 < len(text.split()) <= MAX_OPTION_WORDS))


def _or(code: str) -> str:
    words = _words(code, "or")
    return rf"\s(?:{'|'.join(words)})\s" if words else "(?!)"


def _words(code: str, meaning: str) -> Lines:
    listed = word_lists(__file__).get(code, {}).get(meaning)
    return tuple(listed.split(", ")) if listed else ()
