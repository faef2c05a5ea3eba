"""What the command says of the assistant's config."""

import pytest
from ovos_config import Configuration, LocalConf

from ovos_stt_whisper_tflite.cli.config_changes import config_changes
from ovos_stt_whisper_tflite.cli.config_faults import config_faults
from ovos_stt_whisper_tflite.cli.config_files import unreadable_files
from ovos_stt_whisper_tflite.settings import PLUGIN_NAME, Settings

from ..support.processes import cli


@pytest.mark.parametrize(
    ("config", "faults"),
    [
        ({"lang": "German"}, ["lang is 'German', but OVOS takes only tags; write \"de\""]),
        (
            {"secondary_langs": ["fr-FR", "Deutsch"]},
            ["secondary_langs has 'Deutsch', but OVOS takes only tags; write \"de\""],
        ),
        ({"lang": "DE", "stt": {PLUGIN_NAME: {"lang": "German"}}}, []),
    ],
)
def test_a_languages_name_is_a_fault_only_where_ovos_reads_it(assistant_config, config, faults):
    assistant_config(**config)
    assert config_faults() == faults


def test_the_languages_to_merge_are_tags_even_if_they_were_named(assistant_config):
    assistant_config()
    settings = Settings.parse({"lang": "German", "secondary_langs": ["French"]})
    changes = config_changes(settings, {}, silence_end=0.7)
    assert (changes["lang"], changes["secondary_langs"]) == ("de", ["fr"])


def test_invalid_json_is_named_without_a_traceback(config_home, tmp_path, pretend_speed):
    pretend_speed(3)
    home, file = config_home(), tmp_path / "config/mycroft/mycroft.conf"
    file.write_text('{\n"lang": "de-DE"\n"stt": {}}')
    fault = f"{file}: invalid JSON at line 3"
    status, report, errors = cli("doctor", "--model-dir", tmp_path, **home)
    assert (status, fault in report, errors) == (1, True, [])
    status, _, [complaint] = cli("models", "list", "--model-dir", tmp_path, **home)
    assert (status, fault in complaint) == (0, True)


def test_invalid_yaml_is_named(tmp_path, monkeypatch):
    file = tmp_path / "mycroft.yaml"
    file.write_text("lang: de-DE\n stt: [")
    monkeypatch.setattr(Configuration, "xdg_configs", [LocalConf(str(file))])
    [line] = unreadable_files()
    assert line.startswith(f"{file}: invalid YAML; ")
