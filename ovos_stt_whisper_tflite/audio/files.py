"""Reads a recording of any kind as a stream of blocks, so that its length does not matter."""

import io
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext
from itertools import islice
from os import PathLike, fspath
from os.path import isfile
from typing import IO, Any

from ..arrays import Floats
from ..errors import AudioError, LimitError
from .byte_streams import Pipe
from .pcm import is_wav
from .sndfile import decode_sound_file
from .timeline import Decoded, Timeline
from .wav import decode_wav, read_header

MAX_PIPED_BYTES = 256_000_000  # formats other than WAV need seeking, so a pipe is held in memory
# It is -1 in 16 bits, and libsndfile would search at length for the extinct MPEG Layer I.
QUIET_SAMPLE = b"\xff\xff"


def file_blocks(
    source: str | PathLike[str] | IO[bytes], on_length: Callable[[float], None] | None = None
) -> Generator[Floats, None, None]:
    """Damage is raised at the end, after all that could be read."""
    if isinstance(source, str | PathLike):
        is_path, name = True, fspath(source)
    else:
        is_path, name = False, getattr(source, "name", "audio")
    try:
        with open(name, "rb") if is_path else nullcontext(_whole_reads(source)) as stream:
            decoded = _decode(stream)
            if on_length and decoded.seconds:
                on_length(decoded.seconds)
            yield from Timeline().blocks(decoded.events)
    except OSError as error:
        raise AudioError(f"cannot read {name}: {error.strerror}; check the path") from error
    except (AudioError, LimitError) as error:
        raise type(error)(f"cannot read {name}: {error}") from error


def bytes_blocks(data: bytes) -> Generator[Floats, None, None]:
    """`data` is a whole file. People also try bare samples, whose rate and width cannot be told."""
    with closing(file_blocks(io.BytesIO(data))) as blocks:
        try:
            if data.startswith(QUIET_SAMPLE):
                raise AudioError("the audio opens like raw samples")
            yield from islice(blocks, 1)
        except AudioError as error:
            raise type(error)(
                f"{error}. Bytes must be a whole file, with its header; pass raw PCM as "
                "numpy.frombuffer(data, numpy.int16), with its sample_rate"
            ) from error
        yield from blocks


def may_be_live(source: object) -> bool:
    """Whether it is a pipe or the like, whose audio may still be on its way."""
    if isinstance(source, str | PathLike):
        return not isfile(source)
    return hasattr(source, "read") and not _is_seekable(source)


def _is_seekable(source: object) -> bool:
    return hasattr(source, "seekable") and bool(source.seekable())


def _whole_reads(source: Any) -> IO[bytes]:
    """A pipe or a socket may answer a read with part of a sample."""
    if isinstance(source.read(0), str):
        raise AudioError("it is open as text; open it with mode 'rb'")
    return source if _is_seekable(source) else io.BufferedReader(Pipe(source))


def _decode(stream: IO[bytes]) -> Decoded:
    opening = stream.read(12)
    if not opening:
        raise AudioError("it is empty; record or copy it again")
    if is_wav(opening):
        header = read_header(opening, stream)
        if header.frame_bytes:
            return decode_wav(header, stream)
        opening = header.raw
    if not stream.seekable():
        stream = io.BytesIO(opening + stream.read(MAX_PIPED_BYTES))
        if len(stream.getbuffer()) >= MAX_PIPED_BYTES:
            raise LimitError("a pipe can bring 256 MB, except as plain WAV; name the file instead")
    return decode_sound_file(stream) or _decode_with_ffmpeg(stream)


def _decode_with_ffmpeg(stream: IO[bytes]) -> Decoded:
    try:
        from .containers import decode_container
    except ImportError:
        raise AudioError(
            "it is not WAV, FLAC, AIFF, MP3, Ogg or Opus audio: m4a, webm, video and the rest "
            "need the formats extra: pip install 'ovos-stt-plugin-whisper-tflite[formats]'"
        ) from None
    stream.seek(0)
    return decode_container(stream)
