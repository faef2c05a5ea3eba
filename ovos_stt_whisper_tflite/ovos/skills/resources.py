"""A skill's intents, entities and vocabularies, wherever they were found, and their lessons."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ...bias.lessons import Lesson
from ...errors import LanguageError
from ...languages import parse_language
from .notices import log_once

MAX_BYTES = 50_000_000  # from the disk, and again from the bus; 30 skills take 1.3 MB a language
BYTES_PER_LINE = 60  # what Python adds to each
BYTES_PER_RESOURCE = 500

Lines = tuple[str, ...]


class Kind(StrEnum):
    INTENT = ".intent"
    ENTITY = ".entity"
    VOCABULARY = ".voc"
    MEDIA = ".csv"


class Key(NamedTuple):
    skill: str
    code: str | None
    kind: Kind
    name: str  # in lower case, with no skill, suffix or hash
    region: str = ""  # on the bus, so that registering for en-GB does not replace en-US


class Resources:
    """Lines by key, each once, within `MAX_BYTES`."""

    def __init__(self) -> None:
        self.lines: dict[Key, dict[str, None]] = {}
        self.is_full = False
        self._bytes = 0

    def add(self, key: Key, lines: Iterable[str]) -> None:
        known = self.lines.get(key, {})
        new = dict.fromkeys(line for line in lines if line not in known)
        if not new:
            return
        size = _size(new) + (0 if known else BYTES_PER_RESOURCE)
        self.is_full = self._bytes + size > MAX_BYTES
        if self.is_full:
            limit = f"{MAX_BYTES // 1_000_000} MB"
            log_once("size", f"the skills' sentences take over {limit}; some are left out")
            return
        self._bytes += size
        self.lines.setdefault(key, {}).update(new)

    def remove(self, key: Key) -> None:
        if lines := self.lines.pop(key, None):
            self._bytes -= _size(lines) + BYTES_PER_RESOURCE


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + BYTES_PER_LINE for line in lines)


@lru_cache(maxsize=512)
def code_of(tag: str) -> str | None:
    try:
        return parse_language(tag).code
    except LanguageError:
        return None


def meaningful(lines: Iterable[str]) -> Lines:
    stripped = (line.strip() for line in lines)
    return tuple(line for line in stripped if line and not line.startswith("#"))


def plain(text: str) -> str:
    """With nothing that a template would take for syntax."""
    return " ".join(re.sub(r"[()\[\]{}<>|#\\]", " ", text).split())


def as_lessons(resources: Iterable[tuple[Key, Lines]]) -> list[Lesson]:
    """One for each skill and language. A key may come more than once."""
    groups: dict[tuple[str, str | None], dict[Key, Lines]] = defaultdict(dict)
    for key, lines in resources:
        group = groups[key.skill, key.code]
        group[key] = group.get(key, ()) + lines
    lessons = [_lesson(skill, code, group) for (skill, code), group in groups.items()]
    return sorted(lessons, key=lambda lesson: (lesson.source, lesson.code or ""))


def _lesson(skill: str, code: str | None, group: Mapping[Key, Lines]) -> Lesson:
    def lines_of(*kinds: Kind) -> Lines:
        return _distinct(group[key] for key in sorted(group) if key.kind in kinds)

    templates = lines_of(Kind.INTENT)
    if not templates:  # the bus may tell of a skill's entities, but not of its sentences
        return Lesson(skill, code, keywords=lines_of(Kind.ENTITY, Kind.VOCABULARY, Kind.MEDIA))

    text = "\n".join(line for lines in group.values() for line in lines if "<" in line)
    referred_to = {name.strip().lower() for name in re.findall(r"<([^<>\n]+)>", text)}
    entities: dict[str, Lines] = {}
    for key in sorted(group):
        if key.kind is Kind.ENTITY or (key.kind is Kind.VOCABULARY and key.name in referred_to):
            entities[key.name] = _distinct([entities.get(key.name, ()), group[key]])
    keywords = lines_of(Kind.VOCABULARY, Kind.MEDIA)
    # Padatious favours an entity's values, but matches without them.
    return Lesson(skill, code, templates, entities, keywords, entities_are_examples=bool(entities))


def _distinct(lists: Iterable[Lines]) -> Lines:
    return tuple(dict.fromkeys(chain.from_iterable(lists)))
