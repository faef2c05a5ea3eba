"""Settings, parsed once into the record that plugin, command line and library share."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .errors import LanguageError, SettingsError, nearest_hint
from .languages import (
    COMMON_CODES,
    Language,
    distinct,
    is_auto,
    language_beyond_whisper,
    parse_language,
)
from .model_data import PARAKEET, catalogue_name, is_english_only, profile_names
from .runtime import Delegate

LOG = logging.getLogger(__name__)

PLUGIN_NAME = "ovos-stt-plugin-whisper-tflite"
DETECTOR_NAME = "ovos-lang-detector-whisper-tflite"
VAD_NAME = "ovos-vad-plugin-whisper-tflite"
TASKS = ("transcribe", "translate")
ACCELERATORS = ("cpu", "gpu")
WINDOWS = ("compact", "full")
AUTO_MODEL, NO_MODEL = "auto", "none"
YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
MAX_THREADS = 64
MAX_BEAM_SIZE = 8


def state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / PLUGIN_NAME


def default_model_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / PLUGIN_NAME


@dataclass(frozen=True)
class Settings:
    """docs/configuration.md describes each key."""

    model: Mapping[str, str] = field(default_factory=dict)  # by Whisper's code, or "default"
    second_model: Mapping[str, str] = field(default_factory=dict)  # likewise
    profile: str = "auto"
    lang: str = "en"
    secondary_langs: tuple[str, ...] = ()
    threads: int | None = None
    model_dir: Path = field(default_factory=default_model_dir)
    vocabulary: tuple[str, ...] = ()
    vocabulary_files: tuple[Path, ...] = ()
    sentences: tuple[str, ...] = ()
    sentence_files: tuple[Path, ...] = ()
    skills: bool = True
    task: str = "transcribe"
    window: str = "compact"
    beam_size: int = 4
    accelerator: str = "cpu"
    delegate: Delegate | None = None

    def __post_init__(self) -> None:
        if self.accelerator == "gpu" and self.delegate:
            raise SettingsError("accelerator is gpu, and a delegate is set; remove one of the two")

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Settings:
        """A key that is None or blank keeps its default."""
        values = {}
        for key, value in options.items():
            if key not in PARSERS:
                raise SettingsError(unknown_key_message(key))
            given = value.strip() if isinstance(value, str) else value
            if given is not None and given != "":
                values[key] = parse_setting(key, given)
        return cls(**values)._with_parakeet_second()._with_usable_languages()

    def _with_parakeet_second(self) -> Settings:
        """It cannot do the first model's work, so to name it as `model` is to name it second."""
        first = {key: name for key, name in self.model.items() if catalogue_name(name) != PARAKEET}
        second = dict(self.second_model)
        for key in self.model.keys() - first.keys():
            other = second.get(key, AUTO_MODEL)
            if other != AUTO_MODEL and catalogue_name(other) != PARAKEET:
                raise SettingsError(
                    f"model {PARAKEET} means a second_model of {PARAKEET}, but that is set to "
                    f"{other!r}; remove one of the two"
                )
            second[key] = PARAKEET
            if key == "default":  # a language with a model of its own keeps to it
                second = dict.fromkeys(first, NO_MODEL) | second
        return replace(self, model=first, second_model=second)

    def _with_usable_languages(self) -> Settings:
        """Which those are depends on the models."""
        if not is_auto(self.lang):
            self.language(self.lang)
        usable = []
        for tag in self.secondary_langs:
            try:
                usable.append(self.language(tag, as_a_guess=True).tag)
            except LanguageError:  # the assistant's other plugins may know it
                LOG.warning("Whisper does not know the secondary language %r", tag)
        return replace(self, secondary_langs=tuple(usable))

    def language(self, tag: str, as_a_guess: bool = False) -> Language:
        """One of Whisper's, or any other for which a fine-tune is named.

        A default fine-tune is taken to know the language that it is told, but not every guess.
        """
        try:
            return parse_language(tag)
        except LanguageError:
            language = language_beyond_whisper(tag)
            default = None if as_a_guess and tag != self.lang else self.model.get("default")
            model = self.model.get(language.code, default) if language else None
            if language and model and not catalogue_name(model):
                return language
            raise

    def written_language(self, spoken: Language) -> Language:
        return parse_language("en") if self.task == "translate" else spoken

    @cached_property
    def household(self) -> tuple[Language, ...]:
        """The configured languages."""
        tags = self.secondary_langs if is_auto(self.lang) else (self.lang, *self.secondary_langs)
        return distinct(map(self.language, tags))

    @property
    def expected(self) -> tuple[Language, ...]:
        """Those that audio may be in, unless a caller names another."""
        return distinct([*self.household, *self.candidates()])

    @property
    def only_english(self) -> bool:
        return not is_auto(self.lang) and [language.code for language in self.household] == ["en"]

    def candidates(self, lang: str | None = None) -> tuple[Language, ...]:
        """The languages that audio given with this tag may be in."""
        if is_auto(tag := lang or self.lang):
            if len(self.household) > 1:
                return self.household
            if is_english_only(self.model.get("default", "")):
                return (parse_language("en"),)
            return self.every_language
        language = self.language(tag)
        # English is what a translation comes in, so it says nothing about the speech.
        model = self.model.get("en", self.model.get("default", ""))
        if self.task == "translate" and language.code == "en" and not is_english_only(model):
            return self.every_language
        return (language,)

    @cached_property
    def every_language(self) -> tuple[Language, ...]:
        """The household's first, under its own tags."""
        return distinct([*self.household, *map(parse_language, COMMON_CODES)])


