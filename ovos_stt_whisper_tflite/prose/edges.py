"""The two ends of a phrase, which depend on its neighbours: the capital, and the closing mark."""

import re

from ..abbreviations import leads_on
from ..bias.respelling import Respeller
from ..languages import DOTLESS_I_CODES
from ..letters import WORD
from ..marks import STOPS

MARKS = " .,;:?!…—–-。，、；：？！।۔؟،"
ELLIPSES = ("...", "…")
COMMA_MARKS = (",", "，", "、", "،")
# By Whisper's code. None is added where a language has no full stop, or Whisper seldom writes it.
OWN_FULL_STOPS = {
    **dict.fromkeys(("zh", "yue", "ja"), "。"),
    **dict.fromkeys(("hi", "bn", "ne", "pa"), "।"),
    **dict.fromkeys(("th", "lo", "km", "my", "bo", "am", "hy", "ur"), ""),
}
COMMAS = {"zh": "，", "yue": "，", "ja": "、", "ar": "،", "fa": "،", "ur": "،"}
LEADING_MARKS = re.compile(r"^(?:\.{2,}|[\s,;:?!…—–，、]|[.-](?!\w))+")  # not of "-5" or ".NET"
SENTENCE_BREAK = re.compile(rf"(?<!\.)(?:[.?!](?= [^a-z])|(?![.?!])[{''.join(STOPS)}])")
DOTTED = re.compile(r"\b(?:[^\W\d]\.){2,}$")  # "p.m."
TURKIC_CASES = {("i", True): "İ", ("İ", False): "i", ("I", False): "ı"}


def without_marks(text: str, code: str) -> tuple[str, str]:
    """The words, and the mark that closed them as a sentence, if one did. "..." does not."""
    text = LEADING_MARKS.sub("", text).rstrip()
    if DOTTED.search(text) or leads_on(text, code):
        return text, ""
    words = text.rstrip(MARKS)
    mark = text[len(words) :]
    return words, mark if mark.endswith(STOPS) and not mark.endswith("..") else ""


def cut_at_ellipses(text: str) -> list[str]:
    """They stand for a pause within the phrase. Each stays with the words after it."""
    return re.split(r"(?<=\w)(?=(?:\.{3}|…) ?\w)", text)


def opens_with_stop(text: str) -> bool:
    return text.lstrip().startswith(STOPS)


def without_last_sentence(text: str, code: str) -> str:
    ends = (found.end() for found in SENTENCE_BREAK.finditer(text.rstrip(MARKS)))
    return text[: max((end for end in ends if not leads_on(text[:end], code)), default=0)]


def ends_in(text: str, marks: str | tuple[str, ...]) -> bool:
    """Even within quotes or brackets."""
    return text.rstrip("\"'”“»」』)").endswith(marks)


def full_stop_after(words: str, code: str) -> str:
    return "" if ends_in(words, STOPS) else OWN_FULL_STOPS.get(code, ".")


def with_case(words: str, capital: bool, code: str, respeller: Respeller) -> str:
    """Sets the first letter's, unless the word has its own: "I", "NASA", "iPhone", or a term."""
    first = re.search(WORD, words)
    if not first:
        return words
    word, letter = first[0], first[0][0]
    is_pronoun = code == "en" and re.split("['’]", word)[0] == "I"
    is_term = any(edit.start <= first.start() for edit in respeller.edits(words, code))
    if is_pronoun or is_term or word[1:] != word[1:].lower():
        return words
    if code in DOTLESS_I_CODES:
        letter = TURKIC_CASES.get((letter, capital), letter)
    letter = letter.title() if capital else letter.lower()
    return words[: first.start()] + letter + words[first.start() + 1 :]
