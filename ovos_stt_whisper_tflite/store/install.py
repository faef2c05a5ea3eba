"""One attempt to install a model: download, build, and move into place in one rename."""

import errno
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..compiler import checkpoint
from ..compiler.build import build
from ..errors import ModelError, ModelNotReadyError
from .bundle import seal
from .catalogue import RemoteFile, Source
from .hub import Repository
from .progress import BUILD_FOLDER, DOWNLOAD_FOLDER, megabytes
from .shelf import Shelf, fingerprint, is_bundle_folder, size_on_disk


@dataclass(frozen=True)
class Installer:
    """Use with the source's lock held."""

    shelf: Shelf
    source: Source
    threads: int
    on_size: Callable[[int], None]
    on_block: Callable[[], None]  # raises to stop the download

    @property
    def _work(self) -> Path:
        return self.shelf.work_folder(self.source.slug)

    def run(self) -> None:
        target = self.shelf.folder / self.source.slug
        if target.exists() and not is_bundle_folder(target):
            raise ModelError(f"{target} holds something else; move it, or set another model_dir")
        self._clear_all_but_downloads()
        try:
            self._install()
        except ModelNotReadyError:
            raise
        except OSError as error:
            self._clear_all_but_downloads()
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise ModelNotReadyError(f"the disk of {self.shelf.folder} is full") from error
            raise
        except (ModelError, ValueError, RuntimeError):  # the checkpoint itself is at fault
            shutil.rmtree(self._work, ignore_errors=True)
            raise
        shutil.rmtree(self._work)

    def _clear_all_but_downloads(self) -> None:
        for path in self._work.glob("*"):
            if path.name != DOWNLOAD_FOLDER:
                shutil.rmtree(path)

    def _install(self) -> None:
        folder = self.source.folder
        if folder is None:
            folder, revision = self._download()
        elif folder.is_dir():
            revision = fingerprint(folder)
            self._check_space(sum(path.stat().st_size for path in folder.glob("*.safetensors")))
        else:
            raise ModelError(f"the model folder {folder} does not exist; check the path")
        built = self._work / BUILD_FOLDER
        built.mkdir(parents=True)
        seal(built, self.source.name, revision, build(folder, built, self.threads))
        # Sources go first, so that no kill can leave them behind an installed bundle.
        shutil.rmtree(self._work / DOWNLOAD_FOLDER, ignore_errors=True)
        self.shelf.replace(self.source.slug, built)

    def _download(self) -> tuple[Path, str]:
        hub = Repository(self.source.repository or "", self.source.revision)
        if not self.source.files and not hub.describe("config.json"):
            raise hub.not_found("it has no config.json")
        downloads = self._work / DOWNLOAD_FOLDER
        folder = downloads / hub.revision
        folder.mkdir(parents=True, exist_ok=True)
        for other in set(downloads.iterdir()) - {folder}:
            shutil.rmtree(other)

        files = self.source.files or self._discover(hub, folder)
        total = sum(file.size or 0 for file in files)
        self.on_size(total)
        # Building takes up to as much again as a 16-bit checkpoint does.
        self._check_space(2 * total - size_on_disk(folder))
        for file in files:
            hub.fetch(file, folder, self.on_block)
        return folder, hub.revision

    def _discover(self, hub: Repository, folder: Path) -> tuple[RemoteFile, ...]:
        """Fetches the small files and checks them, before any weights; returns all the files."""

        def fetch(*names: str) -> list[RemoteFile]:
            found = [file for file in map(hub.describe, names) if file]
            for file in found:
                hub.fetch(file, folder, self.on_block)
            return found

        files = fetch("config.json", "generation_config.json")
        checkpoint.read_config(folder)
        files += fetch("tokenizer.json") or fetch("vocab.json", "added_tokens.json")
        checkpoint.read_description(folder)
        weights = [hub.describe(checkpoint.WEIGHTS_FILE)]
        if not weights[0] and fetch(checkpoint.SHARD_INDEX):
            weights = [hub.describe(name) for name in checkpoint.shard_names(folder)]
        return (*files, *filter(None, weights))

    def _check_space(self, needed: int) -> None:
        free = shutil.disk_usage(self.shelf.folder).free
        if free < needed:
            raise ModelNotReadyError(
                f"the disk of {self.shelf.folder} has {megabytes(free)} free and the install "
                f"needs {megabytes(needed)}; free some space, or set another model_dir"
            )
