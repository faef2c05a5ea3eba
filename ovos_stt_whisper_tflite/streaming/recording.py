"""Reads a whole recording: several phrases at a time, while the next ones are being found."""

from collections.abc import Iterable, Iterator

from ..arrays import Floats
from ..audio.vad import frames_in
from ..errors import AudioError
from ..relay import Relay
from ..results import Segment
from .assembly import Assembler
from .segmenter import Phrase, phrases_in

GROUP_PHRASES = 4
GROUP_FRAMES = frames_in(44)
SHORT_CLIP = frames_in(30)


def read_recording(
    relay: Relay, blocks: Iterable[Floats], *, words: bool = False, is_live: bool = False
) -> Iterator[Segment]:
    """Where the blocks may come in real time, as from a pipe, no phrase waits for the next."""
    assembler, audio = Assembler(words), _UntilDamage(blocks)
    phrases = phrases_in(audio)
    groups = ([phrase] for phrase in phrases) if is_live else _grouped(phrases)
    group = next(groups, None)
    while group:
        reading = relay.read(group, assembler.language, words)
        try:
            following = None if is_live else next(groups, None)
            readings = reading.result()
        finally:
            reading.cancel()  # stops the decode if Ctrl-C ended the wait
        yield from filter(None, map(assembler.segment, readings))
        group = following or next(groups, None)
    if audio.damage:
        raise audio.damage


class _UntilDamage:
    """Blocks that end quietly at a fault, since what came before it is still worth having."""

    def __init__(self, blocks: Iterable[Floats]) -> None:
        self._blocks = blocks
        self.damage: AudioError | None = None

    def __iter__(self) -> Iterator[Floats]:
        try:
            yield from self._blocks
        except AudioError as error:
            self.damage = error


def _grouped(phrases: Iterable[Phrase]) -> Iterator[list[Phrase]]:
    """By the audio alone, so that a recording is always read the same way."""
    group: list[Phrase] = []
    for phrase in phrases:
        frames = sum(len(member.voice) for member in (*group, phrase))
        if len(group) == GROUP_PHRASES or frames > GROUP_FRAMES:
            yield from _apart_if_early(group)
            group = []
        group.append(phrase)
    if group:
        yield from _apart_if_early(group)


def _apart_if_early(group: list[Phrase]) -> list[list[Phrase]]:
    """Phrases that share a pass round differently, and a short clip should read as if streamed."""
    return [[phrase] for phrase in group] if group[-1].span.stop <= SHORT_CLIP else [group]
