import re
import shlex

import pytest

from ovos_stt_whisper_tflite.cli.arguments import build_parser
from ovos_stt_whisper_tflite.cli.main import given_settings
from ovos_stt_whisper_tflite.cli.setting_flags import SETTING_FLAGS
from ovos_stt_whisper_tflite.languages import NAMES
from ovos_stt_whisper_tflite.settings import PARSERS, Settings

COMMANDS = ["transcribe", "listen", "doctor", "bench"]
COMMANDS += ["models", "models list", "models pull", "models remove", "models export"]


def parsed(line):
    return build_parser().parse_args(shlex.split(line))


@pytest.fixture
def help_of(capsys):
    def read(command):
        with pytest.raises(SystemExit):
            parsed(f"{command} --help")
        return capsys.readouterr().out

    return read


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_defaults_and_examples_that_parse(command, help_of):
    text = help_of(command)
    examples = re.findall(r"^  whisper-tflite ([^|\n]*)", text, re.MULTILINE)
    assert examples
    assert {parsed(example).command for example in examples} == {command.split()[0]}
    assert "(default:" in text


@pytest.mark.parametrize("command", ["models", "models list", "models remove"])
def test_help_leaves_out_flags_that_would_do_nothing(command, help_of):
    assert set(re.findall(r"--[a-z-]+", help_of(command))) == {"--help", "--model-dir"}


def test_every_setting_is_a_flag_and_its_default_is_the_real_one():
    assert SETTING_FLAGS.keys() == PARSERS.keys() - {"skills"}
    keys = "profile", "task", "window", "beam_size"
    assert Settings.parse({key: SETTING_FLAGS[key].default for key in keys}) == Settings()


@pytest.mark.parametrize("line", ["models {} list", "models list {}", "models remove a {}"])
def test_flags_that_a_command_does_not_list_are_still_taken(line):
    flags = given_settings(parsed(line.format("--model base --beam-size 1 --model-dir x")))
    assert flags == {"model": "base", "beam_size": "1", "model_dir": "x"}


@pytest.mark.parametrize("flag", ["--lang ", "--language ", "--language="])
def test_a_language_is_named_as_for_whisper(flag):
    typed = {"German": "de", "DE": "de", "'Haitian Creole'": "ht", "MANDARIN": "zh"}
    for name, tag in (typed | {"pt-BR": "pt-BR", "auto": "auto"}).items():
        assert parsed(f"transcribe a.wav {flag}{name}").lang == tag


def test_every_language_goes_by_its_english_name():
    parser = build_parser()
    tags = [parser.parse_args(["listen", "--language", name]).lang for name in NAMES.values()]
    assert tags == list(NAMES)


def test_a_misspelt_language_gets_the_nearest_name():
    with pytest.raises(ValueError, match=r"did you mean German\?"):
        Settings.parse({"lang": "Germn"})


@pytest.mark.parametrize("typed", ["0.1", "11", "nan", "inf", "soon", "''"])
def test_a_pause_out_of_range_is_refused(typed, capsys):
    with pytest.raises(SystemExit):
        parsed(f"listen --pause {typed}")
    assert "from 0.2 to 10" in capsys.readouterr().err


def test_a_pause_may_have_a_decimal_comma():
    assert parsed("listen --pause 1,5").pause == 1.5
