"""Numbers in English words that OVOS misreads: it takes "a hundred and fifty" for 50."""

import re
from collections.abc import Iterator

from ..bias.respelling import Edit

UNITS = "one|two|three|four|five|six|seven|eight|nine"
TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
VALUES = {
    **dict(zip(f"{UNITS}|{TEENS}".split("|"), range(1, 20), strict=True)),
    **dict(zip(TENS.split("|"), range(20, 100, 10), strict=True)),
}
FROM_TEN = rf"(?:{TENS})(?:[ -](?:{UNITS}))?|{TEENS}"
HUNDREDS = re.compile(
    rf"(?<![\w-])(?<!between )(?<!thousand )(?P<hundreds>a|{UNITS}) hundred and "
    rf"(?P<rest>(?>(?:{FROM_TEN}|{UNITS})\b))"
    r"(?!-| (?:hundred|thousand|million|point))",
    re.I,
)


def english_numbers(text: str) -> Iterator[Edit]:
    for found in HUNDREDS.finditer(text):
        hundreds = VALUES.get(found["hundreds"].lower(), 1)
        yield Edit(*found.span(), str(100 * hundreds + value_of(found["rest"])))


def value_of(words: str) -> int:
    """Under a hundred."""
    return sum(VALUES[word] for word in re.split("[ -]", words.lower()))
