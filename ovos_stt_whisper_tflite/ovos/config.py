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
from ..languages import is_auto, parse_language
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


def read_options(block: Mapping[str, Any] | None = None, **overrides: Any) -> dict[str, Any]:
    """Keywords for `Recognizer`. `block` is what a host passed, or else the config's."""
    config = dict(Configuration())
    if block is None:
        stt = config.get("stt") or {}
        block = stt.get(PLUGIN_NAME) or {}
        for key in set(get_close_matches(PLUGIN_NAME, stt, cutoff=0.9)) - {PLUGIN_NAME}:
            LOG.warning("the config has stt.%s; did you mean %r?", key, PLUGIN_NAME)
    if not isinstance(block, Mapping):
        raise SettingsError(f'stt.{PLUGIN_NAME} must hold settings, such as {{"model": "base"}}')
    for key in block.keys() - PARSERS.keys() - HOST_KEYS:
        LOG.warning("%s", unknown_key_message(key))

    options = {key: value for key, value in {**block, **overrides}.items() if key in PARSERS}
    home = config.get("lang") or "en-US"
    options["lang"] = options.get("lang") or home
    own = options.get("secondary_langs")
    secondary = _tags(config.get("secondary_langs") if own is None else own)
    if is_auto(str(options["lang"])) or (secondary and own is None):
        options["secondary_langs"] = secondary if is_auto(str(home)) else (home, *secondary)
    return options


def _tags(listed: object) -> tuple[str, ...]:
    tags: tuple[str, ...] = parse_setting("secondary_langs", listed or ())
    return tags


def is_fallback(block: Mapping[str, Any]) -> bool:
    """Whether this instance is the `fallback_module`; only the primary is told of that key."""
    stt = Configuration().get("stt") or {}
    also_primary = stt.get("module") == PLUGIN_NAME and "fallback_module" in block
    return stt.get("fallback_module") == PLUGIN_NAME and not also_primary


def has_own_lang() -> bool:
    """Whether the plugin's block sets a language, apart from the assistant's."""
    block = (Configuration().get("stt") or {}).get(PLUGIN_NAME) or {}
    return bool(block.get("lang"))


def configured_module() -> str:
    return str((Configuration().get("stt") or {}).get("module"))


def configured_vad() -> str:
    listener = Configuration().get("listener") or {}
    return str((listener.get("VAD") or {}).get("module"))


def detector_is_enabled() -> bool:
    """The listener reads the first place; its alpha releases read the second."""
    config = dict(Configuration())
    for section in (config.get("listener"), config):
        listed = section.get("audio_transformers") if isinstance(section, Mapping) else None
        block = listed.get(DETECTOR_NAME) if isinstance(listed, Mapping) else None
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
    given, usual = Configuration().get("listener") or {}, Listener()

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
