"""m4a, webm and video, through PyAV: the `[formats]` extra."""

from collections.abc import Iterator
from typing import IO, Any

import av
import numpy as np

from ..arrays import Floats
from ..errors import AudioError, TruncatedAudioError

# Formats that hold their own audio. A playlist would have FFmpeg open other files and hosts.
FORMATS = "mov,matroska,aac,ac3,eac3,amr,ape,asf,avi,caf,flac,flv,mp3,mpeg,mpegts,ogg,wav,wv"
MISSING_SECONDS = 0.5  # beyond what padding and rounding explain


def decode_container(stream: IO[bytes]) -> tuple[int, float | None, Iterator[Floats]]:
    """The first audio track: its rate, its stated length, and blocks of (frames, 1)."""
    try:
        container = av.open(stream, "r", options={"format_whitelist": FORMATS})
    except (av.FFmpegError, OSError) as error:
        raise AudioError("it is not audio, or is cut short or damaged; check the file") from error
    if not container.streams.audio or not container.streams.audio[0].codec_context:
        container.close()
        raise AudioError("it has no sound track that can be decoded; check the file")
    track = container.streams.audio[0]
    seconds = None
    if track.duration and track.time_base:
        seconds = float(track.duration * track.time_base)
    elif container.duration and len(container.streams) == 1:
        seconds = container.duration / av.time_base
    rate = track.codec_context.sample_rate
    return rate, seconds, _frames(container, track, rate, seconds)


def _frames(container: Any, track: Any, rate: int, seconds: float | None) -> Iterator[Floats]:
    mixer = av.AudioResampler("flt", "mono", rate, frame_size=rate)
    reached = 0.0
    with container:
        try:
            for frame in container.decode(track):
                reached = max(reached, frame.time or 0) + frame.samples / frame.sample_rate
                yield from map(_samples, mixer.resample(frame))
        except (av.FFmpegError, ValueError):
            reached = -np.inf
        yield from map(_samples, mixer.resample(None))
        # Other formats only guess their length from the bit rate.
        stated = seconds if container.format.name.startswith(("mov", "matroska")) else None
    if reached < (stated or 0) - MISSING_SECONDS:
        raise TruncatedAudioError


def _samples(frame: Any) -> Floats:
    samples: Floats = frame.to_ndarray().T
    return samples
