"""WAV as a stream: from a pipe, or with the header of a recorder that never knew the length."""

import io
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import soundfile

from ..errors import AudioError
from .chunks import UNKNOWN_FROM, read_past_metadata, read_to_samples
from .pcm import BLOCK_FRAMES, is_wav
from .timeline import Damage, Decoded, Event, Sound

SAMPLE_BYTES = dict(PCM_U8=1, ULAW=1, ALAW=1, PCM_16=2, PCM_24=3, PCM_32=4, FLOAT=4, DOUBLE=8)


@dataclass(frozen=True)
class WavHeader:
    raw: bytes  # all that came before the samples
    rate: int
    channels: int
    subtype: str
    size: int | None  # of the samples, in bytes; there may be more

    @property
    def frame_bytes(self) -> int:
        """0 for a compressed WAV, which cannot be read block by block."""
        return self.channels * SAMPLE_BYTES.get(self.subtype, 0)

    @property
    def block_bytes(self) -> int:
        return min(self.rate, BLOCK_FRAMES) * self.frame_bytes


def read_header(opening: bytes, stream: IO[bytes]) -> WavHeader:
    """`opening` is the 12 bytes that have been read already."""
    raw = read_to_samples(opening, stream, b"data", "little")
    try:
        info = soundfile.info(io.BytesIO(raw + bytes(64)))
    except soundfile.SoundFileError:
        return WavHeader(raw, 0, 0, "", None)
    size = int.from_bytes(raw[-4:], "little")
    known = size if size < UNKNOWN_FROM else None
    return WavHeader(raw, info.samplerate, info.channels, info.subtype, known)


def decode_wav(header: WavHeader, stream: IO[bytes]) -> Decoded:
    seconds = header.size and header.size / header.frame_bytes / header.rate
    return Decoded(seconds, _joined_files(header, stream))


def _joined_files(header: WavHeader, stream: IO[bytes]) -> Iterator[Event]:
    while opening := (yield from _one_file(header, stream)):
        with suppress(AudioError):
            header = read_header(opening, stream)
            if header.frame_bytes:
                continue
        yield Damage()
        return


def _one_file(header: WavHeader, stream: IO[bytes]) -> Generator[Event, None, bytes]:
    """Returns the opening of the WAV that follows it, if one does."""
    unstated = b""
    if header.size is not None:
        whole_frames = header.size - header.size % header.frame_bytes
        for left in range(whole_frames, 0, -header.block_bytes):
            wanted = min(left, header.block_bytes)
            yield _sound(header, data := stream.read(wanted))
            if len(data) < wanted:
                yield Damage()
                return b""
        part_of_frame = stream.read(header.size - whole_frames)
        following = read_past_metadata(stream, "little")
        if not following or is_wav(following):
            return following
        unstated = part_of_frame + following
    yield _sound(header, unstated + stream.read(-len(unstated) % header.frame_bytes))
    while data := stream.read(header.block_bytes):
        yield _sound(header, data)
    return b""


def _sound(header: WavHeader, data: bytes) -> Sound:
    frames, _ = soundfile.read(
        io.BytesIO(data),
        dtype="float32",
        always_2d=True,
        format="RAW",
        endian="LITTLE",
        samplerate=header.rate,
        channels=header.channels,
        subtype=header.subtype,
    )
    return Sound(header.rate, frames)
