"""Views of a stream of bytes, for decoders that want a whole file."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

SEARCH_BYTES = 1 << 20
LONGEST_MATCH = 16


class Pipe(io.RawIOBase):
    """Anything with `read`, in the form that `io.BufferedReader` takes."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Excerpt(io.RawIOBase):
    """Part of a stream as a file of its own, whose first bytes may be replaced by `header`.

    It may claim to go on past the stream. Reading ends where the stream does, but a look at
    anything further on finds zeros.
    """

    def __init__(self, stream: IO[bytes], start: int, stop: int, header: bytes = b"") -> None:
        self._stream, self._start, self._header = stream, start, header
        self.size = stop - start
        self._real_size = size_of(stream) - start
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        wanted = max(0, min(len(buffer), self.size - self._position))
        self._stream.seek(self._start + self._position)
        data = bytes(wanted) if self._position > self._real_size else self._stream.read(wanted)
        replaced = self._header[self._position : self._position + len(data)]
        buffer[: len(data)] = replaced + data[len(replaced) :]
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def tell(self) -> int:
        return self._position


def size_of(stream: IO[bytes]) -> int:
    return stream.seek(0, io.SEEK_END)


def positions_of(pattern: bytes, stream: IO[bytes], start: int) -> Iterator[int]:
    """The caller may move the stream between matches."""
    for offset in range(start, size_of(stream), SEARCH_BYTES):
        stream.seek(offset)
        matches = re.finditer(pattern, stream.read(SEARCH_BYTES + LONGEST_MATCH))
        yield from (offset + match.start() for match in matches if match.start() < SEARCH_BYTES)
