"""Which model serves which languages. These are pure functions: no disk, clock or state."""

from collections.abc import Collection, Iterable, Sequence

from ..errors import LanguageError, ModelError
from ..languages import COMMON_CODES, NAMES, Language
from ..model_data import PARAKEET, catalogue_name, is_english_only
from ..parakeet.spec import LANGUAGES as PARAKEET_LANGUAGES
from ..settings import AUTO_MODEL, NO_MODEL, Settings
from .bundle import Bundle
from .catalogue import Source, catalogue
from .profile import can_do


def named_model(settings: Settings, languages: Sequence[Language]) -> str | None:
    """The one that the user gave `languages`, or the default one where they have several."""
    default = settings.model.get("default")
    names = {settings.model.get(language.code, default) for language in languages}
    return names.pop() if len(names) == 1 else default


def model_by_profile(
    settings: Settings, languages: Sequence[Language], size: str, installed: Collection[str]
) -> str:
    """English-only homes get the English checkpoint, unless that would mean a second download."""
    if any(language.code != "en" for language in languages):
        return size
    narrowest = twins(settings, size)[-1]
    return narrowest if narrowest in installed else twin_to_fetch(settings, size, installed)


def second_model(settings: Settings, language: Language) -> str | None:
    """Its name, or "auto". None also where the one that is named is known to be of no use."""
    name = settings.second_model.get(language.code, settings.second_model.get("default"))
    if name is None:
        # The device's speed says nothing about a delegate, or a full window.
        is_usual = settings.window == "compact" and not settings.delegate
        is_chosen = settings.profile == "auto" and not named_model(settings, [language])
        return AUTO_MODEL if is_usual and is_chosen else None
    listed = catalogue_name(name) or ""
    if listed == PARAKEET and not suits_parakeet(settings, [language]):
        return None
    if is_english_only(listed) and language.code != "en":
        return None
    if not can_do(listed, settings.task):
        return None
    return None if name == NO_MODEL else name


def suits_parakeet(settings: Settings, languages: Iterable[Language]) -> bool:
    codes = {language.code for language in languages}
    return settings.task == "transcribe" and codes <= set(PARAKEET_LANGUAGES.split())


def twins(settings: Settings, size: str) -> list[str]:
    """Those of this size that would serve the whole home, the more widely useful first."""
    english = f"{size}.en"
    suits = settings.only_english and settings.task == "transcribe" and english in catalogue()
    return [size, english] if suits else [size]


def twin_to_fetch(settings: Settings, size: str, installed: Collection[str]) -> str:
    return size if size in installed else twins(settings, size)[-1]


def size_of(name: str) -> str:
    """A model from outside the catalogue counts as base."""
    return name.removesuffix(".en") if name in catalogue() else "base"


def with_own_model(settings: Settings, languages: Sequence[Language]) -> list[Language]:
    """Those that another model reads than the one that tells them all apart."""
    shared = named_model(settings, languages)
    return [language for language in languages if named_model(settings, [language]) != shared]


def configured_languages(settings: Settings) -> list[tuple[Language, ...]]:
    """Each set of candidates that the assistant may ask for, and so needs a model for."""
    household = settings.household
    told_apart = [household] if len(household) > 1 else []
    return [*told_apart, settings.candidates(), *((language,) for language in household)]


def stand_ins(
    bundles: Iterable[Bundle], languages: Sequence[Language], wanted: Source
) -> list[Bundle]:
    """The largest up to the wanted size first, then the smallest beyond it.

    Never a fine-tune, which may know nothing but its own language or trade.
    """
    names = [name for name in catalogue() if name != PARAKEET]  # smallest first
    size = size_of(wanted.name)
    largest_that_suits = max(n for n, name in enumerate(names) if size_of(name) == size)

    def order(bundle: Bundle) -> tuple[bool, int]:
        too_large = names.index(bundle.name) > largest_that_suits
        return too_large, bundle.size if too_large else -bundle.size

    codes = {language.code for language in languages}
    able = (b for b in bundles if b.name in names and codes <= set(b.spec.languages))
    return sorted(able, key=order)


def can_detect(bundle: Bundle) -> bool:
    """Fine-tuning on one language can leave a model unable to name any other."""
    return bundle.is_whisper and bundle.name in catalogue() and len(bundle.spec.languages) > 1


def knows(bundle: Bundle, language: Language) -> bool:
    # A language that has no token in the usual checkpoints is what a fine-tune is for.
    is_fine_tune = bundle.name not in catalogue()
    is_its_purpose = is_fine_tune and language.code not in COMMON_CODES
    return is_its_purpose or language.code in bundle.spec.languages


def can_read(settings: Settings, bundle: Bundle, language: Language) -> bool:
    return knows(bundle, language) if bundle.is_whisper else suits_parakeet(settings, [language])


def known_languages(bundle: Bundle, languages: Sequence[Language]) -> tuple[Language, ...]:
    """Among several, a multilingual model may lack some: they are just never chosen."""
    if not bundle.is_whisper:
        raise ModelError(f"{bundle.name} is a Parakeet; name it as second_model, not as model")
    known = tuple(language for language in languages if knows(bundle, language))
    any_will_do = len(languages) >= len(COMMON_CODES)
    if bundle.spec.languages == ["en"] and not any_will_do:
        require_english(bundle.name, languages)
    if not known:
        name = _name(languages[0])
        raise LanguageError(f"the model {bundle.name} does not know {name}; use large-v3-turbo")
    return known


def require_english(model: str, languages: Sequence[Language]) -> None:
    for language in languages:
        if language.code != "en":
            raise LanguageError(
                f"the model {model} is English-only and cannot do {_name(language)}; "
                "use a multilingual model, such as one without .en in its name"
            )


def _name(language: Language) -> str:
    return NAMES.get(language.code, language.tag)
