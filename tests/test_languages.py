import pytest

from ovos_stt_whisper_tflite.abbreviations import leads_on
from ovos_stt_whisper_tflite.languages import as_tag, parse_language


@pytest.mark.parametrize(
    ("name", "code"),
    [("Deutsch", "de"), ("Français", "fr"), ("espanol", "es"), ("РУССКИЙ", "ru"), ("中文", "zh")],
)
def test_a_language_goes_by_its_own_name(name, code):
    assert (as_tag(name), parse_language(name).code) == (code, code)


def test_a_misspelt_own_name_gets_the_language_that_was_meant():
    with pytest.raises(ValueError, match=r"did you mean German\?"):
        parse_language("Deutch")


@pytest.mark.parametrize(("tag", "is_ordinal"), [("sr", True), ("nb-NO", True), ("en", False)])
def test_a_stop_after_a_number_ends_no_sentence_where_it_marks_an_ordinal(tag, is_ordinal):
    assert leads_on("12.", tag) is is_ordinal
