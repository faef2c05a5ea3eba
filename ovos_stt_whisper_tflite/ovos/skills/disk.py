"""What the skills on this machine expect to hear, going by their files."""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from ovos_config.locations import get_xdg_cache_save_path, get_xdg_data_save_path

from ...bias.lessons import Lesson
from .files import read_lines, read_media
from .installed import RESOURCE_FOLDERS, children, resource_folder, skill_folders
from .notices import log_once
from .resources import Key, Kind, Lines, Resources, as_lessons, code_of

MAX_FILES = 10_000  # of any kind, with folders, under one language's folder of one skill
TEMPLATE_SUFFIXES = (Kind.INTENT, Kind.ENTITY, Kind.VOCABULARY)
# No skills, but their phrases are whole commands. Alpha has them in .voc files.
BUILT_IN = {
    "ovos-core": ("ovos_core.intent_services", ("stop", "global_stop")),
    "ovos-utterance-plugin-cancel": ("ovos_utterance_plugin_cancel", ("cancel",)),
}


def installed_lessons(codes: Collection[str]) -> list[Lesson]:
    return as_lessons(installed_resources(codes).items())


def installed_resources(codes: Collection[str]) -> dict[Key, Lines]:
    resources = Resources()
    try:
        for key, path in _all_files(codes):
            resources.add(key, read_media(path) if key.kind is Kind.MEDIA else read_lines(path))
            if resources.is_full:
                break
    except (AttributeError, TypeError) as error:
        log_once("config", f"cannot find the skills; check `skills` in the config ({error})")
    return {key: tuple(lines) for key, lines in resources.lines.items()}


def _all_files(codes: Collection[str]) -> Iterator[tuple[Key, Path]]:
    for source, (module, names) in BUILT_IN.items():
        if folder := resource_folder(module):
            for key, path in _own_files(source, folder, codes):
                if key.name in names:
                    yield key._replace(kind=Kind.INTENT), path

    skills = skill_folders()
    for skill, folder in skills.items():
        overrides = dict(_overrides(skill, codes))
        yield from overrides.items()
        for key, path in _own_files(skill, folder, codes):
            if key not in overrides:
                yield key, path
    yield from _media_tables(skills)  # last, since a library of music may reach the limit


def _own_files(skill: str, folder: Path, codes: Collection[str]) -> Iterator[tuple[Key, Path]]:
    for name in RESOURCE_FOLDERS:
        for language in children(folder / name):
            code = code_of(language.name)
            if code in codes:
                yield from ((_key(skill, code, path), path) for path in _templates_under(language))


def _overrides(skill: str, codes: Collection[str]) -> Iterator[tuple[Key, Path]]:
    """The user's files replace those of the same name; outside a language's folder, in all."""
    folder = Path(get_xdg_data_save_path(), "resources", skill)
    for path in _templates_under(folder):
        named = next(filter(None, map(code_of, path.relative_to(folder).parent.parts)), None)
        yield from ((_key(skill, code, path), path) for code in codes if named in (code, None))


def _media_tables(skills: Collection[str]) -> Iterator[tuple[Key, Path]]:
    """Media skills leave their longer lists of names here. The bus never repeats them."""
    for path in children(Path(get_xdg_cache_save_path(), "OCP")):
        owners = [skill for skill in skills if path.name.startswith(f"{skill}_")]
        if owners and path.suffix == Kind.MEDIA:
            skill = max(owners, key=len)
            yield Key(skill, None, Kind.MEDIA, path.stem.removeprefix(f"{skill}_").lower()), path


def _templates_under(folder: Path) -> list[Path]:
    everything = (
        os.path.join(parent, name)
        for parent, folders, files in os.walk(folder)
        for name in (*files, *(f"{inner}{os.sep}" for inner in folders))
    )
    paths = list(islice(everything, MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        log_once(str(folder), f"{folder} has over {MAX_FILES:,} files; some are left out")
    templates = (Path(path) for path in sorted(paths) if path.endswith(TEMPLATE_SUFFIXES))
    return [path for path in templates if not path.name.startswith(".")]


def _key(skill: str, code: str | None, path: Path) -> Key:
    return Key(skill, code, Kind(path.suffix), path.stem.lower())
