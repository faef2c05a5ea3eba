"""What a source of sentences hands over."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from .templates import TemplateError, count_sentences, parse


@dataclass(frozen=True)
class Lesson:
    """What one skill, or the user, expects to hear in one language. All is in OVOS's syntax."""

    source: str  # as `doctor` shows it
    code: str | None  # Whisper's for the language; None for any
    templates: tuple[str, ...] = ()
    # The values of each {slot} and <vocabulary> of these templates, by its name in lower case.
    entities: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    keywords: tuple[str, ...] = ()  # words and names that come with no sentence
    entities_are_examples: bool = False  # so that a {slot} takes any other words too
    final: tuple[str, ...] = ()  # plain templates that end a turn, even if another extends them

    @property
    def sentence_count(self) -> int:
        """Each way through a template counts, and each slot as one."""
        count = 0
        for template in self.templates:
            with suppress(TemplateError):
                count += count_sentences(parse(template))
        return count
