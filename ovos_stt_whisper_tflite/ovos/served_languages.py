"""The languages that an instance of the plugin offers to its host. No model is needed to tell."""

import sys

from ..languages import COMMON_CODES, WHISPER_CODES, Language, distinct
from ..model_data import catalogue_name, is_english_only
from ..settings import Settings
from ..store import plan


def advertised_tags(settings: Settings, lang_if_unnamed: str) -> set[str]:
    # This host keeps the client's language to itself, so a request for any other would be misread.
    if "wyoming_ovos_stt" in sys.modules:
        languages = settings.candidates(lang_if_unnamed)
    else:
        named = (settings.language(code) for code in settings.model if code != "default")
        languages = distinct([*settings.every_language, *named])
    codes = {language.code for language in languages if _can_serve(settings, language)}
    return codes | {tag for tag, code in WHISPER_CODES.items() if code in codes}


def can_tell_household_apart(settings: Settings) -> bool:
    """An English-only model names no language, and a fine-tune may name only its own."""
    if len(settings.household) < 2:
        return False
    model = plan.named_model(settings, settings.household)
    return not model or (bool(catalogue_name(model)) and not is_english_only(model))


def _can_serve(settings: Settings, language: Language) -> bool:
    model = plan.named_model(settings, [language])
    if not model:
        return language.code in COMMON_CODES
    if is_english_only(model):
        return language.code == "en"
    if size := catalogue_name(model):
        return language.code in COMMON_CODES or size.startswith("large-v3")
    # All that we know of a fine-tune is what the user has it for.
    own_codes = {own.code for own in settings.household} | settings.model.keys()
    return language.code in own_codes or not settings.household
