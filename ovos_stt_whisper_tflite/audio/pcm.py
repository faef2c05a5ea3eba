"""Raw samples of any rate, width and channel count into the package's own format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import SAMPLE_RATE, Floats
from ..errors import AudioError
from .channels import Mixer

RATES = range(1_000, 768_001)
BLOCK_FRAMES = 1 << 16


@dataclass(frozen=True)
class PcmFormat:
    """Little-endian signed integers; 8-bit samples are unsigned, as in WAV."""

    rate: int = SAMPLE_RATE
    width: int = 2  # bytes
    channels: int = 1

    def __post_init__(self) -> None:
        if self.width not in (1, 2, 3, 4) or self.channels < 1:
            raise AudioError(f"cannot read {self}; samples must be 1 to 4 bytes wide")
        _check_rate(self.rate)

    @property
    def frame_bytes(self) -> int:
        return self.width * self.channels

    @property
    def bytes_per_second(self) -> int:
        return self.rate * self.frame_bytes


def is_wav(opening: bytes) -> bool:
    return opening[:4] == b"RIFF" and opening[8:12] == b"WAVE"


def _check_rate(rate: int) -> None:
    if rate not in RATES:
        raise AudioError(f"cannot use a sample rate of {rate!r}; give it in Hz, such as 16000")


class Converter:
    """Mixes consecutive blocks of floats down to mono, and resamples them."""

    def __init__(self, rate: int, channels: int) -> None:
        _check_rate(rate)
        self.rate, self.channels = rate, channels
        self._mixer = Mixer(rate, channels)
        self._resampler = None
        if rate != SAMPLE_RATE:
            import soxr

            self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)

    def convert(self, block: Floats, *, last: bool = False) -> Floats:
        """(frames, channels) -> (samples,)"""
        if not np.isfinite(block).all():
            raise AudioError("the audio holds NaN or infinite samples; export it again")
        mono = self._mixer.mix(block)
        if self._resampler:
            mono = self._resampler.resample_chunk(np.ascontiguousarray(mono), last)
        return mono

    def finish(self) -> Floats:
        """What the resampler has held back."""
        return self.convert(np.zeros((0, self.channels), np.float32), last=True)


class PcmDecoder:
    """Decodes a stream of bytes that may be cut anywhere, even inside a sample."""

    def __init__(self, pcm_format: PcmFormat) -> None:
        self._format = pcm_format
        self._converter = Converter(pcm_format.rate, pcm_format.channels)
        self._rest = b""

    def decode(self, chunk: bytes, *, last: bool = False) -> Floats:
        data, width = self._rest + chunk, self._format.width
        whole = len(data) - len(data) % self._format.frame_bytes
        self._rest = data[whole:]
        integers: NDArray[Any]
        if width == 3:  # numpy has no such type, so give each sample a fourth, lowest byte
            triples = np.frombuffer(data, np.uint8, whole).reshape(-1, 3)
            integers = np.pad(triples, ((0, 0), (1, 0))).view("<i4")
        else:
            integers = np.frombuffer(data, "u1" if width == 1 else f"<i{width}", whole // width)
        block = _to_floats(integers, 8 * integers.itemsize).reshape(-1, self._format.channels)
        return self._converter.convert(block, last=last)


def pcm_blocks(data: bytes, pcm_format: PcmFormat) -> Iterator[Floats]:
    decoder, step = PcmDecoder(pcm_format), BLOCK_FRAMES * pcm_format.frame_bytes
    for start in range(0, len(data), step):
        yield decoder.decode(data[start : start + step], last=start + step >= len(data))


def array_blocks(samples: NDArray[Any], rate: int) -> Iterator[Floats]:
    """`samples` is (frames,) or (frames, channels): floats, or integers of 8 to 32 bits."""
    frames = samples[:, None] if samples.ndim == 1 else samples
    usable_type = frames.dtype.kind == "f" or frames.dtype in (np.uint8, np.int16, np.int32)
    if frames.ndim != 2 or not 0 < frames.shape[1] <= 64 or not usable_type:
        raise AudioError(
            f"cannot use an array of {samples.dtype} shaped {samples.shape}; "
            "pass floats, int16 or int32, shaped (frames,) or (frames, channels)"
        )
    return _converted(frames, Converter(rate, frames.shape[1]))


def _converted(frames: NDArray[Any], converter: Converter) -> Iterator[Floats]:
    bits = _bits_in_use(frames)
    for start in range(0, len(frames), BLOCK_FRAMES):
        yield converter.convert(_to_floats(frames[start : start + BLOCK_FRAMES], bits))
    yield converter.finish()


def _bits_in_use(samples: NDArray[Any]) -> int:
    """An int32 array often holds 16-bit or 24-bit values, which would pass for silence."""
    if samples.dtype != np.int32:
        return 8 * samples.itemsize
    peak = max(int(samples.max(initial=0)), -int(samples.min(initial=0)))
    # Values that are too large for one width would be faint in the next, so take no headroom.
    return max(16, (peak - 1).bit_length() + 1) if peak <= 1 << 24 else 32


def _to_floats(samples: NDArray[Any], bits: int) -> Floats:
    floats = samples.astype(np.float32)
    if samples.dtype.kind == "u":
        floats -= 128
    if samples.dtype.kind != "f":
        floats /= 1 << (bits - 1)
    return floats
