"""The chunks of WAV and AIFF, whose stated sizes are too small if the recorder died."""

import io
import re
from typing import IO, Literal

from ..errors import AudioError
from .byte_streams import Excerpt, size_of
from .pcm import is_wav

ByteOrder = Literal["little", "big"]

UNKNOWN_FROM = 0x7F000000  # a streaming writer puts 0, or about 2 or 4 GB, for the length
MAX_METADATA_BYTES = 1 << 25
CHUNK_HEAD_BYTES = 8  # a name and a size
CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
APPENDED_TAG = re.compile(rb"ID3[\x02-\x04]\0|APETAGEX")  # which taggers put after the last chunk


def read_to_samples(opening: bytes, stream: IO[bytes], name: bytes, order: ByteOrder) -> bytes:
    """The header, from its first 12 bytes, `opening`, to the size of the chunk called `name`."""
    header = bytearray(opening)
    while True:
        header += (head := stream.read(CHUNK_HEAD_BYTES))
        size = int.from_bytes(head[4:], order)
        if head[:4] == name and len(head) == CHUNK_HEAD_BYTES:
            return bytes(header)
        if len(head) < CHUNK_HEAD_BYTES or len(header) + size > MAX_METADATA_BYTES:
            raise AudioError("its header is cut short or damaged; copy or export it again")
        header += stream.read(size + size % 2)


def read_past_metadata(stream: IO[bytes], order: ByteOrder) -> bytes:
    """Reads what follows the stated samples, as far as it takes to tell what that is.

    Returns nothing if it is metadata to the end, or the opening of a WAV that is joined on.
    Otherwise it is more samples, and all that was read comes back.
    """
    taken = bytearray()
    while len(taken) < MAX_METADATA_BYTES:
        taken += (head := stream.read(CHUNK_HEAD_BYTES))
        if head.startswith(b"\0"):  # a chunk of odd size is padded, by most writers
            taken += (following := stream.read(1))
            head = head[1:] + following
        size = int.from_bytes(head[4:], order)
        if not head or APPENDED_TAG.match(head):
            return b""
        if head.startswith(b"RIFF"):
            taken += (form := stream.read(4))
            return head + form if is_wav(head + form) else bytes(taken)
        if head.startswith(b"TAG"):  # ID3v1
            size = 128 - CHUNK_HEAD_BYTES
        elif not CHUNK_NAME.match(head) or size > MAX_METADATA_BYTES:
            break
        taken += (body := stream.read(size))
        if len(head + body) < CHUNK_HEAD_BYTES + size:
            break
    return bytes(taken)


def with_true_sizes(stream: IO[bytes], name: bytes, order: ByteOrder) -> IO[bytes]:
    """The file, with a header that covers all the samples in its chunk called `name`."""
    size = size_of(stream)
    stream.seek(0)
    header = read_to_samples(stream.read(12), stream, name, order)
    stream.seek(len(header) + int.from_bytes(header[-4:], order))
    more = read_past_metadata(stream, order)
    if not more or is_wav(more) or size >= 1 << 32:
        return stream
    whole, samples = (n.to_bytes(4, order) for n in (size - CHUNK_HEAD_BYTES, size - len(header)))
    return io.BufferedReader(Excerpt(stream, 0, size, header[:4] + whole + header[8:-4] + samples))
