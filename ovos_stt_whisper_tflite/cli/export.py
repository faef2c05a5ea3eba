"""`whisper-tflite models export`"""

import io
import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing, redirect_stderr
from importlib.util import find_spec
from pathlib import Path

from ..arrays import Floats, samples_in
from ..audio.files import file_blocks
from ..errors import AudioError, ModelError, SettingsError
from ..model_data import CLIPS, PARAKEET
from ..settings import PLUGIN_NAME
from ..store.bundle import INTEGERS
from ..store.catalogue import catalogue, resolve
from ..store.export import export, require_vacant
from ..store.models import Models
from ..streaming.segmenter import first_speech
from .folders import Folder
from .terminal import printable

CLIP_SAMPLES = samples_in(8)  # the quantiser keeps every tensor, which grows with the square


def run(models: Models, arguments: Namespace) -> None:
    source, folder = resolve(arguments.name), Path(os.path.expanduser(arguments.output_dir))
    precision, own_clips = arguments.precision, arguments.calibrate
    # All that can be refused comes before any download.
    if source.name == PARAKEET:
        raise ModelError(f"{PARAKEET} cannot be exported; choose a Whisper model")
    if precision == INTEGERS and not find_spec("ai_edge_quantizer"):
        raise ModelError(
            f"{INTEGERS} needs the export extra; in a clone of {PLUGIN_NAME}, "
            "run: pip install '.[export]'"
        )
    if precision != INTEGERS and own_clips:
        raise SettingsError(f"--calibrate is only for --precision {INTEGERS}")
    if not arguments.output_dir:
        raise SettingsError("--output-dir is empty; name a folder")
    if folder.resolve() in (models.shelf.folder.resolve() / name for name in catalogue()):
        raise ModelError(f"{folder} is where {folder.name} gets installed; name another folder")
    require_vacant(folder)
    clips = _speech([CLIPS, *map(Path, own_clips)]) if precision == INTEGERS else []

    bundle = models.install(source)
    try:
        with redirect_stderr(io.StringIO()):  # the quantiser draws a bar for every decoder step
            export(bundle, folder, precision, clips, models.threads)
    except MemoryError:
        raise ModelError(f"exporting {source.name} ran out of memory") from None
    print(printable(f"{source.name} is exported as {precision} in {folder}"))


def _speech(paths: Sequence[Path]) -> list[Floats]:
    clips = []
    for path in paths:
        recordings = Folder(path).recordings if path.is_dir() else [path]
        with_speech = [clip for clip in map(_opening, recordings) if len(clip)]
        if not with_speech:
            raise AudioError(f"{path} has no speech to calibrate on")
        clips += with_speech
    return clips


def _opening(recording: Path) -> Floats:
    with closing(file_blocks(recording)) as blocks:
        return first_speech(blocks, CLIP_SAMPLES)
