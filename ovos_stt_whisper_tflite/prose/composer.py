"""Takes a live transcription's phrases to the writer, and tells it when a silence is long."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from ..relay import Relay
from ..results import Segment
from ..streaming.transcription import Transcription
from .commands import Command, commands_by_language
from .edges import cut_at_ellipses
from .joints import NEW_SENTENCE, OPENING, Joiner, Joint, Said
from .openings import with_opening
from .writer import Edit, Writer

# Seconds of silence after which a sentence is over, whatever follows.
LONGEST_PAUSE = 3.0
LONGEST_HESITATION = 10.0  # after "and", "the" or the like


class Composer:
    """For one stream. The writer may outlast it."""

    def __init__(
        self, relay: Relay, writer: Writer, obeys_commands: bool = False, ends_after: float = inf
    ) -> None:
        """`ends_after` seconds of silence, once there are words, the dictation `is_over`."""
        self._relay, self._joiner, self._writer = relay, Joiner(relay.first), writer
        self._commands = commands_by_language() if obeys_commands else {}
        self._ends_after = ends_after
        self._last_word_end = inf
        self.is_over = False

    def catch_up(self, transcription: Transcription) -> Iterator[Edit | Segment]:
        """Each phrase that has ended: what it adds to the text, and then itself."""
        for segment, reading in transcription.segments_and_readings():
            yield from self._wait_until(segment.start)
            if self.is_over:
                return
            code = self._relay.first.settings.written_language(reading.language).code
            edit, text = self._write(Said(segment.text, code, reading), segment.start)
            yield edit
            yield replace(segment, text=text)
            _, self._last_word_end = reading.phrase.speech_seconds
        yield from self._wait_until(transcription.settled_seconds)

    def look_ahead(self, transcription: Transcription) -> None:
        before = self._writer.open_phrase
        if before and (opening := transcription.opening(OPENING)) and not opening.span.follows_on:
            self._joiner.prepare(before, opening)
        else:
            self._joiner.cancel()

    def close(self) -> Edit:
        self._joiner.cancel()
        return self._writer.close()

    def _items(self, said: Said) -> list[str | Command]:
        commands = self._commands.get(said.code)
        items: list[str | Command] = []
        for part in cut_at_ellipses(said.text):
            items += commands.split(part) if commands else [part]
        return items

    def _write(self, said: Said, start: float) -> tuple[Edit, str]:
        """The edit, and the phrase's text as it reads after the one before."""
        before, items = self._writer.open_phrase, self._items(said)
        joint = NEW_SENTENCE
        if before and items and not isinstance(items[0], Command):
            joint = self._joiner.joint(before, said)
            if self._has_ended(before, start):
                joint = replace(joint, ends_sentence=True)
            if not joint.ends_sentence and not self._is_settled(said, items):
                said = _heard_after(before, said, joint)
                items = self._items(said)
        return self._writer.write(said, items, joint), said.text

    def _is_settled(self, said: Said, items: list[str | Command]) -> bool:
        """Whether its words stand, whatever they sound like in context."""
        has_commands = any(isinstance(item, Command) for item in items)
        # A second model with no context hears better than the first one with it.
        has_second = said.reading.language in self._relay.seconds
        return has_commands or has_second or said.is_known_sentence

    def _wait_until(self, now: float) -> Iterator[Edit]:
        self.is_over = now - self._last_word_end >= self._ends_after
        said = self._writer.open_phrase
        # With commands, the speaker may yet name the mark.
        if said and self._has_ended(said, now) and not self._commands:
            yield self._writer.close()

    def _has_ended(self, said: Said, now: float) -> bool:
        patience = LONGEST_HESITATION if said.trails_off else LONGEST_PAUSE
        return now - self._last_word_end >= patience


def _heard_after(before: Said, said: Said, joint: Joint) -> Said:
    is_whole = len(said.reading.phrase.voice) <= OPENING
    text = with_opening(said.text, joint.opening, before.text, is_whole)
    return replace(said, text=text, reading=replace(said.reading, text=text))
