"""How far an install has got. It is read from the disk, so any process can follow it."""

from dataclasses import dataclass
from pathlib import Path

from .shelf import size_on_disk

DOWNLOAD_FOLDER = "download"
BUILD_FOLDER = "build"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


@dataclass(frozen=True)
class Progress:
    model: str
    downloaded: int  # bytes
    total: int  # 0 while unknown
    building: bool
    done: bool = False

    def __str__(self) -> str:
        if self.done:
            return f"installed {self.model}"
        if self.building:
            return f"building {self.model}"
        so_far = f"downloading {self.model}: {megabytes(self.downloaded)}"
        if not self.total:
            return so_far
        return f"{so_far} of {megabytes(self.total)}, {self.downloaded / self.total:.0%}"


def read_progress(model: str, work: Path, total: int) -> Progress:
    downloaded = size_on_disk(work / DOWNLOAD_FOLDER)
    return Progress(model, downloaded, total, (work / BUILD_FOLDER).exists())
