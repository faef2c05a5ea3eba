from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import LanguageError, LimitError, SettingsError
from ovos_stt_whisper_tflite.bias.term_files import read_terms
from ovos_stt_whisper_tflite.languages import NAMES, parse_language
from ovos_stt_whisper_tflite.ovos import config
from ovos_stt_whisper_tflite.settings import PARSERS, PLUGIN_NAME, Settings

TAGS = {
    "nb-NO": "no", "nn-NO": "nn", "fil": "tl", "fil-PH": "tl", "he": "he", "iw": "he", "jv": "jw",
    "pt_BR": "pt", "EN-us": "en", "arb": "ar", "cmn": "zh", "deu": "de", " German ": "de",
    "de_DE.UTF-8@euro": "de", "zh-Hant-TW": "zh", "yue": "yue",
}  # fmt: skip
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3)
    ),
    max_leaves=5,
)


def test_every_spelling_of_a_tag_is_accepted():
    assert {tag: parse_language(tag).code for tag in TAGS} == TAGS
    assert [parse_language(code.upper()).code for code in NAMES] == list(NAMES)


@pytest.mark.parametrize("tag", ["tlh", "", "123", "en glish"])
def test_a_language_that_whisper_lacks_is_named(tag):
    with pytest.raises(LanguageError, match=repr(tag)):
        parse_language(tag)


@given(st.dictionaries(st.sampled_from(list(PARSERS)), JSON))
def test_any_json_is_either_understood_or_refused_by_name(options):
    with suppress(SettingsError, LanguageError):
        assert Settings.parse(options).candidates()


@given(st.integers(1, 64), st.sampled_from(["{}", " {} ", "{}.0"]))
def test_numbers_typed_as_strings_work(threads, form):
    assert Settings.parse({"threads": form.format(threads)}).threads == threads


def test_blank_values_keep_their_defaults():
    assert Settings.parse({**dict.fromkeys(PARSERS, " "), "lang": None}) == Settings()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"modle": "base"}, "'modle'; did you mean 'model'"),
        ({"window": "compcat"}, "window setting 'compcat': did you mean 'compact'"),
        ({"profile": "pi 4"}, "did you mean 'pi4'"),
        ({"threads": "many"}, "threads setting 'many': it must be a whole number"),
        ({"threads": True}, "whole number"),
    ],
)
def test_a_mistake_is_named_with_the_nearest_right_value(options, message):
    with pytest.raises(SettingsError, match=message):
        Settings.parse(options)


def test_the_assistants_languages_are_the_default(assistant_config, caplog):
    block = {"lang": "auto", "modle": "tiny", "module": PLUGIN_NAME}
    assistant_config(lang="de-DE", secondary_langs=["en-GB", "kab"], stt={PLUGIN_NAME: block})
    settings = Settings.parse(config.read_options())
    assert [language.tag for language in settings.candidates()] == ["de-DE", "en-GB"]
    assert "did you mean 'model'" in caplog.text
    assert "'module'" not in caplog.text
    assert config.read_options({})["lang"] == "de-DE"
    own = Settings.parse(config.read_options({"lang": "auto", "secondary_langs": ["es-ES"]}))
    assert [language.tag for language in own.candidates()] == ["de-DE", "es-ES"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_vocabulary_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    lines = ["# names", "Björk\t", "", "  Desk\u00a0Lamp", '"Earth, Wind & Fire"', "Song (Live)"]
    (tmp_path / "terms.txt").write_bytes(newline.join(lines).encode(encoding))
    expected = ["Björk", "Desk Lamp", "Earth, Wind & Fire", "Song (Live)"]
    assert read_terms([], [tmp_path / "terms.txt"]) == expected


def test_accents_saved_apart_from_their_letters_are_joined():
    assert read_terms(["Bjo\u0308rk"], []) == ["Björk"]


def test_ovos_templates_are_expanded(tmp_path):
    (tmp_path / "light.VOC").write_text("(desk|floor) lamp [two]\nbulb|globe\nplay {song}\n")
    lamps = ["desk lamp two", "desk lamp", "floor lamp two", "floor lamp"]
    assert read_terms([], [tmp_path / "light.VOC"]) == [*lamps, "bulb", "globe", "play"]


def test_only_distinct_terms_count_toward_the_limit(tmp_path):
    (tmp_path / "a.voc").write_text("|".join(f"(big|(very )small) {n}" for n in range(40)))
    (tmp_path / "artists.txt").write_text("Björk\n" * 60_000)
    terms = read_terms([], [tmp_path / "a.voc", tmp_path / "artists.txt"])
    assert terms == [*(f"{s} {n}" for n in range(40) for s in ("big", "very small")), "Björk"]


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("Björk".encode("cp1252"), SettingsError, "save it as UTF-8"),
        (b"(a|b|c|d)" * 20, LimitError, "over 50,000 terms"),
        (b"x" * 201, LimitError, "line 1"),
        (None, SettingsError, "No such file"),
    ],
)
def test_a_vocabulary_file_that_cannot_be_used_says_why(tmp_path, content, error, message):
    if content:
        (tmp_path / "a.entity").write_bytes(content)
    with pytest.raises(error, match=message):
        read_terms([], [tmp_path / "a.entity"])


def test_a_delegate_in_this_folder_is_not_looked_for_among_the_systems():
    assert Settings.parse({"delegate": "./libnpu.so"}).delegate.library == "./libnpu.so"
