"""What `doctor` prints to merge into the assistant's config: only what is not there yet."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..languages import as_tag
from ..model_data import catalogue_name
from ..ovos.config import assistant_languages, configured_vad, section
from ..settings import DETECTOR_NAME, PLUGIN_NAME, VAD_NAME, Settings
from .config_faults import is_installed, is_misspelling, uses_public_servers

QUICK_SILENCE_END = 0.1  # seconds; less than one of the listener's chunks
SHORTEST_PLAIN_SILENCE = 0.3


def config_changes(
    settings: Settings, flags: Mapping[str, Any], silence_end: float
) -> dict[str, Any]:
    stt, block = _modules(), _block(settings, flags)
    listener = _turns(silence_end)
    wanted: dict[str, Any] = {"stt": stt, "listener": listener}
    if len(settings.household) > 1:
        tags = [as_tag(language.tag) for language in settings.household]
        if block.pop("lang", None) or not set(tags) <= set(assistant_languages()):
            wanted["lang"], *wanted["secondary_langs"] = tags
        if not is_only_the_fallback():
            # The listener reads the first place; its alpha releases read the second.
            listener["audio_transformers"] = {DETECTOR_NAME: {}}
            wanted["audio_transformers"] = {DETECTOR_NAME: {}}
    if block:
        stt[PLUGIN_NAME] = block
    return _missing({key: value for key, value in wanted.items() if value})


def is_only_the_fallback() -> bool:
    """Behind another plugin, which is a choice and no fault."""
    module, fallback = (section("stt").get(key) for key in ("module", "fallback_module"))
    is_ours = fallback == PLUGIN_NAME or is_misspelling(fallback)
    return is_ours and module != PLUGIN_NAME and is_installed(module)


def cuts_at_any_pause(silence_end: float) -> bool:
    return configured_vad() != VAD_NAME and silence_end < SHORTEST_PLAIN_SILENCE


def _modules() -> dict[str, Any]:
    if is_only_the_fallback():
        return {"fallback_module": PLUGIN_NAME}
    fallback = section("stt").get("fallback_module")
    if uses_public_servers(fallback) or is_misspelling(fallback):
        return {"module": PLUGIN_NAME, "fallback_module": ""}
    return {"module": PLUGIN_NAME}


def _turns(silence_end: float) -> dict[str, Any]:
    if is_only_the_fallback() and not cuts_at_any_pause(silence_end):
        return {}  # our VAD gains nothing without our readings
    shorter = {"silence_end": QUICK_SILENCE_END} if silence_end > QUICK_SILENCE_END else {}
    return {"VAD": {"module": VAD_NAME}, **shorter}


def _block(settings: Settings, flags: Mapping[str, Any]) -> dict[str, Any]:
    # The listener runs in another folder.
    parsed = {
        "vocabulary": list(settings.vocabulary),
        "vocabulary_files": [str(path.absolute()) for path in settings.vocabulary_files],
        "sentence_files": [str(path.absolute()) for path in settings.sentence_files],
        "model_dir": str(settings.model_dir.absolute()),
    }
    for key in flags.keys() & {"model", "second_model"}:
        if not catalogue_name(flags[key]) and Path(flags[key]).is_dir():
            parsed[key] = str(Path(flags[key]).absolute())
    if "delegate" in flags and Path(flags["delegate"]).is_file():
        parsed["delegate"] = str(Path(flags["delegate"]).absolute())
    return {key: parsed.get(key, value) for key, value in flags.items()}


def _missing(wanted: Mapping[str, Any], *path: str) -> dict[str, Any]:
    present, missing = section(*path), {}
    for key, value in wanted.items():
        if isinstance(value, Mapping) and isinstance(present.get(key), Mapping):
            if inner := _missing(value, *path, key):
                missing[key] = inner
        elif present.get(key) != value:
            missing[key] = value
    return missing
