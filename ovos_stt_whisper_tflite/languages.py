"""Whisper's languages, and the many ways that people spell their tags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from .errors import LanguageError
from .letters import fold

AUTO = "auto"


def _pairs(*tables: str) -> list[tuple[str, str]]:
    """Each code, and its name."""
    return re.findall(r"(\w+) ([^,\n]+)", "".join(tables))


_NAMES = """
af Afrikaans, am Amharic, ar Arabic, as Assamese, az Azerbaijani, ba Bashkir, be Belarusian,
bg Bulgarian, bn Bengali, bo Tibetan, br Breton, bs Bosnian, ca Catalan, cs Czech, cy Welsh,
da Danish, de German, el Greek, en English, es Spanish, et Estonian, eu Basque, fa Persian,
fi Finnish, fo Faroese, fr French, gl Galician, gu Gujarati, ha Hausa, haw Hawaiian, he Hebrew,
hi Hindi, hr Croatian, ht Haitian, hu Hungarian, hy Armenian, id Indonesian, is Icelandic,
it Italian, ja Japanese, jw Javanese, ka Georgian, kk Kazakh, km Khmer, kn Kannada, ko Korean,
la Latin, lb Luxembourgish, ln Lingala, lo Lao, lt Lithuanian, lv Latvian, mg Malagasy, mi Maori,
mk Macedonian, ml Malayalam, mn Mongolian, mr Marathi, ms Malay, mt Maltese, my Burmese,
ne Nepali, nl Dutch, nn Nynorsk, no Norwegian, oc Occitan, pa Punjabi, pl Polish, ps Pashto,
pt Portuguese, ro Romanian, ru Russian, sa Sanskrit, sd Sindhi, si Sinhala, sk Slovak,
sl Slovenian, sn Shona, so Somali, sq Albanian, sr Serbian, su Sundanese, sv Swedish, sw Swahili,
ta Tamil, te Telugu, tg Tajik, th Thai, tk Turkmen, tl Tagalog, tr Turkish, tt Tatar,
uk Ukrainian, ur Urdu, uz Uzbek, vi Vietnamese, yi Yiddish, yo Yoruba, yue Cantonese, zh Chinese
"""
NAMES = dict(_pairs(_NAMES))
COMMON_CODES = [code for code in NAMES if code != "yue"]  # only large-v3 models know Cantonese
# The other names that Whisper's own command takes.
_OTHER_NAMES = """
ca Valencian, es Castilian, ht Haitian Creole, lb Letzeburgesch, my Myanmar, nl Flemish,
pa Panjabi, ps Pushto, ro Moldavian, ro Moldovan, si Sinhalese, zh Mandarin
"""
# What the more widely spoken ones call themselves.
_OWN_NAMES = """
ar العربية, bg български, bn বাংলা, bs bosanski, ca català, cs čeština, cy Cymraeg, da dansk,
de Deutsch, el ελληνικά, es castellano, es español, et eesti, eu euskara, fa فارسی, fi suomi,
fr français, gl galego, he עברית, hi हिन्दी, hi हिंदी, hr hrvatski, hu magyar, id Bahasa Indonesia,
is íslenska, it italiano, ja 日本語, ko 한국어, lt lietuvių, lv latviešu, mk македонски,
ms Bahasa Melayu, nl Nederlands, no bokmål, no norsk, pl polski, pt português, ro română,
ru русский, sk slovenčina, sl slovenščina, sq shqip, sr srpski, sr српски, sv svenska,
sw Kiswahili, ta தமிழ், th ไทย, tr Türkçe, uk українська, ur اردو, vi Tiếng Việt, zh 中文
"""
_CODES_BY_NAME = {fold(name): code for code, name in _pairs(_NAMES, _OTHER_NAMES, _OWN_NAMES)}
LIKE_A_NAME = 0.8  # how like one a misspelling is, at least

# Where the standard code is not Whisper's.
WHISPER_CODES = {"nb": "no", "fil": "tl", "jv": "jw"}

UNSPACED_CODES = frozenset({"zh", "yue", "ja", "th", "lo", "my", "km"})
DOTLESS_I_CODES = frozenset({"az", "tr"})
# These write "the third of May" as "3. Mai" or "3.5.".
DOTTED_ORDINAL_CODES = frozenset(
    {"bs", "cs", "da", "de", "et", "eu", "fi", "fo", "hr", "hu", "is"}
    | {"lb", "lv", "nn", "no", "pl", "sk", "sl", "sr", "tr"}
)
_CHINESE_OR_JAPANESE = re.compile(r"[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]+")


@dataclass(frozen=True)
class Language:
    tag: str  # as the caller spelled it
    code: str  # as Whisper does
    script: str | None = None  # for Chinese: the OpenCC conversion that the tag calls for

    def writes_as(self, other: "Language") -> bool:
        return (self.code, self.script) == (other.code, other.script)


def is_auto(tag: str) -> bool:
    return tag.strip().lower() == AUTO


def primary_subtag(tag: str) -> str:
    return _plain(tag).partition("-")[0]


def code_named(name: str) -> str | None:
    """`de` for "German" or "Deutsch"; None for a tag."""
    return _CODES_BY_NAME.get(fold(name.strip()))


def as_tag(typed: str) -> str:
    """A name or a bare code, in any case, as the code that other programs expect."""
    word = typed.strip().lower()
    return word if word in NAMES else code_named(word) or typed


@lru_cache(maxsize=256)
def parse_language(tag: str) -> Language:
    # POSIX locales add an encoding and a modifier: de_DE.UTF-8@euro
    spelled = re.split(r"[.@]", _plain(tag))[0]
    spelled = code_named(spelled) or spelled
    code = spelled.partition("-")[0]
    if code not in NAMES:
        code = _standard_code(spelled)
    if code not in NAMES:
        raise LanguageError(f"Whisper does not know the language {tag!r}; {_remedy(spelled)}")
    return Language(tag, code, _chinese_script(spelled) if code == "zh" else None)


def language_beyond_whisper(tag: str) -> Language | None:
    """A real language that Whisper has no token for, such as Kabyle; None for any other tag."""
    import langcodes

    spelled = _plain(tag)
    code = _standard_code(spelled)
    is_real = bool(code) and langcodes.tag_is_valid(spelled)
    return Language(tag, code) if is_real and code not in NAMES else None


def distinct(languages: Iterable[Language]) -> tuple[Language, ...]:
    """The first of each of Whisper's languages: it cannot tell en-US from en-GB."""
    by_code: dict[str, Language] = {}
    for language in languages:
        by_code.setdefault(language.code, language)
    return tuple(by_code.values())


def _plain(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def _remedy(unknown: str) -> str:
    if names := get_close_matches(fold(unknown), _CODES_BY_NAME, n=1, cutoff=LIKE_A_NAME):
        return f"did you mean {NAMES[_CODES_BY_NAME[names[0]]]}?"
    return "use the tag or name of one that it does, such as de, pt-BR or German"


def _standard_code(tag: str) -> str:
    import langcodes  # slow to import, and most tags do not need it

    try:
        code = langcodes.Language.get(tag).prefer_macrolanguage().language or ""
    except ValueError:
        return ""
    return WHISPER_CODES.get(code, code)


def _chinese_script(tag: str) -> str:
    subtags = set(tag.split("-"))
    if "hans" in subtags or not subtags & {"hant", "cht", "tw", "hk", "mo"}:
        return "t2s"
    return "s2hk" if subtags & {"hk", "mo"} else "s2tw"


def written_without_spaces(text: str) -> bool:
    return bool(_CHINESE_OR_JAPANESE.fullmatch(text))
