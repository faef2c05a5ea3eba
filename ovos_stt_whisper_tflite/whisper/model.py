"""Whisper as a `Model`: chooses each phrase's window, and steps their decodings together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import TypeVar

import numpy as np

from ..arrays import samples_in
from ..languages import parse_language
from ..model import Decoding, Effort, Ending, LanguageGuess, Request, Sequel, Steps
from .decoding import Feeding, decode, go_on, identify, read_tokens
from .graphs import Shape
from .network import Network
from .passes import Pass, Track
from .silence import silent_positions
from .spec import WINDOW_POSITIONS, Habits
from .window import Window, compact_size, compact_window, thin_window

T = TypeVar("T")

ENGLISH = parse_language("en")
WIDE_PADDING = 256  # slots; tells a real repeat from a loop as well as the full window does
SHORT_PHRASE = 128  # rows; about 2 s of speech, with its margins
LONE_WORD = 64  # rows, likewise
FAINT_CHANCE = 0.05  # of being speech; less is not worth a second look
MOST_UNPOOLED = 768  # rows; bounds the memory that the decoder's keys and values take
MOST_COLUMNS = 900  # of phrases that share a pass; likewise
WARM_UP_SAMPLES = samples_in(3.75)  # the most that fits a delegate's smaller graph
# The KV cache that usual speech needs, in a few steps so that shapes recur.
FIRST_SLOTS, SLOT_STEP, SLOT_STEP_SAMPLES = 32, 16, samples_in(3)


@dataclass
class Whisper:
    network: Network
    habits: Habits

    def decode(self, requests: Sequence[Request]) -> Steps[list[Decoding]]:
        decodings: list[Decoding] = []
        windows = list(map(self.window, requests))
        waiting = windows.copy()
        while waiting:
            count = self._how_many_share_a_pass(waiting)
            batch = requests[len(decodings) : len(decodings) + count]
            decodings += yield from self._run(decode, batch, waiting[:count])
            del waiting[:count]
        for n, (request, window) in enumerate(zip(requests, windows, strict=True)):
            if _needs_own_padding(decodings[n], window, self.habits.doubtful_start):
                exact = self._with_own_padding(request)
                [second] = yield from self._run(decode, [request], [exact])
                if second.ending is Ending.FINISHED or decodings[n].ending is not Ending.FINISHED:
                    decodings[n] = second
        return decodings

    def identify(self, request: Request) -> Steps[LanguageGuess]:
        # The padding gathers hints of the language, which stored padding cannot.
        [guess] = yield from self._run(identify, [request], [self._with_own_padding(request)])
        return guess

    def go_on(self, request: Request, text: str) -> Steps[Sequel]:
        [sequel] = yield from self._run(
            partial(go_on, text=text), [request], [self.window(request)]
        )
        return replace(sequel, stops_readily=self.habits.stops_readily)

    def warm_up(self, beam_size: int) -> Steps[None]:
        def open_only(run: Pass, track: Track, _: Request) -> Feeding[object]:
            return read_tokens(run, track, [self.network.spec.tokens.start])

        request = Request(
            np.zeros(WARM_UP_SAMPLES, np.float32), (), (ENGLISH,), beam_size=beam_size
        )
        yield from self._run(open_only, [request], [self.window(request)])

    def shrink(self) -> bool:
        if was_large := self.network.graphs.shrink():
            self.network.tables.release()
        return was_large

    def window(self, request: Request) -> Window:
        graphs = self.network.graphs
        if graphs.pools and request.effort is Effort.USUAL:
            window = self._with_stored_padding(request)
        else:
            window = self._with_own_padding(request)
        return window.paired() if graphs.pools and _should_pool(request, window) else window

    def _with_stored_padding(self, request: Request) -> Window:
        is_silent = silent_positions(request.audio, request.voice)
        window = thin_window(is_silent, self.network.tables.padding_slot_at)
        if self.habits.loops_on_a_word and window.audio_rows <= LONE_WORD:
            return window
        return window.with_stored_share(self.habits.stored_share)

    def _with_own_padding(self, request: Request) -> Window:
        padding = {
            Effort.USUAL: self.habits.padding_slots,
            Effort.MORE: max(self.habits.padding_slots, WIDE_PADDING),
            Effort.MOST: WINDOW_POSITIONS,
        }[request.effort]
        samples = len(request.audio)
        size = self.network.graphs.fit(Shape(compact_size(samples, padding), 1, 1)).window
        return compact_window(samples, size, self.network.tables.importance)

    def _how_many_share_a_pass(self, windows: Sequence[Window]) -> int:
        if not self.network.graphs.is_elastic:
            return 1
        totals = accumulate(len(window.column_starts) for window in windows)
        return max(1, sum(total <= MOST_COLUMNS for total in totals))

    def _run(
        self,
        work: Callable[[Pass, Track, Request], Feeding[T]],
        requests: Sequence[Request],
        windows: Sequence[Window],
    ) -> Steps[list[T]]:
        rows = sum(request.beam_size for request in requests)
        run = Pass(self.network, windows, rows, sum(map(_usual_slots, requests)))
        feedings = []
        for track, request in zip(run.tracks, requests, strict=True):
            run.hear(track, request.audio)
            feedings.append(work(run, track, request))
            yield
        return (yield from _step_together(run, feedings))


def _needs_own_padding(decoding: Decoding, window: Window, doubtful_start: float) -> bool:
    """A command's first word leans most on the padding, so a doubtful one gets a second look."""
    is_short = window.stored_weights is not None and window.audio_rows <= SHORT_PHRASE
    may_be_speech = decoding.speech_probability > FAINT_CHANCE
    is_doubtful = decoding.first_probability < doubtful_start and decoding.correction is None
    return is_short and may_be_speech and is_doubtful


def _usual_slots(request: Request) -> int:
    return FIRST_SLOTS + SLOT_STEP * (len(request.audio) // SLOT_STEP_SAMPLES)


def _should_pool(request: Request, window: Window) -> bool:
    if request.effort is Effort.MOST:
        return False
    if len(window.positions) > MOST_UNPOOLED:
        return True
    if request.effort is Effort.MORE:
        return False
    if window.audio_rows <= SHORT_PHRASE:
        # Its words survive pooling in any language, but the few hints of which one it is may not.
        return len(request.languages) == 1
    # Sentences in other languages lose about 3% more words by it, which a second model makes good.
    return request.expected_language.code == "en" or request.only_known


def _step_together(run: Pass, feedings: Sequence[Feeding[T]]) -> Steps[list[T]]:
    """Each decoder step serves all that have not finished, so the weights are read once."""
    results: dict[Feeding[T], T] = {}
    waiting = {feeding: next(feeding) for feeding in feedings}
    while waiting:
        fed = iter(run.step([feed for feeds in waiting.values() for feed in feeds]))
        for feeding, feeds in list(waiting.items()):
            try:
                waiting[feeding] = feeding.send([next(fed) for _ in feeds])
            except StopIteration as finished:
                results[feeding] = finished.value
                del waiting[feeding]
        if waiting:
            yield
    return [results[feeding] for feeding in feedings]
