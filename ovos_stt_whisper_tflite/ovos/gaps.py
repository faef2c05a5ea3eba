"""Where a fallback's utterance starts.

Nobody tells a fallback that the primary has answered, and a follow-up may come with no start.
So a gap in its audio is either the end of an utterance or a stall, and the audio must say which.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..audio.pcm import pcm_blocks
from ..errors import AudioError
from ..streaming.segmenter import trailing_silence
from ..streaming.waits import USUAL
from .config import Listener

CHUNK_SECONDS = 0.128  # the listener's counts are this coarse
LOOK_BACK_SECONDS = 3  # enough for the voice detector to settle before the trailing silence
SHORTEST_END = 0.4  # seconds of silence; less is a pause between words, whatever the settings
LONGEST_STALL = 4.0  # seconds; a longer gap in speech may as well follow a noisy utterance
UNSURE = "the audio had a gap, and it is unclear where the command starts; please say it again"


class Gap(NamedTuple):
    offset: int  # bytes
    seconds: float


def utterance_start(pcm: bytes, gaps: Sequence[Gap], listener: Listener) -> int | None:
    """The offset of the last gap that ended an utterance. It raises rather than guess."""
    bytes_per_second = listener.format.bytes_per_second
    closing_silence = max(listener.silence_end, USUAL if listener.has_our_vad else SHORTEST_END)

    def silence_before(offset: int) -> float:
        look_back = math.ceil(LOOK_BACK_SECONDS + closing_silence) * bytes_per_second
        start = max(0, offset - look_back)
        return trailing_silence(pcm_blocks(pcm[start:offset], listener.format))

    earlier_offsets = [0, *(gap.offset for gap in gaps)]
    for gap, earlier in reversed(list(zip(gaps, earlier_offsets, strict=False))):
        rest = (len(pcm) - gap.offset) / bytes_per_second
        if rest < closing_silence + CHUNK_SECONDS and silence_before(len(pcm)) >= rest:
            continue  # too little for an utterance: the listener stalled in the closing silence
        length = (gap.offset - earlier) / bytes_per_second
        timed_out = abs(length - listener.recording_timeout) <= 2 * CHUNK_SECONDS
        silence = silence_before(gap.offset)
        if timed_out or silence >= closing_silence:
            return gap.offset
        # The listener's voice detector is not ours, and may have counted a little more silence.
        if gap.seconds > LONGEST_STALL or silence >= closing_silence - CHUNK_SECONDS:
            raise AudioError(UNSURE)
    return None
