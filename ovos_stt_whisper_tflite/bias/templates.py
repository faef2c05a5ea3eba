"""OVOS's template syntax: `(a|b)`, `[optional]`, `{slot}`, `{type:slot}` and `<vocabulary>`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import SettingsError

MAX_NESTING = 20
CLOSERS = {"(": ")", "[": "]"}
SYNTAX = re.compile(r"(\{\{?[^{}()[\]|]*\}\}?|<[^\W\d][\w.-]*>|[()[\]{}|]|(?<!\S)(?:#+|:0)(?!\S))")


class TemplateError(SettingsError):
    """A template cannot be parsed."""


class Slot(NamedTuple):
    name: str  # in lower case; empty if it has none
    is_number: bool = False
    is_vocabulary: bool = False


class Choice(NamedTuple):
    options: tuple[Template, ...]


Template = tuple[str | Slot | Choice, ...]


def parse(line: str) -> Template:
    outer: list[tuple[str, list[list[str | Slot | Choice]]]] = []
    options: list[list[str | Slot | Choice]] = [[]]
    for n, part in enumerate(SYNTAX.split(line)):
        if n % 2 == 0:
            options[-1] += [part] if part else []
        elif part in CLOSERS:
            if len(outer) == MAX_NESTING:
                raise TemplateError(f"its brackets nest over {MAX_NESTING} deep")
            outer.append((part, options))
            options = [[]]
        elif part in CLOSERS.values():
            if not outer or CLOSERS[outer[-1][0]] != part:
                raise TemplateError(f"its {part!r} has no partner")
            group = Choice(tuple(map(tuple, [*options, []] if part == "]" else options)))
            _, options = outer.pop()
            options[-1].append(group)
        elif part == "|":
            options.append([])
        else:
            options[-1].append(_slot(part))
    if outer:
        raise TemplateError(f"its {outer[-1][0]!r} is never closed")
    return tuple(options[0]) if len(options) == 1 else (Choice(tuple(map(tuple, options))),)


def _slot(part: str) -> Slot:
    if part in "{}":
        raise TemplateError(f"its {part!r} has no partner")
    if part[0] in "#:":  # Padatious's marks for a number, and for any word
        return Slot("", is_number=part[0] == "#")
    kind, _, name = part.strip("{}<>").lower().rpartition(":")
    return Slot(name.strip(), is_number=kind.strip() == "number", is_vocabulary=part[0] == "<")


def slot_names(line: str) -> list[str]:
    return [_slot(part).name for part in SYNTAX.findall(line) if part[0] in "{<"]


def count_sentences(template: Template) -> int:
    """How many it stands for, with each slot as one."""
    count = 1
    for item in template:
        if isinstance(item, Choice):
            count *= sum(map(count_sentences, item.options))
    return count


def phrases(template: Template) -> Iterator[str]:
    """The runs of words between its slots, in every form. See `count_sentences` first."""
    for form in _forms(template):
        yield from filter(None, (" ".join(run.split()) for run in form.split("\0")))


def _forms(template: Template) -> list[str]:
    forms = [""]
    for item in template:
        if isinstance(item, Choice):
            endings = [form for option in item.options for form in _forms(option)]
        else:
            endings = ["\0" if isinstance(item, Slot) else item]
        forms = [start + ending for start in forms for ending in endings]
    return forms
