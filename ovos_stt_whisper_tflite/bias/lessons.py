"""What a source of sentences hands over."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Lesson:
    """What one skill, or the user, expects to hear in one language. All is in OVOS's syntax."""

    source: str  # as `doctor` shows it
    code: str | None  # Whisper's for the language; None for any
    templates: tuple[str, ...] = ()
    # The values of each {slot} and <vocabulary> of these templates, by its name in lower case.
    entities: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    keywords: tuple[str, ...] = ()  # words and names that come with no sentence
