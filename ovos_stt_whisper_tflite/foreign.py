"""Whether a text is in another script or language than the one that was spoken."""

import re
import unicodedata
from functools import cache

from .word_lists import word_lists

# Of another language's commonest words, beyond those of the text's own. One may be a title's.
TELLING_WORDS = 2
TELLING_LETTERS = 3  # of another script; fewer may be symbols, as in μg


def is_foreign(text: str, code: str) -> bool:
    return has_another_script(text, code) or _has_another_language(text, code)


def has_another_script(text: str, code: str) -> bool:
    scripts = _table("scripts")
    own = {script for script, codes in scripts.items() if code in codes} or {"LATIN"}
    named = (unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha())
    found = [script for script in named if script in scripts]
    if found and own.isdisjoint(found):
        return True
    # Names and brands are written in Latin letters in any language.
    return sum(script not in own and script != "LATIN" for script in found) >= TELLING_LETTERS


def _has_another_language(text: str, code: str) -> bool:
    common, words = _table("words"), set(re.findall(r"[^\W\d]+", text.lower()))
    if code not in common:
        return False
    own_count = len(words & common[code])
    most = max(len(words & others) for others in common.values())
    return most - own_count >= TELLING_WORDS and most > 2 * own_count


@cache
def _table(name: str) -> dict[str, frozenset[str]]:
    return {key: frozenset(items.split()) for key, items in word_lists(__file__)[name].items()}
