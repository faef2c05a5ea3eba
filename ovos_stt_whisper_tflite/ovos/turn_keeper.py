"""Behind the VAD plugin: which chunks make a turn, and who has rated them. No thread or clock."""

from collections import deque
from contextlib import nullcontext
from weakref import WeakSet

from ..audio.pcm import PcmDecoder, pcm_blocks
from ..audio.vad import Framer, VoiceDetector, seconds_at
from ..streaming.segmenter import phrases_in
from ..streaming.turn import Audience, Chunk, Counts, Turn, chunks_in
from .capture import FLOWING, Call, State
from .config import Listener
from .handover import handed_capture, leave_onset
from .utterance import Utterance

WAKE_WORD_GAP = 0.2  # seconds; the VAD misses the chunks that go to the wake word's engine
ONSET_SECONDS = 0.8  # kept from before the speech that the listener needs to begin
CONTINUOUS_REWINDS = 3  # that mode keeps so many times the usual chunks


class TurnKeeper:
    """For the listener's loop alone."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._last_time = 0.0
        self._followed: WeakSet[Utterance] = WeakSet()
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
        capture, counts = handed_capture(), self._counts(chunk)
        is_idle = capture is not None and capture.state is State.IDLE
        with capture.utterance_of(call.caller) if capture else nullcontext() as utterance:
            self._allow_for_gap(call.time - self._last_time - counts.chunk_seconds, utterance)
            self._last_time = call.time
            if self._is_sent_again(chunk):
                return True
            self._keep(chunk, counts)
            shared = utterance.share(chunk) if utterance else None
            is_speech = self._turn.push(shared or self._rate(chunk, is_idle), counts)
            if utterance and shared and self._turn.is_past_an_echo(counts):
                utterance.drop_echo()
        leave_onset(b"".join(self._early_chunks) if is_speech and not utterance else b"")
        return is_speech

    def _allow_for_gap(self, seconds: float, utterance: Utterance | None) -> None:
        """Not every turn ends in `reset`. But within one utterance, a gap is only a stall."""
        has_begun = self._turn.has_begun
        if utterance:
            is_follow_up = has_begun and seconds <= WAKE_WORD_GAP
            if utterance not in self._followed and not is_follow_up:
                self.reset()
            self._followed.add(utterance)
        elif not has_begun and seconds > WAKE_WORD_GAP:
            self.reset()
        elif seconds > FLOWING:
            self._turn.start_again()

    def _counts(self, chunk: bytes) -> Counts:
        listener = self._listener
        seconds = len(chunk) / listener.format.bytes_per_second
        to_begin = chunks_in(listener.speech_begin, seconds)
        to_end = chunks_in(listener.silence_end, seconds)
        return Counts(seconds, to_begin, to_end, listener.rewound_chunks)

    def _rate(self, chunk: bytes, is_idle: bool) -> Chunk:
        ratings = self._detector.rate(self._framer.frames(self._decoder.decode(chunk)))
        return Chunk(ratings, audience=Audience.NOBODY if is_idle else Audience.UNKNOWN)

    def _keep(self, chunk: bytes, counts: Counts) -> None:
        if self._turn.has_begun:
            self._early_chunks.clear()
            return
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
    pcm_format = listener.format
    spans = [phrase.span for phrase in phrases_in(pcm_blocks(pcm, pcm_format))]
    if not spans:
        return None

    def offset(frame: int) -> int:
        return round(seconds_at(max(frame, 0)) * pcm_format.rate) * pcm_format.frame_bytes

    return pcm[offset(spans[0].start) : offset(spans[-1].stop)]
