"""`whisper-tflite transcribe`"""

from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path

from ..errors import SettingsError
from ..ovos.config import has_own_lang
from ..pipeline import Pipeline
from .batch import STANDARD_INPUT, Batch
from .choices import offer_second_model
from .folders import Folder
from .formats import FORMATS, SUBTITLES, as_labelled_txt
from .terminal import complain


def run(pipeline: Pipeline, arguments: Namespace) -> int:
    output = None if arguments.output == "-" else arguments.output
    suffix = Path(output or "").suffix.lower().lstrip(".")
    kind = arguments.format or (suffix if suffix in FORMATS else "txt")
    recordings, failures = _recordings(arguments.inputs)
    if len(recordings) > 1 and not arguments.output_dir and (output or kind in SUBTITLES):
        raise SettingsError("several recordings need a file each; use --output-dir")

    targets: dict[str, Path | None] = dict.fromkeys(recordings, Path(output) if output else None)
    write = FORMATS[kind]
    if arguments.output_dir:
        targets.update(_targets(recordings, Path(arguments.output_dir), kind))
    elif kind == "txt" and len(recordings) > 1:
        write = as_labelled_txt

    words = arguments.words or kind in SUBTITLES
    detect = "lang" not in arguments and not has_own_lang()
    read = partial(pipeline.segments, words=words, detect=detect)
    failures += Batch(read, write, bool(arguments.output_dir), arguments.overwrite).run(targets)
    if not failures:
        offer_second_model(pipeline)
    return 1 if failures else 0


def _recordings(names: list[str]) -> tuple[dict[str, Path], int]:
    """Each recording's path and its place below the folder that was named; and the failures."""
    recordings, failures = {}, 0
    for name in names:
        if name == STANDARD_INPUT or not Path(name).is_dir():
            recordings[name] = Path("stdin" if name == STANDARD_INPUT else Path(name).name)
            continue
        folder = Folder(Path(name))
        recordings |= {str(path): path.relative_to(name) for path in sorted(folder.recordings)}
        if folder.passed_over:
            kinds = ", ".join(f"{count} {kind}" for kind, count in folder.passed_over.items())
            complain(f"passed over in {name}: {kinds}; if one is a recording, name it")
        problems = [f"cannot search {error.filename}: {error.strerror}" for error in folder.errors]
        if not folder.recordings:
            problems.append(f"the folder {name} has no recordings; check the path")
        for problem in problems:
            complain(problem)
        failures += len(problems)
    return recordings, failures


def _targets(recordings: dict[str, Path], folder: Path, kind: str) -> dict[str, Path]:
    """talk.wav gives talk.srt, or talk.wav.srt if there is a talk.mp3 too."""
    stems = Counter(own.parent / own.stem for own in recordings.values())
    targets = {}
    for name, own in recordings.items():
        is_unique = stems[own.parent / own.stem] == 1
        stem = own.stem if is_unique else own.name
        targets[name] = folder / own.parent / f"{stem}.{kind}"
    for target, count in Counter(targets.values()).items():
        if count > 1:
            raise SettingsError(f"two recordings would write {target}; name their folder instead")
    return targets
