"""Finds what is misspelt or misplaced in the assistant's config. Each line has its remedy."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from importlib.metadata import entry_points
from typing import Any

from ..errors import SettingsError
from ..languages import code_named
from ..ovos.config import HOST_KEYS, assistant_languages, configured_vad, section
from ..settings import PARSERS, PLUGIN_NAME, VAD_NAME, unknown_key_message

OUR_BLOCK = f"stt.{PLUGIN_NAME}"
SERVER_PLUGIN = "ovos-stt-plugin-server"  # OVOS's default
GOOGLE_PLUGIN = "ovos-stt-plugin-chromium"
LIKENESS = 0.9  # of a misspelling to our name; other Whisper plugins' names come just below


def config_faults() -> list[str]:
    checks = _modules, _misspelt_blocks, _stray_blocks, _stray_keys, _near_keys, _language_names
    return [fault for check in checks for fault in check()]


def is_installed(module: object) -> bool:
    groups = "opm.stt", "mycroft.plugin.stt"
    return any(str(module) in entry_points(group=group).names for group in groups)


def is_misspelling(name: object, ours: str = PLUGIN_NAME) -> bool:
    plain = str(name).lower().replace("_", "-")
    is_alike = "whisper-tflite" in plain or SequenceMatcher(None, plain, ours).ratio() >= LIKENESS
    return name != ours and is_alike and not is_installed(name)


def uses_public_servers(module: object) -> bool:
    if module == SERVER_PLUGIN:
        block = section("stt", SERVER_PLUGIN)
        return not (block.get("url") or block.get("urls"))
    return module == GOOGLE_PLUGIN


def _modules() -> Iterator[str]:
    stt = section().get("stt")
    if not isinstance(stt, Mapping):
        yield f'stt must hold settings; write it as {{"module": "{PLUGIN_NAME}"}}'
        return
    module, fallback, vad = stt.get("module"), stt.get("fallback_module"), configured_vad()
    if module not in (PLUGIN_NAME, SERVER_PLUGIN) and not is_installed(module):
        yield f"stt.module is {module!r}, which is no installed plugin; set it to {PLUGIN_NAME}"
    if is_misspelling(fallback):
        yield f"stt.fallback_module is {fallback!r}, which is misspelt; set it to {PLUGIN_NAME}"
    elif fallback and fallback != SERVER_PLUGIN and not is_installed(fallback):
        yield f'stt.fallback_module is {fallback!r}, which is no installed plugin; set it to ""'
    if is_misspelling(vad, VAD_NAME):
        yield f"listener.VAD.module is {vad!r}, which is misspelt; set it to {VAD_NAME}"


def _misspelt_blocks() -> Iterator[str]:
    for name, block in section("stt").items():
        if isinstance(block, Mapping) and (is_misspelling(name) or _stands_for_ours(name, block)):
            yield f"no plugin reads the block stt.{name}; rename it to {PLUGIN_NAME}"


def _stands_for_ours(name: str, block: Mapping[str, Any]) -> bool:
    """As "whisper" does, with our settings in it, where we are chosen and have no block."""
    stt = section("stt")
    lacks_block = stt.get("module") == PLUGIN_NAME and PLUGIN_NAME not in stt
    has_our_keys = bool(block) and block.keys() <= PARSERS.keys()
    return lacks_block and has_our_keys and "whisper" in name.lower() and not is_installed(name)


def _stray_blocks() -> Iterator[str]:
    for path in _block_paths(section()):
        *parents, name = path
        is_another_of_ours = "vad" in name.lower() or "detector" in name.lower()
        is_ours = name == PLUGIN_NAME or (not is_another_of_ours and is_misspelling(name))
        if is_ours and parents != ["stt"]:
            yield f"no plugin reads the block {'.'.join(path)}; move it to {OUR_BLOCK}"


def _block_paths(config: Mapping[str, Any], *parents: str) -> Iterator[tuple[str, ...]]:
    for name, value in config.items():
        if isinstance(value, Mapping):
            yield *parents, name
            yield from _block_paths(value, *parents, name)


def _near_keys() -> Iterator[str]:
    for key in section().keys() - {"stt"}:
        if key.strip().lower() == "stt":
            yield f"OVOS does not read the block {key!r}; rename it to stt"
    for key, value in section("stt").items():
        known = [*HOST_KEYS, *PARSERS]
        if key in known or isinstance(value, Mapping):
            continue
        for meant in get_close_matches(key.lower(), known, n=1):
            place = OUR_BLOCK if meant in PARSERS else "stt"
            yield f"no plugin reads stt.{key}; did you mean {place}.{meant}?"


def _stray_keys() -> Iterator[str]:
    stt = section("stt")
    if "lang" in stt:
        yield (
            "stt.lang crashes the listener whenever it differs from the assistant's lang; "
            f"remove it, and set lang at the top level or in {OUR_BLOCK}"
        )
    for key in stt:
        if key in PARSERS and key != "lang":
            yield f"stt.{key} reaches only some hosts; move it into {OUR_BLOCK}"
    for key in section("stt", PLUGIN_NAME):
        if key not in PARSERS and key not in HOST_KEYS:
            yield f"{OUR_BLOCK} has an {unknown_key_message(key)}"


def _language_names() -> Iterator[str]:
    """Our own block may have them, but the top level is read by all of OVOS."""
    with suppress(SettingsError):  # which is named among the bad settings
        for place, name in enumerate(assistant_languages()):
            if code := code_named(name):
                key = "secondary_langs has" if place else "lang is"
                yield f'{key} {name!r}, but OVOS takes only tags; write "{code}"'
