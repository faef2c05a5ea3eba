"""One take of a dictation: from opening the microphone to the last of its text."""

from concurrent.futures import Future, wait

from ..prose.composer import Composer
from ..streaming.dictation import Inbox, follow
from ..streaming.transcription import Transcription
from ..threads import start_thread
from .displays import Display
from .sources import Source
from .toggle import Switch

BACKLOG_SECONDS = 60
TICK_SECONDS = 0.05


class Take:
    """Decodes on a thread, so that Ctrl-C never lands in the middle of a phrase."""

    def __init__(
        self,
        transcription: Transcription,
        composer: Composer,
        source: Source,
        display: Display,
    ) -> None:
        self._source, self._display = source, display
        self._inbox = Inbox(source.format, BACKLOG_SECONDS)
        self._events = follow(self._inbox, transcription, composer, display.wants_partials)
        self._decoded: Future[None] = Future()
        self.is_last = False  # the user has quit

    def run(self, switch: Switch | None) -> None:
        start_thread("dictation", self._decode)
        try:
            self._listen(switch)
        finally:
            self._inbox.close()
            self._decoded.result()  # the phrase in progress, and any backlog
            self._display.close()

    def _listen(self, switch: Switch | None) -> None:
        source = self._source
        try:
            source.send_to(self._inbox)
            while not wait([self._decoded], TICK_SECONDS).done:
                self._display.level(source.latest)
                source.check()
                if switch and switch.was_pressed():
                    break
        except KeyboardInterrupt:
            self.is_last = True
        source.close()

    def _decode(self) -> None:
        try:
            for event in self._events:
                self._display.show(event)
        except Exception as error:
            self._decoded.set_exception(error)
        else:
            self._decoded.set_result(None)
