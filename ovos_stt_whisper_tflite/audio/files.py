"""Reads a recording of any kind as a stream of blocks, so that its length does not matter."""

import io
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike, fspath
from typing import IO, Any

from ..arrays import Floats
from ..errors import AudioError, LimitError, TruncatedAudioError
from .pcm import converted, is_wav
from .sndfile import decode_sound_file
from .wav import read_header, wav_frames

MAX_PIPED_BYTES = 256_000_000  # formats other than WAV need seeking, so a pipe is held in memory


@dataclass(frozen=True)
class Decoded:
    rate: int
    seconds: float | None
    frames: Iterator[Floats]  # blocks of (frames, channels)


def file_blocks(
    source: str | PathLike[str] | IO[bytes], on_length: Callable[[float], None] | None = None
) -> Iterator[Floats]:
    is_path = isinstance(source, str | PathLike)
    name = (
        fspath(source) if isinstance(source, str | PathLike) else getattr(source, "name", "audio")
    )
    try:
        with open(name, "rb") if is_path else nullcontext(_whole_reads(source)) as stream:
            decoded = _decode(stream)
            if on_length and decoded.seconds:
                on_length(decoded.seconds)
            yield from converted(_some(decoded.frames), decoded.rate)
    except OSError as error:
        raise AudioError(f"cannot read {name}: {error.strerror}; check the path") from error
    except (AudioError, LimitError) as error:
        raise type(error)(f"cannot read {name}: {error}") from error


class _Pipe(io.RawIOBase):
    def __init__(self, source: IO[bytes]) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _whole_reads(source: Any) -> IO[bytes]:
    """A pipe or a socket may answer a read with part of a sample."""
    if isinstance(source.read(0), str):
        raise AudioError("it is open as text; open it with mode 'rb'")
    seekable = hasattr(source, "seekable") and source.seekable()
    return source if seekable else io.BufferedReader(_Pipe(source))


def _some(blocks: Iterator[Floats]) -> Iterator[Floats]:
    frames = 0
    for block in blocks:
        frames += len(block)
        yield block
    if not frames:
        raise TruncatedAudioError("it holds no audio; record or copy it again")


def _decode(stream: IO[bytes]) -> Decoded:
    opening = stream.read(12)
    if not opening:
        raise AudioError("it is empty; record or copy it again")
    if is_wav(opening):
        header = read_header(opening, stream)
        if header.frame_bytes:
            seconds = header.size and header.size / header.frame_bytes / header.rate
            return Decoded(header.rate, seconds, wav_frames(header, stream))
        opening = header.raw
    if not stream.seekable():
        stream = io.BytesIO(opening + stream.read(MAX_PIPED_BYTES))
        if len(stream.getbuffer()) >= MAX_PIPED_BYTES:
            raise LimitError("a pipe can bring 256 MB, except as plain WAV; name the file instead")
    if decoded := decode_sound_file(stream):
        return Decoded(*decoded)
    stream.seek(0)
    return _decode_with_ffmpeg(stream, opening)


def _decode_with_ffmpeg(stream: IO[bytes], opening: bytes) -> Decoded:
    try:
        from .containers import decode_container
    except ImportError:
        is_container = opening[4:8] == b"ftyp" or opening[:4] in (b"\x1a\x45\xdf\xa3", b"OggS")
        raise AudioError(
            ("" if is_container else "it is not audio in a format known here; ")
            + "m4a, webm, video and chained Ogg need the formats extra: "
            + "pip install 'ovos-stt-plugin-whisper-tflite[formats]'"
        ) from None
    return Decoded(*decode_container(stream))
