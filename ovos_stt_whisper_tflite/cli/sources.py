"""Where a dictation's audio comes from."""

import os

from ..audio.microphone import Microphone
from ..audio.pcm import PcmFormat
from ..streaming.dictation import Inbox
from ..threads import start_thread
from .terminal import complain, standard_input


class MicrophoneInput:
    """For one take. The sound system cannot wait, so what the inbox has no room for is lost."""

    def __init__(self, microphone: Microphone) -> None:
        self._microphone = microphone
        self.name, self.format = microphone.name, microphone.format
        self.latest = b""  # block
        self._dropped = self._reported = 0  # bytes
        self._overflows = 0

    def send_to(self, inbox: Inbox) -> None:
        def hear(block: bytes) -> None:
            self.latest = block
            if not inbox.put(block):
                self._dropped += len(block)

        self._microphone.start(hear)

    def check(self) -> None:
        self._report_losses()
        self._microphone.check()

    def close(self) -> None:
        self._microphone.close()
        self._report_losses()

    def _report_losses(self) -> None:
        if (dropped := self._dropped) > self._reported:
            seconds = (dropped - self._reported) / self.format.bytes_per_second
            complain(f"dropped {seconds:.2f} s of audio: decoding is behind; try a smaller --model")
            self._reported = dropped
        if self._microphone.overflows > self._overflows:
            self._overflows = self._microphone.overflows
            complain("the sound system dropped some audio; the machine may be too busy")


class StandardInput:
    """Its audio goes to the latest take. Between two, the closed inbox drops it."""

    name = "standard input"
    format = PcmFormat()

    def __init__(self) -> None:
        self._descriptor = standard_input().fileno()
        self.latest = b""  # block
        self.has_ended = False
        self._inbox: Inbox | None = None

    def send_to(self, inbox: Inbox) -> None:
        is_first = self._inbox is None
        self._inbox = inbox
        if is_first:
            start_thread("stdin", self._read)
        elif self.has_ended:
            inbox.close()

    def check(self) -> None:
        """A pipe waits for room, so it loses nothing."""

    def close(self) -> None:
        """It stays open for the next take."""

    def _read(self) -> None:
        assert self._inbox
        try:
            while block := os.read(self._descriptor, 1 << 14):
                self.latest = block
                self._inbox.put(block, wait=True)
        finally:
            self.has_ended = True
            self._inbox.close()


Source = MicrophoneInput | StandardInput
