"""The syntax of a vocabulary entry: a term, or how it is spoken, an arrow, and the term."""

import re
from typing import NamedTuple

# As people type one: ->, -->, =>, and what a word processor makes of them. Not "<->".
ARROW = re.compile(r"(?<![-–—=<])[-–—=]+>|[→⇒]")
QUOTED = re.compile(r"""["“„][^"“”„]*["”“]|'[^']*'""")


class Entry(NamedTuple):
    term: str
    spoken: str | None = None

    @classmethod
    def parse(cls, line: str) -> "Entry":
        """A line with several arrows is a title, such as a medley's."""
        sides = ARROW.split(line)
        if len(sides) != 2:
            return cls(line)
        spoken, term = map(_unquoted, sides)
        return cls(term, spoken)


def _unquoted(side: str) -> str:
    side = side.strip()
    return side[1:-1].strip() if QUOTED.fullmatch(side) else side
