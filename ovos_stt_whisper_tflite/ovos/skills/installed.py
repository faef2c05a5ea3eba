"""Finds the folders of the installed skills, and imports none of them."""

import os
from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint, distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ovos_config import Configuration
from ovos_config.locations import get_xdg_data_dirs, get_xdg_data_save_path

from .notices import log_once

MAX_SKILLS = 1000
ENTRY_POINT_GROUPS = ("opm.skill", "ovos.plugin.skill")
RESOURCE_FOLDERS = ("locale", "vocab")


def skill_folders() -> dict[str, Path]:
    """By skill id. As in ovos-core, a skill in a folder replaces a package with the same id."""
    settings = Configuration().get("skills") or {}
    found = dict(_packaged()) | dict(_loose(settings))
    skills = sorted(found.keys() - set(settings.get("blacklisted_skills") or ()))
    if len(skills) > MAX_SKILLS:
        log_once("skills", f"over {MAX_SKILLS:,} skills are installed; some are left out")
    return {skill: found[skill] for skill in skills[:MAX_SKILLS]}


def resource_folder(module: str) -> Path | None:
    """The module's folder if it has resources, or else the nearest package above it that has."""
    package, *inner = module.split(".")
    try:
        spec = find_spec(package)  # given a dotted name, this would import the package
    except (ImportError, ValueError):
        return None
    if not spec:
        return None
    roots = spec.submodule_search_locations or [os.path.dirname(spec.origin or "")]
    for root in filter(None, roots):
        for depth in range(len(inner), -1, -1):
            folder = Path(root, *inner[:depth])
            if any(os.path.isdir(folder / name) for name in RESOURCE_FOLDERS):
                return folder
    return None


def children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        log_once(str(folder), f"skipped the skill folder {folder}: {error.strerror}")
        return []


def _packaged() -> Iterator[tuple[str, Path]]:
    for entry in _entry_points():
        if folder := resource_folder(entry.value.partition(":")[0].strip()):
            yield entry.name, folder


def _entry_points() -> Iterator[EntryPoint]:
    for distribution in distributions():  # one by one, so that a damaged one hides no other
        try:
            entries = distribution.entry_points
        except (OSError, TypeError, ValueError):
            continue
        yield from (entry for entry in entries if entry.group in ENTRY_POINT_GROUPS)


def _loose(settings: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    name = settings.get("directory") or "skills"
    shared = [Path(data, name) for data in reversed(get_xdg_data_dirs())]
    extra = [Path(os.path.expanduser(path)) for path in settings.get("extra_directories") or ()]
    for parent in (*shared, Path(get_xdg_data_save_path(), name), *extra):
        for folder in children(parent):
            if os.path.isfile(folder / "__init__.py"):
                yield folder.name, folder
