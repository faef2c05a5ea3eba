"""Audio as hosts pass it whole."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..arrays import Floats
from ..audio.pcm import PcmFormat, is_wav, pcm_blocks
from ..errors import AudioError, TruncatedAudioError
from .config import read_listener


def host_blocks(audio: Any) -> Iterator[Floats]:
    """From AudioData, whose class differs between stacks, or from PCM or WAV bytes."""
    data = getattr(audio, "frame_data", audio)
    if not isinstance(data, bytes | bytearray | memoryview):
        raise AudioError(f"cannot use {type(audio).__name__} as audio; pass AudioData or bytes")
    if is_wav(bytes(data[:12])):
        from ..audio.files import file_blocks  # brings libsndfile

        with suppress(TruncatedAudioError):  # hosts cut and join the samples under a header
            yield from file_blocks(io.BytesIO(data))
    elif data is audio:
        yield from pcm_blocks(bytes(data), read_listener().format)
    else:
        pcm_format = PcmFormat(int(audio.sample_rate), int(audio.sample_width))
        yield from pcm_blocks(bytes(data), pcm_format)
