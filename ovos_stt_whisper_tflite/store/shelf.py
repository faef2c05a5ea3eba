"""The folder of installed bundles, and of installs under way."""

import fcntl
import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from pathlib import Path

from ..errors import ModelError
from ..whisper.tables import Tables
from .bundle import MANIFEST, Bundle, read_bundle
from .catalogue import Source

WORK_FOLDER = ".work"


@dataclass(frozen=True)
class Shelf:
    folder: Path

    def work_folder(self, slug: str) -> Path:
        return self.folder / WORK_FOLDER / slug

    def find(self, source: Source) -> Bundle | None:
        """The source's bundle if it is installed, whole and current. Uses no network."""
        if source.folder and (source.folder / MANIFEST).exists():
            bundle = read_bundle(source.folder)
            if not bundle or not bundle.is_intact():
                raise ModelError(f"the bundle {source.folder} is damaged; copy it again")
            return bundle
        bundle = read_bundle(self.folder / source.slug)
        if not bundle or (
            source.folder and fingerprint(source.folder) not in ("", bundle.revision)
        ):
            return None
        return bundle if bundle.is_intact() else None

    def bundles(self) -> list[Bundle]:
        """Those that this release can read, without checking that they are whole."""
        found = []
        for manifest in sorted(self.folder.glob(f"*/{MANIFEST}")):
            with suppress(ModelError):
                found.append(read_bundle(manifest.parent))
        return [bundle for bundle in found if bundle]

    def unfinished(self) -> list[Path]:
        return sorted(path for path in self.folder.glob(f"{WORK_FOLDER}/*") if path.is_dir())

    @contextmanager
    def try_lock(self, slug: str) -> Iterator[bool]:
        """Yields whether the lock was got. The system frees it if this process is killed."""
        (self.folder / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
        with (self.folder / WORK_FOLDER / f"{slug}.lock").open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                yield False
            else:
                yield True

    def replace(self, slug: str, built: Path) -> None:
        """Call with the lock held."""
        target = self.folder / slug
        if target.exists():
            target.rename(built.with_name("replaced"))
        built.rename(target)

    def remove(self, slug: str) -> int:
        """Deletes a bundle and any unfinished install of it; returns the bytes freed."""
        folders = [self.work_folder(slug)]
        if is_bundle_folder(self.folder / slug):
            folders.append(self.folder / slug)
        size = sum(map(size_on_disk, folders))
        with self.try_lock(slug) as locked:
            if not locked:
                raise ModelError(f"{slug} is being installed; stop that first")
            for folder in filter(Path.exists, folders):
                shutil.rmtree(folder)
        return size


def is_bundle_folder(folder: Path) -> bool:
    """Whether it is ours to delete: `model_dir` may hold the user's own things too."""
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir()}
    # Not the graphs' names, which other Whisper exports use too.
    ours = names & {MANIFEST, *(f"{table.name}.npy" for table in fields(Tables))}
    return len(ours) > 1 or ours == names


def fingerprint(checkpoint: Path) -> str:
    """Changes when a local checkpoint is saved again; empty once its weights are gone."""
    stats = [(path.name, path.stat()) for path in sorted(checkpoint.glob("*.safetensors"))]
    summary = [(name, stat.st_size, int(stat.st_mtime)) for name, stat in stats]
    return hashlib.sha256(repr(summary).encode()).hexdigest()[:16] if stats else ""


def size_on_disk(folder: Path) -> int:
    total = 0
    with suppress(OSError):  # an install may be moving its files
        for path in folder.rglob("*"):
            total += path.stat().st_size if path.is_file() else 0
    return total