def parse_setting(key: str, value: object) -> Any:
    try:
        return PARSERS[key](value)
    except SettingsError as error:
        raise SettingsError(f"bad {key} setting {value!r:.60}: {error}") from None


def unknown_key_message(key: str) -> str:
    hint = "did you mean 'lang'?" if key == "language" else nearest_hint(str(key), PARSERS)
    return f"unknown setting {key!r}; {hint}"


def _text(value: object) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise SettingsError("it must be text")
    return str(value).strip()


def _expanded(value: object) -> str:
    return os.path.expanduser(os.path.expandvars(_text(value)))


def _path(value: object) -> Path:
    return Path(_expanded(value))


def _items(value: object) -> list[object]:
    """A list, or one line of text with commas."""
    items = re.split(r"[,\n]", value) if isinstance(value, str) else value
    if not isinstance(items, Iterable) or isinstance(items, Mapping | bytes | bytearray):
        raise SettingsError("it must be a list")
    return [item for item in items if str(item).strip()]


def _one_of(choices: Callable[[], Sequence[str]]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        word = _text(value).lower()
        if word not in choices():
            raise SettingsError(nearest_hint(word, choices()))
        return word

    return parse


def _count(most: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        digits = re.fullmatch(r"([0-9]{1,9})(?:\.0*)?", str(value))
        if not digits or not 1 <= int(digits[1]) <= most:
            raise SettingsError(f"it must be a whole number from 1 to {most}")
        return int(digits[1])

    return parse


def _threads(value: object) -> int | None:
    return None if str(value).lower() in ("0", "auto") else _count(MAX_THREADS)(value)


def _lang(value: object) -> str:
    tag = _text(value)
    return "auto" if is_auto(tag) else tag


def _tags(value: object) -> tuple[str, ...]:
    return tuple(map(_text, _items(value)))


def _language_code(tag: str) -> str:
    try:
        return parse_language(tag).code
    except LanguageError:
        if language := language_beyond_whisper(tag):
            return language.code
        raise


def _by_language(value: object) -> dict[str, object]:
    names = value if isinstance(value, Mapping) else {"default": value}
    return {k if k == "default" else _language_code(_text(k)): name for k, name in names.items()}


def _model(value: object) -> dict[str, str]:
    names = {key: _text(name) for key, name in _by_language(value).items()}
    return {key: name for key, name in names.items() if name.lower() not in ("", AUTO_MODEL)}


def _second_model(value: object) -> dict[str, str]:
    words = dict.fromkeys((AUTO_MODEL, *YES), AUTO_MODEL) | dict.fromkeys((NO_MODEL, *NO), NO_MODEL)
    return {
        key: words.get(str(name).strip().lower()) or _text(name)
        for key, name in _by_language(value).items()
        if str(name).strip()
    }


def _vocabulary(value: object) -> tuple[str, ...]:
    return tuple(str(term) if type(term) is int else _text(term) for term in _items(value))


def _sentences(value: object) -> tuple[str, ...]:
    """One a line, since a sentence may have a comma."""
    return _vocabulary(value.splitlines() if isinstance(value, str) else value)


def _switch(value: object) -> bool:
    word = str(value).lower()
    if word not in (*YES, *NO):
        raise SettingsError("it must be true or false")
    return word in YES


def _paths(value: object) -> tuple[Path, ...]:
    return tuple(map(_path, [value] if isinstance(value, str | os.PathLike) else _items(value)))


def _delegate(value: object) -> Delegate | None:
    given = value if isinstance(value, Mapping) else {"library": value}
    options = given.get("options") or {}
    if set(given) - {"library", "options"} or not isinstance(options, Mapping):
        raise SettingsError('write it as {"library": "libname.so", "options": {"key": "value"}}')
    pairs = (
        (str(k), str(v).lower() if isinstance(v, bool) else str(v)) for k, v in options.items()
    )
    return Delegate(_expanded(given.get("library")), tuple(pairs)) if given else None


PARSERS: dict[str, Callable[[object], Any]] = {
    "model": _model,
    "second_model": _second_model,
    "profile": _one_of(profile_names),
    "lang": _lang,
    "secondary_langs": _tags,
    "threads": _threads,
    "model_dir": _path,
    "vocabulary": _vocabulary,
    "vocabulary_files": _paths,
    "sentences": _sentences,
    "sentence_files": _paths,
    "skills": _switch,
    "task": _one_of(lambda: TASKS),
    "window": _one_of(lambda: WINDOWS),
    "beam_size": _count(MAX_BEAM_SIZE),
    "accelerator": _one_of(lambda: ACCELERATORS),
    "delegate": _delegate,
}
