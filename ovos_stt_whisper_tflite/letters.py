"""What counts as the same letters and words, whatever the case, accents or punctuation."""

import re
import string
import unicodedata

SEPARATORS = (string.whitespace + string.punctuation).encode()

# To `re`, the vowel signs of Hindi, Thai and the like are not letters.
_SIGNS = "".join(c for c in map(chr, range(0x300, 0x1B00)) if unicodedata.category(c)[0] == "M")
_SYLLABLES = "\u3041-\u30fa\u30fc-\u9fff\uac00-\ud7a3"  # names join these with no space between
_LETTER = rf"(?:[^\W_{_SYLLABLES}]|[{_SIGNS}+#])"  # C++ is not C
WORD = rf"[{_SYLLABLES}]|{_LETTER}+(?:['’]{_LETTER}+)*"  # slow to compile, and not always needed


def letters_of(piece: bytes) -> bytes:
    """Lowercase, without spaces or punctuation. A token may hold only part of a character."""
    return piece.lower().translate(None, SEPARATORS)


def fold(text: str) -> str:
    """Without case, or the accents of Latin letters."""
    decomposed = unicodedata.normalize("NFD", text.casefold().replace("’", "'"))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", decomposed))


def folded_words(text: str) -> list[str]:
    return re.findall(WORD, fold(text))
