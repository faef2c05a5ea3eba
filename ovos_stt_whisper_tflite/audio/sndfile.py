"""FLAC, AIFF, Ogg and MP3 through libsndfile, minding the ways that it loses audio in silence."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import IO

import soundfile

from ..errors import AudioError
from .byte_streams import Excerpt, positions_of, size_of
from .chunks import read_past_metadata, with_true_sizes
from .mp3 import mp3_events
from .opened import READ_FRAMES, Opened, try_open
from .timeline import MAX_GAP_HOURS, Damage, Decoded, Event, Gap, Sound

# libsndfile reads only the first of several files joined end to end, so it is given each alone.
OPENINGS = {"OGG": rb"OggS\0\x02", "FLAC": rb"fLaC[\0\x80]\0\0\x22"}


def decode_sound_file(stream: IO[bytes]) -> Decoded | None:
    """None for a format that libsndfile does not know."""
    size = size_of(stream)
    if (file := try_open(stream, 0, size)) is None:
        return None
    file.close()
    if file.subtype.startswith("MPEG"):
        return Decoded(file.seconds, mp3_events(stream, in_wav=file.format != "MP3"))
    with suppress(AudioError):  # libsndfile has found its way through headers that we cannot
        if file.format == "AIFF":
            stream = with_true_sizes(stream, b"SSND", "big")
        elif file.format in ("WAV", "WAVEX"):
            stream = with_true_sizes(stream, b"data", "little")
    joins = [*positions_of(OPENINGS[file.format], stream, 0)][1:] if file.format in OPENINGS else []
    if (first := try_open(stream, 0, [*joins, size][0])) is None:
        return None  # several tracks at once, whose openings come one after another
    return Decoded(None if joins else first.seconds, _joined_files(first, [*joins, size]))


def _joined_files(first: Opened, stops: list[int]) -> Iterator[Event]:
    yield from _events(first)
    for start, stop in pairwise(stops):
        file = try_open(first.stream, start, stop)
        yield from [Damage()] if file is None else _events(file)


def _events(file: Opened) -> Iterator[Event]:
    done = 0
    try:
        while (sound := file.next_sound(file.frames - done)) is None or sound.seconds:
            if sound is None:
                yield Damage()
                file.close()
                if (resumed := _past_damage(file, done)) is None:
                    return
                file, frame, sound = resumed
                yield Gap((frame - done) / file.samplerate)
                done = frame
            done += len(sound.frames)
            yield sound
        if file.ends_early(done) or _leaves_sound_unread(file, done):
            yield Damage()
    finally:
        file.close()


def _past_damage(damaged: Opened, frame: int) -> tuple[Opened, int, Sound] | None:
    """The file opened again, the first frame after `frame` that can be read, and its sound."""
    skip = READ_FRAMES
    while skip < min(damaged.frames - frame, MAX_GAP_HOURS * 3600 * damaged.samplerate):
        file = Opened(damaged.stream, damaged.start, damaged.stop)
        with suppress(soundfile.SoundFileError):
            file.seek(frame + skip)
            if (sound := file.next_sound(file.frames - frame - skip)) and sound.seconds:
                return file, frame + skip, sound
        file.close()
        skip += max(READ_FRAMES // 2, skip // 8)
    return None


def _leaves_sound_unread(file: Opened, done: int) -> bool:
    """Whether a second's worth of bytes, other than metadata, follows the stated length."""
    unread, read = file.stop - file.position, file.position - file.start
    if unread * done < read * file.samplerate:
        return False
    rest = io.BufferedReader(Excerpt(file.stream, file.position, file.stop))
    return bool(read_past_metadata(rest, "big" if file.format == "AIFF" else "little"))
