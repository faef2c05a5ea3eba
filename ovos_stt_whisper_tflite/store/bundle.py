"""An installed model: a folder that works on any machine. docs/models.md has the format."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ModelError
from ..parakeet.spec import ParakeetSpec
from ..runtime import IntegerGraph, LoadedGraph
from ..whisper.spec import ModelSpec

FORMAT = 2
MANIFEST = "bundle.json"
INTEGERS = "16x8"  # the precision of 16-bit activations and 8-bit weights

Spec = ModelSpec | ParakeetSpec


class Stamp(NamedTuple):
    inode: int
    size: int
    changed_at: int


@dataclass(frozen=True)
class Bundle:
    folder: Path
    format: int
    name: str
    revision: str  # a hub commit, or a local checkpoint's fingerprint
    spec: Spec
    files: dict[str, list[int]]  # size and CRC-32
    stamps: dict[str, Stamp | None]  # by each file's path, from before any of it was read
    precision: str | None = None  # of an export, whose graphs have fixed shapes

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.files.values())

    @property
    def is_whisper(self) -> bool:
        return isinstance(self.spec, ModelSpec)

    @property
    def graph_type(self) -> type[LoadedGraph]:
        return IntegerGraph if self.precision == INTEGERS else LoadedGraph

    def is_intact(self) -> bool:
        """Reads every byte: SD cards rot, and a flipped weight gives wrong words, not an error."""
        try:
            return all(_measure(self.folder / name) == sums for name, sums in self.files.items())
        except OSError:
            return False

    def has_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())

    def was_written_over(self) -> bool:
        """In place, as `cp` does it. A file that was deleted or replaced stays as it was mapped."""
        pairs = ((stamp, _stamp(path)) for path, stamp in self.stamps.items())
        return any(old and new and new.inode == old.inode and new != old for old, new in pairs)


def read_bundle(folder: Path) -> Bundle | None:
    """None if the folder has no readable manifest."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(f"{folder} was built by a newer release; upgrade this package")
        if manifest.pop("crc32") != _manifest_crc(manifest):
            return None
        spec = _spec(manifest["spec"])
        files = manifest["files"]
        stamps = {path: _stamp(path) for path in (str(folder / name) for name in files)}
        name, revision = manifest["name"], manifest["revision"]
        precision = manifest.get("precision")
        return Bundle(folder, manifest["format"], name, revision, spec, files, stamps, precision)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def seal(
    folder: Path,
    name: str,
    revision: str,
    spec: Spec,
    kept: Mapping[str, list[int]] | None = None,
    precision: str | None = None,
) -> None:
    """Writes the manifest that makes a folder a bundle, and flushes it all to the disk.

    `kept` lists the files of a bundle that the folder's own will join or replace.
    """
    files = {**(kept or {}), **{path.name: _measure(path) for path in sorted(folder.iterdir())}}
    manifest = dict(format=FORMAT, name=name, revision=revision, spec=asdict(spec), files=files)
    if precision:
        manifest["precision"] = precision
    (folder / MANIFEST).write_text(json.dumps({**manifest, "crc32": _manifest_crc(manifest)}))
    for path in (*folder.iterdir(), folder):
        flush(path)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _spec(fields: dict[str, Any]) -> Spec:
    is_parakeet = fields.get("family") == ParakeetSpec.family
    return ParakeetSpec(**fields) if is_parakeet else ModelSpec.from_dict(fields)


def _stamp(path: str) -> Stamp | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return Stamp(stat.st_ino, stat.st_size, stat.st_ctime_ns)


def _manifest_crc(manifest: object) -> int:
    return zlib.crc32(json.dumps(manifest, sort_keys=True).encode())


def _measure(path: Path) -> list[int]:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            crc = zlib.crc32(block, crc)
        return [file.tell(), crc]
