import pytest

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
