"""One opening of part of a stream by libsndfile, which is read from front to back."""

import re
from typing import IO

import soundfile

from .byte_streams import Excerpt
from .chunks import UNKNOWN_FROM
from .timeline import Sound

READ_FRAMES = 4096  # few, since a read that meets damage is lost whole
MISSING_SECONDS = 0.1  # beyond what padding explains
UNKNOWN_FRAMES = 1 << 62  # or more

# What libsndfile notes, and then passes over, when a file ends early or has a hole.
WRONG_SIZE_NOTE = re.compile(r"(?:SSND|data) *: (\d+) \(should be (\d+)")
NO_END_NOTE = "lacks an end-of-stream"
HOLE_NOTE = re.compile(r"Corrupted bitstream|reports a hole")


class Opened(soundfile.SoundFile):  # type: ignore[misc]
    def __init__(self, stream: IO[bytes], start: int, stop: int) -> None:
        self.stream, self.start, self.stop = stream, start, stop
        self._excerpt = Excerpt(stream, start, stop)
        super().__init__(self._excerpt)
        self._notes_at_opening = len(self.extra_info)

    def seekable(self) -> bool:
        return False  # or soundfile seeks after every block, which garbles MP3

    @property
    def position(self) -> int:
        """How far it has read in the stream."""
        return self.start + self._excerpt.tell()

    def next_sound(self, most_frames: int = READ_FRAMES) -> Sound | None:
        """Empty at the end; None at damage."""
        try:
            frames = self.read(min(most_frames, READ_FRAMES), "float32", always_2d=True)
        except soundfile.SoundFileError:
            return None
        if self.format == "OGG" and HOLE_NOTE.search(self.extra_info, self._notes_at_opening):
            return None
        return Sound(self.samplerate, frames)

    def ends_early(self, frames_read: int) -> bool:
        sizes = WRONG_SIZE_NOTE.search(self.extra_info)
        return (
            frames_read + MISSING_SECONDS * self.samplerate < self.frames < UNKNOWN_FRAMES
            or (sizes is not None and int(sizes[2]) < int(sizes[1]) < UNKNOWN_FROM)
            or NO_END_NOTE in self.extra_info
        )

    @property
    def seconds(self) -> float | None:
        return self.frames / self.samplerate if self.frames < UNKNOWN_FRAMES else None


def try_open(stream: IO[bytes], start: int, stop: int) -> Opened | None:
    try:
        return Opened(stream, start, stop)
    except soundfile.SoundFileError:
        return None
