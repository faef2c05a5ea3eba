"""FLAC, AIFF, Ogg and MP3 through libsndfile, minding the ways that it loses audio in silence."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

import soundfile

from ..arrays import Floats
from ..errors import AudioError, TruncatedAudioError
from .pcm import BLOCK_FRAMES
from .wav import UNKNOWN_FROM

# What libsndfile notes, and then passes over, when a file ends early.
WRONG_SIZE_NOTE = re.compile(r"(?:SSND|data) : (\d+) \(should be (\d+)")
NO_END_NOTE = "lacks an end-of-stream"
OGG_PAGE_BYTES = 1 << 16  # at most


class _ReadOnward(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        return False  # or soundfile seeks after every block, which garbles MP3


class _Rest(io.RawIOBase):
    """A stream from its present position on, as a file of its own."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._start = stream, stream.tell()

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        shift = self._start if whence == io.SEEK_SET else 0
        return self._stream.seek(offset + shift, whence) - self._start


def decode_sound_file(stream: IO[bytes]) -> tuple[int, float | None, Iterator[Floats]] | None:
    """Its rate, stated length, and blocks of (frames, channels); None for another format."""
    if _is_chained_ogg(stream):
        return None
    length_is_exact = _mp3_states_its_length(stream)
    stream.seek(0)
    file = _open(stream)
    if file is None:
        return None
    seconds = file.frames / file.samplerate
    if file.format == "MP3":
        return file.samplerate, seconds, _mp3_frames(file, stream, length_is_exact)
    return file.samplerate, seconds, _frames(file, length_is_exact=file.frames < 1 << 62)


def _open(stream: IO[bytes]) -> _ReadOnward | None:
    try:
        return _ReadOnward(_Rest(stream))
    except soundfile.SoundFileError:
        return None


def _frames(file: _ReadOnward, length_is_exact: bool) -> Iterator[Floats]:
    with file:
        left = file.frames
        try:
            while len(block := file.read(min(left, BLOCK_FRAMES), "float32", always_2d=True)):
                left -= len(block)
                yield block
        except soundfile.SoundFileError as error:
            raise TruncatedAudioError from error
        sizes = WRONG_SIZE_NOTE.search(file.extra_info)
        if (
            (length_is_exact and left > file.samplerate / 10)
            or (sizes and int(sizes[2]) < int(sizes[1]) < UNKNOWN_FROM)
            or NO_END_NOTE in file.extra_info
        ):
            raise TruncatedAudioError


def _mp3_frames(first: _ReadOnward, stream: IO[bytes], length_is_exact: bool) -> Iterator[Floats]:
    """libsndfile stops at the length that it read or guessed, so carry on from there."""
    rate = first.samplerate
    yield from _frames(first, length_is_exact)
    while rest := _open(stream):
        if rest.samplerate != rate:
            raise AudioError("it joins recordings of different sample rates; transcribe each alone")
        yield from _frames(rest, length_is_exact=False)


def _mp3_states_its_length(stream: IO[bytes]) -> bool:
    stream.seek(0)
    tag = stream.read(10)
    if tag.startswith(b"ID3"):  # its size is in four digits of base 128
        stream.seek(sum(digit << 7 * n for n, digit in enumerate(tag[:5:-1])), io.SEEK_CUR)
    return bool(re.search(rb"Xing|Info", stream.read(64)))


def _is_chained_ogg(stream: IO[bytes]) -> bool:
    """Whether its first and last pages belong to different streams: libsndfile reads only one."""
    serial = re.compile(rb"OggS\0.{9}(.{4})", re.DOTALL)
    stream.seek(0)
    if not (first := serial.match(stream.read(18))):
        return False
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - OGG_PAGE_BYTES))
    return serial.findall(stream.read())[-1:] not in ([], [first[1]])
