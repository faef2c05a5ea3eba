"""MP3 in stretches: libsndfile stops at damage, a change of rate, or the first file's end."""

import re
from collections.abc import Iterator
from typing import IO

from .byte_streams import positions_of, size_of
from .opened import Opened, try_open
from .timeline import Damage, Event, Gap

TAG_OR_FRAME = rb"ID3|\xff(?=[\xe2-\xfd])"
FRAME_SAMPLES = 1152  # read one frame at a time, so that a broken one takes no other with it
TRIAL_READS = 2  # other data can pass for a frame or two
# Where no length is stated, libsndfile guesses one from the first frame's bit rate, and stops
# there. So it is told of a file that is larger by more than bit rates can differ.
SIZE_FACTOR = 64
JOIN_SECONDS = 0.3  # more than the frames that are lost in opening it again


def mp3_events(stream: IO[bytes], in_wav: bool) -> Iterator[Event]:
    start: int | None = 0
    reached, seconds_per_byte = 0, 0.0  # MP3 has no clock but its bit rate
    while start is not None:
        tag_bytes = _tag_bytes(stream, start)
        is_exact = (in_wav and start == 0) or _states_its_length(stream, start + tag_bytes)
        with Opened(stream, start, size_of(stream) * (1 if is_exact else SIZE_FACTOR)) as file:
            first_byte = file.position
            skipped_seconds = (first_byte - tag_bytes - reached) * seconds_per_byte
            if skipped_seconds > JOIN_SECONDS:
                yield from (Damage(), Gap(skipped_seconds))
            done, reached = 0, first_byte
            while (sound := file.next_sound(FRAME_SAMPLES)) and sound.seconds:
                done, reached = done + len(sound.frames), file.position
                yield sound
            # A recording of a broadcast ends in mid-frame, which is no fault.
            failed = sound is None and file.position < size_of(stream)
            if failed or (is_exact and file.ends_early(done)):
                yield Damage()
                is_exact = False
            if is_exact:
                seconds_per_byte = 0.0  # what lies between this and the next file is not sound
            elif reached > first_byte:
                seconds_per_byte = done / file.samplerate / (reached - first_byte)
        start = _next_stretch(stream, max(reached, start + 1))


def _next_stretch(stream: IO[bytes], position: int) -> int | None:
    for start in positions_of(TAG_OR_FRAME, stream, position):
        if (file := try_open(stream, start, size_of(stream))) is not None:
            with file:
                sounds = (file.next_sound() for _ in range(TRIAL_READS))
                if file.format == "MP3" and all(sound and sound.seconds for sound in sounds):
                    return start
    return None


def _tag_bytes(stream: IO[bytes], start: int) -> int:
    stream.seek(start)
    tag = stream.read(10)
    if not tag.startswith(b"ID3"):
        return 0
    return len(tag) + sum(digit << 7 * n for n, digit in enumerate(tag[:5:-1]))  # in base 128


def _states_its_length(stream: IO[bytes], first_frame: int) -> bool:
    """libsndfile does not say whether it read the length or guessed it."""
    stream.seek(first_frame)
    return bool(re.search(rb"Xing|Info", stream.read(64)))
