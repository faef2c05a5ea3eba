"""Which model serves which languages. These are pure functions: no disk, clock or state."""

from collections.abc import Collection, Iterable, Sequence

from ..errors import LanguageError
from ..languages import COMMON_CODES, NAMES, Language
from ..settings import Settings
from .bundle import Bundle
from .catalogue import catalogue


def named_model(settings: Settings, languages: Sequence[Language]) -> str | None:
    """The one that the user gave `languages`, or the default one where they have several."""
    default = settings.model.get("default")
    names = {settings.model.get(language.code, default) for language in languages}
    return names.pop() if len(names) == 1 else default


def model_by_profile(
    settings: Settings, languages: Sequence[Language], size: str, installed: Collection[str]
) -> str:
    """English-only homes get the English checkpoint, unless that would mean a second download."""
    english = f"{size}.en"
    all_english = settings.only_english and all(language.code == "en" for language in languages)
    can_do = all_english and settings.task == "transcribe"
    if can_do and (english in installed or size not in installed):
        return english
    return size


def with_own_model(settings: Settings, languages: Sequence[Language]) -> list[Language]:
    """Those that another model reads than the one that tells them all apart."""
    shared = named_model(settings, languages)
    return [language for language in languages if named_model(settings, [language]) != shared]


def configured_languages(settings: Settings) -> list[tuple[Language, ...]]:
    """Each set of candidates that the assistant may ask for, and so needs a model for."""
    household = settings.household
    told_apart = [household] if len(household) > 1 else []
    return [*told_apart, settings.candidates(), *((language,) for language in household)]


def stand_ins(bundles: Iterable[Bundle], languages: Sequence[Language], size: str) -> list[Bundle]:
    """The largest that suit the device first, then the smallest that do not.

    Never a fine-tune, which may know nothing but its own language or trade.
    """
    names = list(catalogue())  # smallest first
    largest_that_suits = names.index(f"{size}.en")

    def order(bundle: Bundle) -> tuple[bool, int]:
        too_large = names.index(bundle.name) > largest_that_suits
        return too_large, bundle.size if too_large else -bundle.size

    codes = {language.code for language in languages}
    able = (b for b in bundles if b.name in names and codes <= set(b.spec.languages))
    return sorted(able, key=order)


def can_detect(bundle: Bundle) -> bool:
    """Fine-tuning on one language can leave a model unable to name any other."""
    return bundle.name in catalogue() and len(bundle.spec.languages) > 1


def known_languages(bundle: Bundle, languages: Sequence[Language]) -> tuple[Language, ...]:
    """Among several, a multilingual model may lack some: they are just never chosen."""
    codes = bundle.spec.languages
    is_fine_tune = bundle.name not in catalogue()

    def is_known(language: Language) -> bool:
        # A language that has no token in the usual checkpoints is what a fine-tune is for.
        return language.code in codes or (is_fine_tune and language.code not in COMMON_CODES)

    if codes == ["en"] and not (len(languages) == 1 and is_known(languages[0])):
        require_english(bundle.name, languages)
    known = tuple(filter(is_known, languages))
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
