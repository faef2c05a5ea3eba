"""Reads the user's own sentences: the listed ones, and files or folders of them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

from ..errors import LanguageError, LimitError, SettingsError
from ..languages import parse_language
from .lessons import Lesson
from .lines import file_lines, tidy
from .templates import TemplateError, parse, slot_names

MAX_LINES = 200_000
MAX_LINE_LENGTH = 10_000
MAX_FOLDER_ENTRIES = 20_000
VALUE_SUFFIXES = (".entity", ".voc")
SUFFIXES = (".intent", ".txt", *VALUE_SUFFIXES)
LANGUAGE_PARENTS = ("locale", "vocab")  # as in a skill


class SentenceFile(NamedTuple):
    path: Path
    code: str | None = None  # of the language that its folder is named for


def find_files(paths: Iterable[Path]) -> Iterator[SentenceFile]:
    for path in paths:
        yield from _files_under(path) if path.is_dir() else [SentenceFile(path)]


def _files_under(top: Path) -> Iterator[SentenceFile]:
    entries = 0
    for folder, subfolders, names in os.walk(top):
        entries += len(subfolders) + len(names)
        if entries > MAX_FOLDER_ENTRIES:
            raise LimitError(
                f"{top} holds over {MAX_FOLDER_ENTRIES:,} files; name a smaller folder"
            )
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        code = _language_of(Path(folder))
        for name in sorted(names):
            is_list = name.lower().endswith(SUFFIXES) and not name.startswith(".")
            if is_list and (path := Path(folder, name)).is_file():  # a link may dangle
                yield SentenceFile(path, code)


def _language_of(folder: Path) -> str | None:
    for parent, name in pairwise(folder.absolute().parts):
        if parent in LANGUAGE_PARENTS:
            with suppress(LanguageError):
                return parse_language(name).code
    return None


def read_lessons(listed: Sequence[str], paths: Sequence[Path]) -> list[Lesson]:
    """An .entity or .voc file gives its values to the slots of its name, wherever they are."""
    lines = _lines_by_file(paths)
    values = {file: lines.pop(file) for file in list(lines) if _holds_values(file)}
    entities = _entities(values)
    lessons = []
    if listed:
        templates = tuple(_listed_templates(listed))
        lessons.append(Lesson("the sentences setting", None, templates, entities[None]))
    for file, templates in lines.items():
        own_entities = entities.get(file.code, entities[None])
        lessons.append(Lesson(str(file.path), file.code, templates, own_entities))
    used = {name for lesson in lessons for line in lesson.templates for name in slot_names(line)}
    for file, keywords in values.items():
        if file.path.stem.lower() not in used:
            lessons.append(Lesson(str(file.path), file.code, keywords=keywords))
    return lessons


def _listed_templates(listed: Sequence[str]) -> Iterator[str]:
    for number, line in enumerate(listed, start=1):
        where = f"entry {number} of sentences"
        yield _checked(tidy(line, where, MAX_LINE_LENGTH), where)


def _lines_by_file(paths: Sequence[Path]) -> dict[SentenceFile, tuple[str, ...]]:
    lines, room = {}, MAX_LINES
    for file in dict.fromkeys(find_files(paths)):
        entries = islice(file_lines(file.path, "sentence", MAX_LINE_LENGTH), room + 1)
        lines[file] = tuple(starmap(_checked, entries))
        room -= len(lines[file])
        if room < 0:
            raise LimitError(
                f"sentence_files has over {MAX_LINES:,} lines; use (a|b) and {{slots}}"
            )
    return lines


def _holds_values(file: SentenceFile) -> bool:
    return file.path.suffix.lower() in VALUE_SUFFIXES


def _entities(
    values: Mapping[SentenceFile, tuple[str, ...]],
) -> dict[str | None, dict[str, tuple[str, ...]]]:
    """By language, and then by name."""
    entities: defaultdict[str | None, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for file, lines in values.items():
        name = file.path.stem.lower()
        entities[file.code][name] = entities[file.code].get(name, ()) + lines
    return {code: entities[None] | entities[code] for code in (None, *entities)}


def _checked(line: str, where: str) -> str:
    try:
        parse(line)
    except TemplateError as error:
        raise SettingsError(f"{where} is not a template, as {error}: {line!r:.80}") from None
    return line
