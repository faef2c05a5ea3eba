"""What a `model` setting refers to: a checkpoint of the catalogue, the hub or the disk."""

import hashlib
import re
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

from ..errors import ModelError, nearest_hint
from ..model_data import catalogue_name, read_data
from ..whisper.spec import Habits, Pooling

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# Whisper has three tokenizers. By `vocab_size`, a checkpoint that has each.
STOCK_TOKENIZERS = {51864: "tiny.en", 51865: "tiny", 51866: "large-v3-turbo"}


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int | None
    sha256: str | None


@dataclass(frozen=True)
class Source:
    """A hub repository or a local folder."""

    name: str  # what users call it
    slug: str  # its bundle's folder in `model_dir`
    repository: str | None = None
    revision: str | None = None
    files: tuple[RemoteFile, ...] = ()  # known in advance for the catalogue only
    folder: Path | None = None
    credit: str = ""  # that its licence asks for

    @property
    def in_catalogue(self) -> bool:
        return bool(self.files)

    @property
    def download_size(self) -> int:
        return sum(file.size or 0 for file in self.files)


@cache
def catalogue() -> dict[str, Source]:
    return {
        name: Source(
            name,
            name,
            entry["repository"],
            entry["revision"],
            tuple(RemoteFile(**file) for file in entry["files"]),
            credit=entry.get("credit", ""),
        )
        for name, entry in read_data("catalogue").items()
    }


def habits(name: str) -> Habits:
    entry = read_data("catalogue").get(name, {})
    return Habits(**{each.name: entry[each.name] for each in fields(Habits) if each.name in entry})


def pooling(name: str) -> Pooling | None:
    """None for a checkpoint that was not measured, since some lose much by it."""
    listed = read_data("catalogue").get(name, {}).get("pooling")
    return Pooling(**listed) if listed else None


def stock_tokenizer(vocab_size: object) -> Source | None:
    name = STOCK_TOKENIZERS.get(vocab_size) if isinstance(vocab_size, int) else None
    return catalogue()[name] if name else None


def resolve(model: str) -> Source:
    if name := catalogue_name(model):
        return catalogue()[name]
    path = Path(model).expanduser()
    if path.suffix == ".tflite":
        raise ModelError(
            f"{model} is a ready-made .tflite file, which lacks the graphs that this plugin runs; "
            "name the checkpoint that it came from instead, such as base"
        )
    if path.is_file():
        raise ModelError(f"the model {model} is a file; name the checkpoint's folder instead")
    if path.is_dir() or model.startswith(("/", "~", "./", "../")):
        folder = path.resolve()
        digest = hashlib.sha256(bytes(folder)).hexdigest()[:8]
        return Source(str(folder), f"local--{folder.name}--{digest}", folder=folder)
    if HUB_ID.fullmatch(model):
        return Source(model, model.replace("/", "--"), repository=model)
    raise ModelError(
        f"unknown model {model!r} (not a size, a hub id or a folder); "
        + nearest_hint(model, catalogue())
    )
