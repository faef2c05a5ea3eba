import os
import sys
from importlib.util import spec_from_file_location
from types import SimpleNamespace

import pytest

from ovos_stt_whisper_tflite.bias.lessons import Lesson
from ovos_stt_whisper_tflite.ovos.skills import disk, files, installed, resources
from ovos_stt_whisper_tflite.ovos.skills.disk import installed_lessons

from ..support.skills import install_skill, logged, write_files

LIGHTS = {"locale/en-us/on.intent": "lights on"}


def templates(*codes):
    return {
        (lesson.source, lesson.code): set(lesson.templates)
        for lesson in installed_lessons(codes or ["en"])
    }


@pytest.mark.parametrize("group", ["opm.skill", "ovos.plugin.skill"])
def test_a_skill_is_read_without_being_imported(site, group):
    skill = {
        "locale/en-US/intents/on.intent": "\ufeff# comment\r\n\r\n <Start> the {Room} lamp \r\n",
        "locale/en-US/Room.entity": "hall\n(bed|bath)room",
        "locale/en-US/start.voc": "light\nswitch on",
        "locale/en-US/on.dialog": "It is on",
        "vocab/en-us/Lamp.voc": "lantern",
    }
    install_skill(site, "lamps.me", skill, [group])
    entities = {"room": ("hall", "(bed|bath)room"), "start": ("light", "switch on")}
    keywords = ("lantern", "light", "switch on")
    assert installed_lessons(["en"]) == [
        Lesson("lamps.me", "en", ("<Start> the {Room} lamp",), entities, keywords, True)
    ]
    assert "lamps_me" not in sys.modules


def test_every_region_of_a_chosen_language_counts_and_no_other_language(site):
    folders = {"pt-BR": "ônibus", "pt-pt": "autocarro", "nb-NO": "buss", "de": "Bus", "x": "?"}
    install_skill(site, "bus", {f"locale/{tag}/a.intent": text for tag, text in folders.items()})
    assert templates("pt", "no") == {
        ("bus", "pt"): {"ônibus", "autocarro"},
        ("bus", "no"): {"buss"},
    }


def test_a_skill_in_an_inner_module_is_found(site):
    inner = {"skill/main.py": "", "skill/locale/en/a.intent": "inner"}
    install_skill(site, "deep", inner, module="deep.skill.main")
    install_skill(site, "high", {"skill.py": "", **LIGHTS}, module="high.skill")
    assert templates() == {("deep", "en"): {"inner"}, ("high", "en"): {"lights on"}}


def test_an_editable_install_is_found_through_its_import_hook(site, tmp_path, monkeypatch):
    checkout = install_skill(site, "edited", LIGHTS).rename(tmp_path / "checkout")
    assert templates() == {}
    specs = {"edited": spec_from_file_location("edited", checkout / "__init__.py")}
    hook = SimpleNamespace(find_spec=lambda name, *rest: specs.get(name))
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, hook])
    assert templates() == {("edited", "en"): {"lights on"}}


def test_skills_in_folders_are_found_and_replace_packages(site, tmp_path, assistant_config):
    install_skill(site, "mine", {"locale/en/a.intent": "packaged"})
    for folder in ("data/mycroft/skills/mine", "system/mycroft/skills/ours", "extra/more"):
        write_files(tmp_path / folder, {"__init__.py": "", **LIGHTS})
    write_files(tmp_path / "extra/no-skill", LIGHTS)
    assistant_config(skills={"extra_directories": [str(tmp_path / "extra")]})
    assert templates() == {(skill, "en"): {"lights on"} for skill in ("mine", "ours", "more")}


def test_a_blacklisted_skill_is_left_out(site, assistant_config):
    install_skill(site, "good", LIGHTS)
    install_skill(site, "bad", LIGHTS)
    assistant_config(skills={"blacklisted_skills": ["bad"]})
    assert list(templates()) == [("good", "en")]


def test_the_users_files_replace_the_skills(site, tmp_path):
    names = [f"locale/{tag}/{name}.intent" for tag in ("en-us", "de-de") for name in "abc"]
    install_skill(site, "lamps", {name: f"own {name[-8]}" for name in names})
    overrides = {"a.intent": "my a", "locale/de-DE/b.intent": "mein b"}
    write_files(tmp_path / "data/mycroft/resources/lamps", overrides)
    assert templates("en", "de") == {
        ("lamps", "en"): {"my a", "own b", "own c"},
        ("lamps", "de"): {"my a", "mein b", "own c"},
    }


@pytest.mark.parametrize("suffix", [".intent", ".voc"])
def test_the_phrases_that_stop_and_cancel_are_sentences(site, suffix):
    core = {f"intent_services/locale/en-us/{name}{suffix}": name for name in ("stop", "other")}
    write_files(site / "ovos_core", {"__init__.py": "", **core})
    cancel = {"__init__.py": "", f"locale/en-US/cancel{suffix}": "forget it"}
    write_files(site / "ovos_utterance_plugin_cancel", cancel)
    assert templates() == {
        ("ovos-core", "en"): {"stop"},
        ("ovos-utterance-plugin-cancel", "en"): {"forget it"},
    }


def test_the_names_that_an_installed_media_skill_has_saved_are_keywords(site, tmp_path):
    install_skill(site, "radio", {"locale/de/a.intent": "Radio an"})
    table = "label,sample\nstation,Jazz (Live)\nstation,Earth, Wind"
    write_files(tmp_path / "cache/mycroft/OCP", {"radio_station.csv": table, "gone_a.csv": table})
    assert installed_lessons(["en"]) == [
        Lesson("radio", None, keywords=("Earth, Wind", "Jazz Live"))
    ]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes("café au lait".encode("latin-1")),
        lambda path: path.write_bytes(b"text, then\0\1\2"),
        lambda path: path.write_bytes(b"a" * (files.MAX_FILE_BYTES + 1)),
        lambda path: path.symlink_to("nowhere"),
        os.mkfifo,
    ],
    ids=["latin-1", "binary", "huge", "dangling", "pipe"],
)
def test_a_bad_file_costs_one_log_line_however_often_it_is_read(site, caplog, spoil):
    bad = install_skill(site, "lamps", LIGHTS) / "locale/en-us/bad.intent"
    spoil(bad)
    assert templates() == templates() == {("lamps", "en"): {"lights on"}}
    assert [str(bad) in line for line in logged(caplog)] == [True]


def test_a_damaged_package_hides_no_other(site):
    install_skill(site, "lamps", LIGHTS)
    install_skill(site, "lost", {}, module="no_such_module")
    write_files(site, {"torn-1.dist-info/entry_points.txt": "[opm.skill]\nno equals sign"})
    assert list(templates()) == [("lamps", "en")]


def test_bad_settings_for_skills_cost_one_log_line(site, assistant_config, caplog):
    assistant_config(skills={"extra_directories": 5})
    assert templates() == templates() == {}
    assert len(logged(caplog)) == 1


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(installed, "MAX_SKILLS", 1), (disk, "MAX_FILES", 2), (resources, "MAX_BYTES", 1500)],
)
def test_beyond_a_limit_some_sentences_are_kept(site, monkeypatch, caplog, module, limit, value):
    install_skill(site, "many", {f"locale/en/{n}.intent": f"sentence {n}" for n in range(9)})
    install_skill(site, "more", LIGHTS)
    monkeypatch.setattr(module, limit, value)
    assert 0 < sum(map(len, templates().values())) < 10
    assert ["left out" in line for line in logged(caplog)] == [True]
