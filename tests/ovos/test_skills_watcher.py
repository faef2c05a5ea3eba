"""The watcher on a real message bus, with the test in the part of the skills."""

import logging
import os
import socket
import sys
import threading
from contextlib import ExitStack, closing

import pytest

from ovos_stt_whisper_tflite.bias.lessons import Lesson
from ovos_stt_whisper_tflite.errors import ModelError
from ovos_stt_whisper_tflite.ovos.skills import bus as bus_module
from ovos_stt_whisper_tflite.ovos.skills import questions, watcher
from ovos_stt_whisper_tflite.ovos.skills.watcher import SkillWatcher

from ..support.bus import Skills
from ..support.processes import eventually, free_port, run
from ..support.skills import Pupil, install_skill, logged, write_files

WORDS_REQUEST = "intent.service.adapt.vocab.manifest.get"


@pytest.fixture
def dead_port():
    with socket.socket() as refuser:
        refuser.bind(("127.0.0.1", 0))
        yield refuser.getsockname()[1]


@pytest.fixture
def start(site, assistant_config, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "ovos_stt_whisper_tflite")
    monkeypatch.setattr(watcher, "TEACH_SECONDS", (0.05, 5.0))
    monkeypatch.setattr(watcher, "LOOK_AGAIN_SECONDS", (0.2, 5.0))
    monkeypatch.setattr(bus_module, "CLOSE_SECONDS", 0.05)
    monkeypatch.setattr(bus_module, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(bus_module, "LONGEST_RETRY_SECONDS", 0.05)
    before = set(threading.enumerate())

    def start_watcher(port, codes=("en",), callbacks=None, **address):
        assistant_config(websocket={"host": "127.0.0.1", "port": port, **address})
        pupil = Pupil()
        pupil.watcher = SkillWatcher(codes, *(callbacks or pupil.callbacks))
        exits.callback(pupil.watcher.close)
        pupil.watcher.start()
        return pupil

    with ExitStack() as exits:
        yield start_watcher
    ours = ("whisper-tflite-bus", "whisper-tflite-skills")
    eventually(lambda: not [t for t in set(threading.enumerate()) - before if t.name in ours])


@pytest.fixture
def watch(start, skills):
    def connected_watcher(**options):
        pupil = start(skills.port, **options)
        skills.wait_for(WORDS_REQUEST)
        return pupil

    return connected_watcher


def test_what_a_skill_registers_is_one_lesson_for_each_language(watch, skills):
    pupil = watch(codes=["en", "de"])
    skills.intent("lamps.me:on.intent", "light the {room}", " ", "# comment")
    skills.intent("lamps.me:on.intent", "torch on", lang="en-GB")
    skills.intent("lamps.me:on.intent", "Licht an", lang="de-DE")
    skills.intent("lamps.me:on.intent", "allume", lang="fr-FR")
    room = f"lamps.me:Room_{'0f' * 16}"
    skills.send("padatious:register_entity", name=room, samples=["hall"], lang="en-US")
    skills.word("lamps_meLamp", "lantern")
    skills.send("register_vocab", regex="in (?P<Room>.*)", lang="en-US")
    skills.settle(pupil)
    english = ("torch on", "light the {room}"), {"room": ("hall",)}, ("lantern",), True
    assert pupil.taught[-1][:-1] == [
        Lesson("lamps.me", "de", ("Licht an",)),
        Lesson("lamps.me", "en", *english),
    ]


def test_the_bus_adds_only_what_the_disk_lacks(site, watch, skills):
    files = {"locale/en/on.intent": "<lamp> on", "locale/en/Lamp.voc": "(desk|floor) Lamp"}
    install_skill(site, "lamps.me", files)
    pupil = watch()
    before = eventually(lambda: pupil.lesson("lamps.me"))
    skills.intent("lamps.me:on.intent", "desk lamp on", "floor lamp on")
    skills.word("lamps_meLamp", "desk lamp")
    skills.settle(pupil)
    assert pupil.lesson("lamps.me") is before
    skills.word("lamps_meLamp", "lava lamp")
    skills.settle(pupil)
    assert pupil.keywords("lamps.me") == {"(desk|floor) Lamp", "lava lamp"}


def test_a_burst_is_taught_once_and_a_repeat_not_at_all(watch, skills, monkeypatch):
    monkeypatch.setattr(watcher, "TEACH_SECONDS", (0.5, 60.0))
    pupil = watch()
    for _ in range(2):
        for number in range(50):
            skills.intent(f"lamps.me:{number}.intent", f"lamp {number}")
        eventually(lambda: len(pupil.templates("lamps.me")) == 50)
        skills.send("mycroft.skills.initialized")
        skills.wait_for(WORDS_REQUEST)
    skills.settle(pupil)
    sizes = [sum(len(lesson.templates) for lesson in lessons) for lessons in pupil.taught]
    assert sizes == sorted(set(sizes))
    assert len(sizes) < 10


def test_intents_and_skills_come_and_go(site, watch, skills):
    install_skill(site, "lamps.me", {"locale/en/on.intent": "on", "locale/en/off.intent": "off"})
    pupil = watch()
    skills.intent("lamps.me:dim.intent", "dim")
    skills.send("detach_intent", intent_name="lamps.me:off.intent")
    eventually(lambda: pupil.templates("lamps.me") == {"on", "dim"})
    skills.send("detach_skill", skill_id="lamps.me")
    stale = [{"entity_type": "lamps_meLamp", "entity_value": "lantern", "lang": "en-US"}]
    skills.send("intent.service.adapt.vocab.manifest", {}, vocab=stale)
    skills.settle(pupil)
    assert [lesson.source for lesson in pupil.taught[-1]] == ["marker"]
    skills.intent("lamps.me:off.intent", "off")
    eventually(lambda: pupil.templates("lamps.me") == {"on", "off"})


def test_a_skill_installed_later_is_read_when_it_loads(site, watch, skills):
    pupil = watch()
    skills.wait_for(WORDS_REQUEST)  # the second look, which follows each connection
    install_skill(site, "new", {"locale/en/a.intent": "brand new"})
    skills.send("mycroft.skills.loaded", {}, id="new")
    assert eventually(lambda: pupil.templates("new")) == {"brand new"}


def test_media_names_are_keywords_in_any_language(watch, skills, tmp_path, caplog):
    pupil = watch()
    write_files(tmp_path, {"songs.csv": "label,sample\nsong,Blue {Live}", "other.csv": "a,b\nc,d"})
    register = "ovos.common_play.register_keyword"
    skills.send(register, {}, skill_id="radio", label="artist", samples=["Björk"])
    for name in ("songs", "other", "missing"):
        skills.send(register, {}, skill_id="radio", label=name, csv=f"{tmp_path}/{name}.csv")
    skills.settle(pupil)
    assert pupil.keywords("radio", None) == {"Björk", "Blue Live"}
    assert len(logged(caplog)) == 2
    skills.send("ovos.common_play.deregister_keyword", {}, skill_id="radio", label="songs")
    eventually(lambda: pupil.keywords("radio", None) == {"Björk"})


def test_two_watchers_in_a_process_each_learn_their_own_language(watch, skills):
    english, german = watch(), watch(codes=["de"])
    skills.repeat_until_taught(english, "on")
    skills.repeat_until_taught(german, "an", "de")
    german.watcher.close()
    skills.settle(english)
    assert german.taught[-1] == [Lesson("lamps.me", "de", ("an",))]


@pytest.mark.parametrize(
    ("context", "is_ours"),
    [
        ({}, True),
        ({"source": "skills", "destination": "audio"}, True),
        ({"source": "audio", "destination": ["skills"]}, True),
        ({"source": "skills", "destination": "kitchen::1"}, False),
        ({"source": "kitchen::1", "destination": "skills"}, False),
        ({"session": {"session_id": "kitchen"}}, False),
    ],
)
def test_only_a_question_for_this_device_is_awaited(watch, skills, context, is_ours):
    pupil = watch()
    skills.send(questions.ENABLE, context, skill_id="cafe")
    skills.settle(pupil)
    assert ("yes" in pupil.answers()) == is_ours


def test_a_question_whose_end_is_lost_expires(watch, skills, monkeypatch):
    monkeypatch.setattr(questions, "EXPIRY_SECONDS", 0.5)
    pupil = watch()
    skills.send("speak", utterance="Tea or coffee?", expect_response=True, lang="en-US")
    eventually(lambda: len(pupil.awaited) == 2)
    assert {"Tea", "coffee", "no"} <= set(pupil.awaited[0][0].templates)
    assert pupil.awaited[1] == []


def test_malformed_messages_stop_nothing_and_no_words_are_logged(watch, skills, caplog):
    pupil = watch()
    for frame in ("secret", '{"type": []}', '{"type": "speak", "data": "secret"}', "{}"):
        skills.send_raw(frame)
    for _ in range(3):
        skills.send("speak", utterance={"secret": 1})
        skills.send("padatious:register_intent", samples="secret")
        skills.send("recognizer_loop:utterance", utterances=["secret"])
    skills.settle(pupil)
    assert len(logged(caplog)) == 2
    assert "secret" not in f"{logged(caplog)}{pupil.taught}{pupil.awaited}"


def test_a_failing_callback_does_not_end_the_watch(watch, skills):
    taught = []

    def fail(lessons):
        taught.append(lessons)
        raise ValueError

    watch(callbacks=(fail, fail))
    skills.intent("lamps.me:on.intent", "on")
    eventually(lambda: len(taught) == 2)
    assert taught == [[], [Lesson("lamps.me", "en", ("on",))]]


def test_a_bus_that_starts_late_and_restarts_costs_one_log_line(start, serve, caplog):
    port = free_port()
    pupil = start(port)
    eventually(lambda: logged(caplog))
    for name in ("first", "second"):
        with serve(port), closing(Skills(port)) as skills:
            skills.repeat_until_taught(pupil, name)
    assert pupil.templates("lamps.me") == {"first", "second"}
    assert len(logged(caplog)) == 1


@pytest.mark.parametrize("address", [{}, {"secret_key": "key"}, {"port": "none"}])
def test_with_no_usable_bus_all_watchers_learn_from_the_disk_and_log_one_line(
    site, start, dead_port, caplog, address
):
    install_skill(site, "lamps.me", {"locale/en/on.intent": "on"})
    pupils = [start(**{"port": dead_port, **address}) for _ in range(3)]
    eventually(lambda: logged(caplog) and all(pupil.templates("lamps.me") for pupil in pupils))
    assert len(logged(caplog)) == 1


def test_a_bus_that_hangs_does_not_hold_up_the_disk(site, start, monkeypatch):
    monkeypatch.setattr(bus_module, "CONNECT_SECONDS", 600)
    install_skill(site, "lamps.me", {"locale/en/on.intent": "on"})
    with socket.create_server(("127.0.0.1", 0)) as mute:
        pupil = start(mute.getsockname()[1])
        assert eventually(lambda: pupil.templates("lamps.me")) == {"on"}


def test_starting_does_not_raise_when_no_thread_can_start(start, dead_port, monkeypatch, caplog):
    def refuse(job, work):
        raise ModelError("no threads")

    monkeypatch.setattr(watcher, "start_thread", refuse)
    assert start(dead_port).taught == []
    assert "ModelError" in caplog.text


FORK_AND_EXIT = """
import json, os, threading, websocket
from ovos_config import Configuration
from ovos_stt_whisper_tflite.forks import PerProcess
from ovos_stt_whisper_tflite.ovos.skills import watcher

watcher.LOOK_AGAIN_SECONDS = (600, 600)
skills = websocket.create_connection(f"ws://127.0.0.1:{Configuration()['websocket']['port']}/core")
asked = threading.Event()
skill_watcher = watcher.SkillWatcher(["en"], lambda lessons: None, lambda answers: asked.set())
skill_watcher.start()
while "ovos.intent.list" not in skills.recv():
    pass
if not os.fork():
    skill_watcher.close()
    os._exit(PerProcess(int).get())
assert os.wait()[1] == 0
skills.send(json.dumps({"type": "skill.converse.get_response.enable", "data": {"skill_id": "a"}}))
print(asked.wait(60))
"""


def test_an_idle_watcher_lets_the_host_fork_and_exit(port, config_home):
    variables = os.environ | config_home(websocket={"host": "127.0.0.1", "port": port})
    assert run(sys.executable, "-c", FORK_AND_EXIT, env=variables, timeout=120).endswith("True\n")
