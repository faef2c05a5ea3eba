"""Behind the VAD plugin: which chunks make a turn, and who has rated them. No thread or clock."""

from collections import deque

from ..audio.pcm import PcmDecoder, pcm_blocks
from ..audio.vad import Framer, VoiceDetector
from ..streaming.endpointing import UTTERANCE
from ..streaming.segmenter import Segmenter, seconds_at
from ..streaming.turn import Counts, Turn, chunks_in
from .capture import FLOWING, Call
from .config import Listener
from .handover import handed_capture, leave_onset
from .utterance import Progress

MISSED_CHUNKS = 2.5  # a longer gap before a command is the time that the wake word took
ONSET_SECONDS = 0.8  # kept from before the speech that the listener needs to begin
CONTINUOUS_REWINDS = 3  # that mode keeps so many times the usual chunks


class TurnKeeper:
    """For the listener's loop alone."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._last_time = 0.0
        self.reset()

    def reset(self) -> None:
        self._turn = Turn()
        self._decoder = PcmDecoder(self._listener.format)
        self._framer, self._detector = Framer(), VoiceDetector()
        self._early_chunks: deque[bytes] = deque()  # the last from before the command began
        leave_onset(b"")

    def is_speech(self, call: Call, chunk: bytes) -> bool:
        if not chunk:
            return self._turn.reports_speech
        counts = self._counts(chunk)
        longest_gap = FLOWING if self._turn.has_begun else MISSED_CHUNKS * counts.chunk_seconds
        if call.time - self._last_time > longest_gap:
            self.reset()
        self._last_time = call.time
        if self._is_sent_again(chunk):
            return True

        capture = handed_capture()
        shared = capture.progress(call.caller, chunk) if capture else None
        ratings, readings = shared or self._rate(chunk)
        if self._turn.has_begun:
            self._early_chunks.clear()
        else:
            self._keep(chunk, counts)
        is_speech = self._turn.push(ratings, readings, counts)
        leave_onset(b"".join(self._early_chunks) if is_speech and not shared else b"")
        return is_speech

    def _counts(self, chunk: bytes) -> Counts:
        listener = self._listener
        seconds = len(chunk) / listener.format.bytes_per_second
        to_begin = chunks_in(listener.speech_begin, seconds)
        to_end = chunks_in(listener.silence_end, seconds)
        return Counts(seconds, to_begin, to_end, listener.rewound_chunks)

    def _rate(self, chunk: bytes) -> Progress:
        frames = self._framer.frames(self._decoder.decode(chunk))
        return Progress(self._detector.rate(frames), readings=None)

    def _keep(self, chunk: bytes, counts: Counts) -> None:
        self._early_chunks.append(chunk)
        onset = counts.to_begin + chunks_in(ONSET_SECONDS, counts.chunk_seconds)
        if len(self._early_chunks) > max(onset, CONTINUOUS_REWINDS * counts.rewound):
            self._early_chunks.popleft()

    def _is_sent_again(self, chunk: bytes) -> bool:
        """A continuous listener begins a command with its last chunks, and would end it on them."""
        may_rewind = self._listener.is_continuous and self._turn.has_begun
        if not may_rewind or chunk not in self._early_chunks:
            return False
        while self._early_chunks.popleft() != chunk:
            pass
        return True


def speech_in(pcm: bytes, listener: Listener) -> bytes | None:
    """From the start of the first phrase to the end of the last, with all pauses between."""
    segmenter, pcm_format = Segmenter(UTTERANCE), listener.format
    blocks = pcm_blocks(pcm, pcm_format)
    spans = [phrase.span for block in blocks for phrase in segmenter.feed(block)]
    spans += [phrase.span for phrase in segmenter.finish()]
    if not spans:
        return None

    def offset(frame: int) -> int:
        return round(seconds_at(max(frame, 0)) * pcm_format.rate) * pcm_format.frame_bytes

    return pcm[offset(spans[0].start) : offset(spans[-1].stop)]
