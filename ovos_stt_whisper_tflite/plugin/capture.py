"""One live utterance from the listener, decoded while it is still being spoken."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from .. import assistant
from ..audio.pcm import PcmFormat, pcm_blocks
from ..background import start_daemon
from ..errors import LimitError, ModelNotReadyError
from ..languages import Language, parse_language
from ..recognizer import Recognizer
from ..results import Segment, Transcript
from ..store.models import Patience
from ..streaming.live import Inbox, follow
from ..whisper.search import AbandonedError

BRIEFLY = Patience(seconds=2.0, stand_in=True)
BACKLOG_SECONDS = 2 * 3600  # received but not yet decoded
KEPT_SECONDS = 120  # for a second reading, should the language change at the end
WITHDRAW_WITHIN = 5.0  # seconds; the listener converts its audio in between
ASK_FOR_MODEL_EVERY = 2.0
TOO_LATE = (
    f"only the last {KEPT_SECONDS} s of a stream can be decoded after the event; "
    "set the language when it starts, and do not use this plugin as the fallback for long speech"
)


@dataclass(frozen=True, eq=False)
class Start:
    offset: int  # bytes
    lang: str
    made_at: float = field(default_factory=time.monotonic)


class Worker:
    """Decodes the audio since one start, on a thread of its own."""

    def __init__(
        self, recognizer: Recognizer, start: Start, inbox: Inbox, languages: tuple[Language, ...]
    ) -> None:
        self.start, self.inbox, self.languages = start, inbox, languages
        self.ended = False  # by the detector, which is asked just before `transcribe`
        self._segments: list[Segment] = []
        self._error: Exception | None = None
        self._started_at = time.monotonic()
        self._thread = start_daemon("stream", lambda: self._run(recognizer))

    def _run(self, recognizer: Recognizer) -> None:
        try:
            core = recognizer.open(self.languages, Patience(0, stand_in=True))
            events = follow(self.inbox, core, partials=False)
            self._segments = [event for event in events if isinstance(event, Segment)]
        except (ModelNotReadyError, AbandonedError) as error:
            self._error = error.with_traceback(None)
        except Exception as error:  # raised again by `result`, in the caller's thread
            self._error = error
        if self._error:
            self.inbox.cancel()

    @property
    def should_retry(self) -> bool:
        waited = time.monotonic() - self._started_at
        return isinstance(self._error, ModelNotReadyError) and waited > ASK_FOR_MODEL_EVERY

    def result(self) -> Transcript | None:
        """None if there was no model when the audio began."""
        self.inbox.close()
        self._thread.join()
        if self._error and not isinstance(self._error, ModelNotReadyError | AbandonedError):
            raise self._error
        return None if self._error else Transcript(tuple(self._segments))


class Capture:
    """The utterance is the audio since the last start that has not been withdrawn."""

    def __init__(
        self,
        recognizer: Recognizer,
        lang: str,
        expected: Callable[[str], tuple[Language, ...]],
        idle: bool,
    ) -> None:
        self._recognizer, self._expected, self._idle = recognizer, expected, idle
        self._starts = deque([Start(0, lang)], maxlen=16)
        self._kept: deque[bytes] = deque()
        self._kept_from = self._received = 0
        self._format: PcmFormat | None = None
        self._worker: Worker | None = None
        self._error: Exception | None = None

    @property
    def lang(self) -> str:
        return self._starts[-1].lang

    @property
    def _lost_seconds(self) -> float:
        """How much of the utterance's opening is no longer kept."""
        lost = max(0, self._kept_from - self._starts[-1].offset)
        return lost / (self._format or PcmFormat()).bytes_per_second

    def start(self, lang: str) -> Start:
        self._starts.append(Start(self._received, lang))
        return self._starts[-1]

    def withdraw(self, start: Start) -> None:
        if start in list(self._starts)[1:] and time.monotonic() - start.made_at < WITHDRAW_WITHIN:
            self._starts.remove(start)

    def add(self, chunk: bytes) -> None:
        """Never raises: a failure is kept for `finish`."""
        if (worker := self._current_worker) and worker.ended:
            self.start(self.lang)
        try:
            self._format = self._format or PcmFormat(*assistant.listener_format())
            if not self._idle and not self._ensure_worker(self._format).inbox.put(chunk):
                raise LimitError("over 2 hours of audio are waiting to be decoded; send less")
        except (ValueError, RuntimeError) as error:
            self._error = error
            self.cancel()
            self._idle = True
        self._kept.append(chunk)
        self._received += len(chunk)
        limit = KEPT_SECONDS * (self._format or PcmFormat()).bytes_per_second
        while self._received - self._kept_from - len(self._kept[0]) >= limit:
            self._kept_from += len(self._kept.popleft())

    @property
    def _current_worker(self) -> Worker | None:
        """None after a new start, until audio follows it: the start may yet be withdrawn."""
        return self._worker if self._worker and self._worker.start is self._starts[-1] else None

    def _ensure_worker(self, pcm_format: PcmFormat) -> Worker:
        worker = self._current_worker
        if worker and (self._lost_seconds or not worker.should_retry):
            return worker
        if self._lost_seconds:
            raise LimitError(TOO_LATE)
        self.cancel()
        inbox = Inbox(pcm_format, BACKLOG_SECONDS)
        inbox.put(self._kept_audio(pcm_format))
        self._worker = Worker(self._recognizer, self._starts[-1], inbox, self._expected(self.lang))
        return self._worker

    def cancel(self) -> None:
        if self._worker:
            self._worker.inbox.cancel()
        self._worker = None

    def peek(self) -> Transcript | None:
        """Ends the audio, and returns the early decode if it chose among several languages."""
        if not (worker := self._current_worker):
            return None
        worker.ended = True
        worker.inbox.close()
        return worker.result() if len(worker.languages) > 1 else None

    def finish(self, languages: tuple[Language, ...]) -> Transcript:
        try:
            return self._finish(languages)
        finally:
            self.cancel()

    def _finish(self, languages: tuple[Language, ...]) -> Transcript:
        if self._error:
            raise self._error
        if not self._format or self._received == self._starts[-1].offset:
            return Transcript(())
        early = None
        if not self._idle:
            worker = self._ensure_worker(self._format)
            foreseen = _among(languages, worker.languages)
            # Past KEPT_SECONDS, only the early decode knows whether any speech is out of reach.
            early = worker.result() if foreseen or self._lost_seconds else None
            if early and foreseen and _among(_languages_of(early), languages):
                return early
            self.cancel()
        return self._read_again(self._format, languages, early)

    def _read_again(
        self, pcm_format: PcmFormat, languages: tuple[Language, ...], early: Transcript | None
    ) -> Transcript:
        core, lost = self._recognizer.open(languages, BRIEFLY), self._lost_seconds
        if lost and (not early or any(segment.start < lost for segment in early.segments)):
            raise LimitError(TOO_LATE)
        return Transcript(tuple(core.run(pcm_blocks(self._kept_audio(pcm_format), pcm_format))))

    def _kept_audio(self, pcm_format: PcmFormat) -> bytes:
        skip = self._starts[-1].offset - self._kept_from
        return b"".join(self._kept)[skip if skip >= 0 else skip % pcm_format.frame_bytes :]


def _languages_of(transcript: Transcript) -> list[Language]:
    return [parse_language(segment.language) for segment in transcript.segments]


def _among(some: Sequence[Language], others: Sequence[Language]) -> bool:
    return all(any(map(language.writes_as, others)) for language in some)
