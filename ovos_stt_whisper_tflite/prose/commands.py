"""Finds the spoken commands in a phrase's text."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product

from ..letters import WORD, fold, folded_words
from ..word_lists import word_lists

LINE, PARAGRAPH, SCRATCH = "line", "paragraph", "scratch"
MOST_WORDS = 4
CLAUSE_END = re.compile("[.,;:?!…]")


@dataclass(frozen=True)
class Command:
    action: str  # LINE, PARAGRAPH, SCRATCH, or the mark to write


class Commands:
    """Those of one language."""

    def __init__(self, table: dict[str, list[str]]) -> None:
        spoken = dict(table)
        self._not_after = set(map(fold, spoken.pop("not_after", ())))
        self._not_before = set(map(fold, spoken.pop("not_before", ())))
        self._before_verbs = set(spoken.pop("before_verbs", ()))
        misheard_commas = spoken.pop("comma_before_break", [])
        self.forms = [form for forms in spoken.values() for form in forms]
        # Without spaces, as Whisper may write "newline".
        self._meanings = {
            _key(form): [Command(action)] for action, forms in spoken.items() for form in forms
        }
        for comma, action in product([*spoken[","], *misheard_commas], (LINE, PARAGRAPH)):
            for form in spoken[action]:
                self._meanings[_key(comma + form)] = [Command(","), Command(action)]

    def split(self, text: str) -> list[str | Command]:
        """The commands, and any words around them with all of their marks."""
        words, done = list(re.finditer(WORD, text)), 0
        items: list[str | Command] = []
        for first, word in enumerate(words):
            if word.start() >= done and (found := self._longest(text, words, first)):
                commands, stop = found
                items += [text[done : word.start()], *commands]
                done = stop
        items.append(text[done:])
        return [item for item in items if isinstance(item, Command) or re.search(r"\w", item)]

    def _longest(
        self, text: str, words: list[re.Match[str]], first: int
    ) -> tuple[list[Command], int] | None:
        """What is commanded from that word on, and where in the text that stops."""
        for last in reversed(range(first, min(first + MOST_WORDS, len(words)))):
            start, stop = words[first].start(), words[last].end()
            commands = self._meanings.get(_key(text[start:stop]))
            if not commands or re.search("[.?!]", text[start:stop]):
                continue
            after = "" if self._longest(text, words, last + 1) else text[stop:]
            is_meant = self._is_meant(commands[0].action, text[:start], after)
            return (commands, stop) if is_meant else None
        return None

    def _is_meant(self, action: str, before: str, after: str) -> bool:
        """Or else the words are ordinary ones, going by their neighbours in the clause."""
        earlier = folded_words(CLAUSE_END.split(before)[-1])[::-1]
        later = CLAUSE_END.split(after)[0].split()
        previous, following = "".join(earlier[:1]), "".join(later[:1])
        if previous in self._not_after:
            return False
        if action == SCRATCH:  # a mistake would delete text
            return not following and previous not in self._before_verbs
        if action == "," or not following:
            return True
        # "The Roman period was long", "Punkt 12".
        has_article = "".join(earlier[1:2]) in self._not_after
        is_noun = has_article and following[0].islower()
        is_of_a_number = action == "." and following[0].isdigit()
        return not (is_noun or is_of_a_number or fold(following) in self._not_before)


@cache
def commands_by_language() -> dict[str, Commands]:
    return {code: Commands(table) for code, table in word_lists(__file__).items()}


def _key(text: str) -> str:
    return "".join(folded_words(text))
