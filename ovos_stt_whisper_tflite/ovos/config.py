"""Finds this plugin's settings in the assistant's configuration."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from ovos_config import Configuration

from ..audio.pcm import PcmFormat
from ..errors import LanguageError, SettingsError
from ..languages import is_auto, parse_language, primary_subtag
from ..settings import (
    DETECTOR_NAME,
    PARSERS,
    PLUGIN_NAME,
    VAD_NAME,
    parse_setting,
    unknown_key_message,
)

LOG = logging.getLogger(__name__)

# Hosts add these to a plugin's own block.
HOST_KEYS = {"module", "fallback_module", "meta", "priority", "display_name", "offline", "active"}


def section(*path: str) -> Mapping[str, Any]:
    """That part of the config; empty if it is absent, or holds something other than settings."""
    part: Mapping[str, Any] = Configuration()
    for key in path:
        inner = part.get(key)  # any other access would merge all the files again
        part = inner if isinstance(inner, Mapping) else {}
    return part


def read_options(block: Mapping[str, Any] | None = None, **overrides: Any) -> dict[str, Any]:
    """Keywords for `Recognizer`. `block` is what a host passed, or else the config's."""
    if block is None:
        stt = section("stt")
        block = stt.get(PLUGIN_NAME) or {}
        for key in set(get_close_matches(PLUGIN_NAME, stt, cutoff=0.9)) - {PLUGIN_NAME}:
            LOG.warning("the config has stt.%s; did you mean %r?", key, PLUGIN_NAME)
    if not isinstance(block, Mapping):
        raise SettingsError(f'stt.{PLUGIN_NAME} must hold settings, such as {{"model": "base"}}')
    for key in block.keys() - PARSERS.keys() - HOST_KEYS:
        LOG.warning("%s", unknown_key_message(key))

    options = {key: value for key, value in {**block, **overrides}.items() if key in PARSERS}
    home = _home_language()
    options["lang"] = options.get("lang") or home
    own = options.get("secondary_langs")
    secondary = _tags(section().get("secondary_langs") if own is None else own)
    if is_auto(str(options["lang"])) or (secondary and own is None):
        options["secondary_langs"] = secondary if is_auto(str(home)) else (home, *secondary)
    return options


def assistant_languages() -> tuple[str, ...]:
    """Those that its skills are loaded in."""
    return _home_language(), *_tags(section().get("secondary_langs"))


def _home_language() -> str:
    return str(section().get("lang") or "en-US")


def _tags(listed: object) -> tuple[str, ...]:
    tags: tuple[str, ...] = parse_setting("secondary_langs", listed or ())
    return tags


def is_fallback(block: Mapping[str, Any]) -> bool:
    """Whether this instance is the `fallback_module`; only the primary is told of that key."""
    stt = section("stt")
    also_primary = stt.get("module") == PLUGIN_NAME and "fallback_module" in block
    return stt.get("fallback_module") == PLUGIN_NAME and not also_primary


def has_own_lang() -> bool:
    """Whether the plugin's block sets a language, apart from the assistant's."""
    return bool(section("stt", PLUGIN_NAME).get("lang"))


def fixes_language(block: Mapping[str, Any]) -> bool:
    """Whether the block names just one language. Hosts copy the assistant's into any block."""
    lang = str(block.get("lang") or _home_language())
    is_another = primary_subtag(lang) != primary_subtag(_home_language())  # hosts respell the rest
    return (has_own_lang() or is_another) and not block.get("secondary_langs")


def configured_vad() -> str:
    return str(section("listener", "VAD").get("module"))


def detector_is_enabled() -> bool:
    """The listener reads the first place; its alpha releases read the second."""
    for listed in section("listener", "audio_transformers"), section("audio_transformers"):
        block = listed.get(DETECTOR_NAME)
        if isinstance(block, Mapping) and block.get("active", True):
            return True
    return False


@dataclass(frozen=True)
class Listener:
    """What the listener sends, and when it ends an utterance."""

    format: PcmFormat = PcmFormat()  # noqa: RUF009, as it is frozen
    silence_end: float = 0.7  # seconds
    recording_timeout: float = 10.0
    speech_begin: float = 0.3
    rewound_chunks: int = 3  # that open a stream, from before the wake word was recognised
    is_continuous: bool = False
    has_our_vad: bool = False


def read_listener() -> Listener:
    given, usual = section("listener"), Listener()

    def number(key: str, default: float) -> float:
        value = given.get(key)
        return default if value in (None, "") else float(value)

    try:
        rate = int(given.get("sample_rate") or usual.format.rate)
        width = int(given.get("sample_width") or usual.format.width)
        silence_end = number("silence_end", usual.silence_end)
        timeout = number("recording_timeout", usual.recording_timeout)
        speech_begin = number("speech_begin", usual.speech_begin)
        rewound = 1 + int(number("utterance_chunks_to_rewind", usual.rewound_chunks - 1))
    except (TypeError, ValueError) as error:
        raise SettingsError(f"a number in the listener's settings is not one: {error}") from None
    continuous = bool(given.get("continuous_listen"))
    pcm_format, has_our_vad = PcmFormat(rate, width), configured_vad() == VAD_NAME
    return Listener(
        pcm_format, silence_end, timeout, speech_begin, rewound, continuous, has_our_vad
    )


def system_language() -> str | None:
    """The locale's language, on a machine that has no assistant config."""
    if any((Configuration.distribution, Configuration.system, *Configuration.xdg_configs)):
        return None
    locales = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    tag = next(filter(None, locales), "C").partition(".")[0].partition("@")[0].replace("_", "-")
    try:
        return None if tag in ("C", "POSIX") else parse_language(tag).tag
    except LanguageError as error:
        raise LanguageError(f"{error} (it is the system's; choose one with --lang)") from None
