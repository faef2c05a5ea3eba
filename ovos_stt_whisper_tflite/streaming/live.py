"""Audio that is still arriving: the inbox that it waits in, and the loop that keeps up with it."""

import threading
from collections import deque
from collections.abc import Iterator

from ..audio.pcm import PcmDecoder, PcmFormat
from ..results import Partial, Segment
from .transcription import Transcription


class Inbox:
    """Chunks of PCM on their way from the thread that captures to the one that decodes."""

    def __init__(self, pcm_format: PcmFormat, capacity_seconds: float) -> None:
        self.format = pcm_format
        self.cancelled = False
        self._capacity = capacity_seconds * pcm_format.bytes_per_second
        self._chunks: deque[bytes] = deque()
        self._size = 0
        self._closed = False
        self._changed = threading.Condition()

    def put(self, chunk: bytes, *, wait: bool = False) -> bool:
        """Returns False if there was no room, unless told to `wait` for some."""
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: self._size < self._capacity or self._closed)
            if self._size >= self._capacity:
                return False
            if not self._closed:
                self._chunks.append(chunk)
                self._size += len(chunk)
                self._changed.notify_all()
            return True

    def close(self) -> None:
        """No more will come; what is waiting is still decoded."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def cancel(self) -> None:
        with self._changed:
            self.cancelled = True
            self._chunks.clear()
            self.close()

    @property
    def ready(self) -> bool:
        """Whether `take` would return at once."""
        return bool(self._chunks) or self._closed

    def take(self) -> bytes | None:
        """The next chunk, or None at the end."""
        with self._changed:
            self._changed.wait_for(lambda: self.ready)
            if not self._chunks:
                return None
            self._size -= len(self._chunks[0])
            self._changed.notify_all()
            return self._chunks.popleft()


def follow(inbox: Inbox, core: Transcription, partials: bool) -> Iterator[Segment | Partial]:
    """Decodes ahead only when nothing is waiting, so work never queues up on slow hardware."""
    decoder = PcmDecoder(inbox.format)
    finished = False

    def take() -> None:
        nonlocal finished
        chunk = inbox.take()
        finished = chunk is None
        core.feed(decoder.decode(chunk or b"", last=finished))
        if finished:
            core.finish()

    def catch_up() -> bool:
        while inbox.ready and not finished and not core.has_ended_phrases:
            take()
        return inbox.cancelled

    while not inbox.cancelled:
        if core.has_ended_phrases:
            yield from core.segments(lambda: inbox.cancelled)
        elif finished:
            return
        elif inbox.ready or not core.wants_look(partials):
            take()
        elif (partial := core.look_ahead(catch_up)) and partials:
            yield partial
