"""Errors meant for users: each message is one line with the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class WhisperTFLiteError(Exception):
    """Base of every error that this package raises on purpose."""


class SettingsError(WhisperTFLiteError, ValueError):
    """A setting has a value that cannot be used."""


class LanguageError(WhisperTFLiteError, ValueError):
    """Whisper, or the chosen model, does not know the language."""


class AudioError(WhisperTFLiteError, ValueError):
    """Audio is missing, unreadable or damaged."""


class TruncatedAudioError(AudioError):
    """Audio ends before its header says that it should."""

    def __init__(self, message: str = "it is cut short or damaged; copy it again") -> None:
        super().__init__(message)


class DamagedAudioError(AudioError):
    """A recording has a fault, but was read on to its end."""


class MicrophoneError(WhisperTFLiteError, OSError):
    """The microphone cannot be opened, or has gone."""


class ModelError(WhisperTFLiteError, RuntimeError):
    """A model cannot be found, built or opened."""


class ModelNotReadyError(ModelError):
    """The model is on its way, or its download failed in a way that may pass."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


class GpuError(WhisperTFLiteError, RuntimeError):
    """The GPU cannot be used. Only `doctor` shows this; elsewhere the CPU takes over."""


class LimitError(WhisperTFLiteError, RuntimeError):
    """A documented limit was passed."""


def nearest_hint(word: str, choices: Iterable[str]) -> str:
    """The remedy for a misspelling: the nearest choice, or all of them."""
    known = list(choices)
    nearest = get_close_matches(word.lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
