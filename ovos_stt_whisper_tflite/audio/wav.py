"""WAV as a stream: from a pipe, or with the header of a recorder that never knew the length."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import soundfile

from ..arrays import Floats
from ..errors import AudioError, TruncatedAudioError
from .pcm import BLOCK_FRAMES

SAMPLE_BYTES = dict(PCM_U8=1, ULAW=1, ALAW=1, PCM_16=2, PCM_24=3, PCM_32=4, FLOAT=4, DOUBLE=8)
UNKNOWN_FROM = 0x7F000000  # a streaming writer puts 0, or about 2 or 4 GB, for the length
MAX_HEADER_BYTES = 1 << 25


@dataclass(frozen=True)
class WavHeader:
    raw: bytes  # all that came before the samples
    rate: int
    channels: int
    subtype: str
    size: int | None  # of the samples, in bytes

    @property
    def frame_bytes(self) -> int:
        """0 for a compressed WAV, which cannot be read block by block."""
        return self.channels * SAMPLE_BYTES.get(self.subtype, 0)


def read_header(opening: bytes, stream: IO[bytes]) -> WavHeader:
    """`opening` is the 12 bytes that have been read already."""
    raw = bytearray(opening)
    while True:
        raw += (chunk := stream.read(8))
        size = int.from_bytes(chunk[4:], "little")
        if chunk[:4] == b"data":
            break
        if len(chunk) < 8 or len(raw) + size > MAX_HEADER_BYTES:
            raise AudioError("its WAV header is cut short or damaged; copy or export it again")
        raw += stream.read(size + size % 2)
    try:
        info = soundfile.info(io.BytesIO(raw + bytes(64)))
    except soundfile.SoundFileError:
        return WavHeader(bytes(raw), 0, 0, "", None)
    known = size if 0 < size < UNKNOWN_FROM else None
    return WavHeader(bytes(raw), info.samplerate, info.channels, info.subtype, known)


def wav_frames(header: WavHeader, stream: IO[bytes]) -> Iterator[Floats]:
    """Blocks of (frames, channels), at the file's own rate."""
    block, done = min(header.rate, BLOCK_FRAMES) * header.frame_bytes, 0
    while data := stream.read(min(block, header.size - done) if header.size else block):
        done += len(data)
        yield soundfile.read(
            io.BytesIO(data),
            dtype="float32",
            always_2d=True,
            format="RAW",
            endian="LITTLE",
            samplerate=header.rate,
            channels=header.channels,
            subtype=header.subtype,
        )[0]
    if header.size and header.size - done >= header.frame_bytes:
        raise TruncatedAudioError(
            f"it is cut short, with {done / header.size:.0%} of its audio; copy it again"
        )
