"""Writes a bundle of fixed-shape graphs, for NPUs and for other programs."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..arrays import Floats
from ..compiler.bundle_weights import BundleWeights
from ..compiler.export_layers import ExportLayers, IntegerLayers
from ..compiler.writing import GraphWriter, passing_folder
from ..errors import ModelError
from ..whisper.graphs import Shape
from ..whisper.spec import WINDOW_POSITIONS, ModelSpec
from .bundle import INTEGERS, MANIFEST, Bundle, seal
from .catalogue import habits
from .shelf import BUNDLE_FILES


def require_vacant(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ModelError(f"{nearest} is not a folder; name another --output-dir")
    if not os.access(nearest, os.W_OK):
        raise ModelError(f"{nearest} cannot be written to; name another --output-dir")
    for name in BUNDLE_FILES:
        if (folder / name).exists():
            raise ModelError(f"{folder} already has {name}; empty it, or name another folder")


def export(
    bundle: Bundle, folder: Path, precision: str, clips: Iterable[Floats], threads: int
) -> None:
    """`clips` are levelled speech, which only integers need."""
    if not isinstance(bundle.spec, ModelSpec):
        raise ModelError(f"{bundle.name} cannot be exported; choose a Whisper model")
    if bundle.precision:
        raise ModelError(f"{bundle.folder} is an export; name the model that it came from")
    spec = replace(bundle.spec, pooling=None)
    shape = Shape(WINDOW_POSITIONS, rows=1, slots=spec.max_tokens)
    layers = IntegerLayers if precision == INTEGERS else ExportLayers
    writer = GraphWriter(BundleWeights(bundle.folder), spec, precision == "int8", shape, layers)

    folder.mkdir(parents=True, exist_ok=True)
    with passing_folder(folder) as draft:
        for name in bundle.files:
            if name.endswith(".npy") and not name.startswith("padding_"):
                shutil.copyfile(bundle.folder / name, draft / name)
        writer.write(draft)
        if precision == INTEGERS:
            from ..compiler.calibration import round_to_integers  # brings the quantiser

            round_to_integers(draft, spec, habits(bundle.name), clips, threads)
        seal(draft, bundle.name, bundle.revision, spec, precision=precision)
        require_vacant(folder)
        for path in sorted(draft.iterdir(), key=lambda path: path.name == MANIFEST):
            path.rename(folder / path.name)
