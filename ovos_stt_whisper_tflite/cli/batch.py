"""Takes recordings to their text, one by one, so that a bad one stops no other."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..arrays import SAMPLE_RATE, Floats
from ..audio.files import file_blocks, may_be_live
from ..errors import AudioError, DamagedAudioError, LimitError
from ..results import Segment
from .finished import DAMAGED, STREAM, Ledger, fingerprint
from .formats import Format
from .output import check_target, write_whole
from .progress import Meter, announce, open_meter
from .terminal import CLEAR_LINE, complain, native_chatter_hidden, standard_input

STANDARD_INPUT = "-"


@dataclass
class Batch:
    """Takes each recording to its target, or to standard output if it has none."""

    read: Callable[..., Iterator[Segment]]
    write: Format
    has_folder: bool
    overwrite: bool
    _ledger: Ledger = field(default_factory=Ledger)
    _failures: int = 0

    def run(self, targets: dict[str, Path | None]) -> int:
        """Returns how many failed."""
        to_do, skipped = [], 0
        for name, target in targets.items():
            with self._failure_counted():
                if target and self._is_finished(name, target):
                    skipped += 1
                else:
                    to_do.append(name)
        for number, name in enumerate(to_do, start=1):
            announce(name, number, len(to_do), text_is_shown=not self.has_folder)
            with self._failure_counted():
                self._transcribe(name, targets[name], partial(open_meter, name, number, len(to_do)))
        if skipped:
            complain(
                f"skipped {skipped} of {len(targets)} as finished; --overwrite does them again"
            )
        return self._failures

    def _is_finished(self, name: str, target: Path) -> bool:
        may_skip = self.has_folder and not self.overwrite
        return may_skip and self._ledger.is_finished(target, _path(name))

    def _transcribe(
        self, name: str, target: Path | None, meter_for: Callable[[float | None], Meter]
    ) -> None:
        source = None
        if target:
            check_target(target, name, self.overwrite)
            source = fingerprint(_path(name))  # first, as the recording may still be growing
        with closing(Recording(name)) as recording, closing(meter_for(recording.length)) as meter:
            segments = self.read(recording.blocks(meter), is_live=recording.is_live)
            pieces = self.write(name, recording.counted(segments))
            if target:
                write_whole(recording.unless_cut_short(pieces), target, self.overwrite)
                self._ledger.note(target, DAMAGED if recording.fault else source or STREAM)
            else:
                _print(pieces)
        if recording.fault:
            raise recording.fault
        if not recording.phrases:
            complain(f"no speech was found in {name if _path(name) else 'standard input'}")

    @contextmanager
    def _failure_counted(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except (AudioError, LimitError, OSError) as error:
            complain(error)
            self._failures += 1


class Recording:
    """A file's blocks.

    A fault ends the blocks quietly, so that every format can finish the text that it has.
    """

    def __init__(self, name: str) -> None:
        self.length: float | None = None  # seconds
        self.phrases = 0
        self.fault: AudioError | None = None
        source = standard_input() if name == STANDARD_INPUT else name
        self.is_live = may_be_live(source)
        self._blocks = file_blocks(source, lambda seconds: setattr(self, "length", seconds))
        self._first = self._next_block()  # so that a bad file is refused before any download
        if self.fault:
            raise self.fault

    def blocks(self, meter: Meter) -> Iterator[Floats]:
        block = self._first
        while block is not None:
            meter.advance(len(block) / SAMPLE_RATE)
            yield block
            block = self._next_block()

    def counted(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        for segment in segments:
            self.phrases += 1
            yield segment

    def unless_cut_short(self, pieces: Iterable[str]) -> Iterator[str]:
        """Raises after the last piece, if the recording's end is missing from them."""
        yield from pieces
        if self.fault and not isinstance(self.fault, DamagedAudioError):
            raise self.fault

    def close(self) -> None:
        self._blocks.close()

    def _next_block(self) -> Floats | None:
        try:
            with native_chatter_hidden():  # the MP3 decoder writes several lines for each flaw
                return next(self._blocks, None)
        except AudioError as error:
            self.fault = error
            return None


def _path(name: str) -> Path | None:
    return None if name == STANDARD_INPUT else Path(name)


def _print(pieces: Iterable[str]) -> None:
    over_bar = CLEAR_LINE if sys.stdout.isatty() else ""
    for piece in pieces:
        print(over_bar + piece, end="", flush=True)
