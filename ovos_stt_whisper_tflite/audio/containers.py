"""m4a, webm and video, through PyAV: the `[formats]` extra."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import av
import av.logging
from av.stream import Disposition

from ..errors import AudioError
from .timeline import Damage, Decoded, Event, Gap, Sound

# Formats that hold their own audio. A playlist would have FFmpeg open other files and hosts.
FORMATS = (
    "mov,matroska,aac,ac3,eac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,flac,flv,mp3,mpc,mpc8,mpeg,"
    "mpegts,mxf,ogg,rm,tta,w64,wav,wv"
)
OPTIONS = {
    "format_whitelist": FORMATS,
    "analyzeduration": str(60 * av.time_base),  # some formats name a track only when it starts
    "fflags": "+sortdts",  # reads AVI by its index, which keeps the clock right after damage
}
MISSING_SECONDS = 0.5  # beyond what padding and rounding explain
JITTER_SECONDS = 0.1  # timestamps this far from the count of samples mean nothing
RESTART_SECONDS = 1.0  # a clock that goes back further has started again, as where files are joined
CATCH_UP = 0.01  # the share of samples to leave out while they are ahead of the clock

_log_lock = threading.Lock()


def decode_container(stream: IO[bytes]) -> Decoded:
    """The default sound track, on the container's clock."""
    try:
        with _logged_errors() as errors:
            # Plain `options` crash older PyAV where a track starts late.
            container = av.open(stream, "r", container_options=OPTIONS)
    except (av.FFmpegError, OSError) as error:
        raise AudioError("it is not audio, or is cut short or damaged; check the file") from error
    tracks = container.streams.audio
    track = max(tracks, key=lambda track: Disposition.default in track.disposition, default=None)
    if track is None or not track.codec_context:
        container.close()
        raise AudioError("it has no sound track that can be decoded; check the file")
    if track.codec_context.codec.lossless:  # lossy encoders are known to write wrong checksums
        track.codec_context.options = {"err_detect": "crccheck+explode"}
    seconds = container.duration and container.duration / av.time_base
    return Decoded(seconds, _events(container, track, _blames(container, errors)))


class _Clock:
    """Keeps the count of samples in step with their timestamps."""

    def __init__(self, origin: float) -> None:
        self.expected = origin  # the timestamp of the next sample

    def place(self, sound: Sound, timestamp: float | None) -> Iterator[Event]:
        late = 0.0 if timestamp is None else timestamp - self.expected
        if late > JITTER_SECONDS:
            yield Gap(late)
            self.expected += late
        elif late < -RESTART_SECONDS:
            self.expected += late
        elif late < -JITTER_SECONDS:
            sound = Sound(sound.rate, sound.frames[int(len(sound.frames) * CATCH_UP) :])
        self.expected += sound.seconds
        yield sound


class _Unpacker:
    """Turns frames into floats, though their layout may change on the way."""

    def __init__(self) -> None:
        self._setup: tuple[str, str, int] | None = None
        self._resampler = av.AudioResampler("flt")

    def sound(self, frame: Any) -> Sound:
        setup = frame.format.name, frame.layout.name, frame.sample_rate
        if setup != self._setup:
            self._setup, self._resampler = setup, av.AudioResampler("flt")
        [floats] = self._resampler.resample(frame)  # at the same rate, it holds nothing back
        samples: Any = floats.to_ndarray()
        return Sound(floats.sample_rate, samples.reshape(floats.samples, -1))


def _events(container: Any, track: Any, damage_ahead: bool) -> Iterator[Event]:
    """Opening reads ahead, so damage that it met lies at the first gap, if it cost any sound."""
    clock, unpacker = _Clock((container.start_time or 0) / av.time_base), _Unpacker()
    with container:
        for frame in _frames(container, track):
            if frame is None:
                yield Damage()
                continue
            for event in clock.place(unpacker.sound(frame), frame.time):
                if damage_ahead and isinstance(event, Gap):
                    damage_ahead = False
                    yield Damage()
                yield event
        if clock.expected < _stated_end(container, track) - MISSING_SECONDS:
            yield Damage()


def _frames(container: Any, track: Any) -> Iterator[Any]:
    """With None for each damaged place."""
    packets = container.demux(track)
    while True:
        with _logged_errors() as errors:
            try:
                packet = next(packets)
                frames = _decoded(packet)
            except StopIteration:
                return
            except av.FFmpegError:
                break
        if _blames(container, errors):
            yield None
        yield from frames
    yield from _decoded(track.codec_context)  # with no packet, it gives what it holds
    yield None


def _decoded(source: Any) -> list[Any]:
    try:
        return [frame for frame in source.decode() if frame.samples]
    except av.FFmpegError:
        return [None]


def _stated_end(container: Any, track: Any) -> float:
    """0 for the formats that only guess it from the bit rate."""
    if track.duration and container.format.name.startswith(("mov", "avi")):
        return float(((track.start_time or 0) + track.duration) * track.time_base)
    if container.duration and container.format.name.startswith("matroska"):
        return float(container.duration / av.time_base) if len(container.streams) == 1 else 0.0
    return 0.0


@contextmanager
def _logged_errors() -> Iterator[list[tuple[int, str, str]]]:
    """Only its log tells damage that FFmpeg has stepped over from a gap that is meant."""
    with _log_lock:  # the settings belong to the whole process
        level, skips_repeats = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(av.logging.ERROR)
        av.logging.set_skip_repeated(False)
        try:
            with av.logging.Capture() as errors:
                yield errors
        finally:
            av.logging.set_level(level)
            av.logging.set_skip_repeated(skips_repeats)


def _blames(container: Any, errors: list[tuple[int, str, str]]) -> bool:
    """Whether the container is at fault, rather than its pictures."""
    return any(source == container.format.name for _, source, _ in errors)
