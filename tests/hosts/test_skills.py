"""Real ovos-core and skills teach a watcher.

This process has no skills on its disk, like a listener in a container. Another watcher runs in
the stack's own Python, which has ovos-core and the volume skill.
"""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from ovos_stt_whisper_tflite.ovos.skills import bus
from ovos_stt_whisper_tflite.ovos.skills.watcher import SkillWatcher

from ..support.processes import eventually
from ..support.skills import Pupil, install_skill
from .whole_assistant import WholeAssistant

WAITER, VOLUME = "waiter.tests", "ovos-skill-volume.openvoiceos"
ORDER, BILL = "(bring|fetch) me [some] {dish}", "the bill please"
WAITER_FILES = {
    "__init__.py": Path(__file__).with_name("skills_waiter.py").read_text(),
    "locale/en-us/order.intent": ORDER,
    "locale/en-us/bill.intent": BILL,
    "locale/en-us/dish.entity": "goulash\nrisotto",
    "locale/en-us/Thirsty.voc": "parched",
}


class Core(WholeAssistant):
    def __init__(self, home, programs, exits):
        super().__init__(home, programs, exits)
        # Stable comes with a persona that asks a public server.
        config, persona = home / "mycroft/mycroft.conf", {"ignore_plugin_personas": True}
        settings = json.loads(config.read_text()) | {"intents": {"persona": persona}}
        config.write_text(json.dumps(settings))
        self.early = self.watch()
        self.start_bus()
        self.start("python", Path(__file__).with_name("skills_pupil.py"))
        self.until(self.lessons_beside_the_skills)
        groups = ("opm.skill", "ovos.plugin.skill")
        install_skill(home / "site", WAITER, WAITER_FILES, groups)
        self._variables["PYTHONPATH"] = str(home / "site")
        self.start("ovos-core")
        self.await_ready("skills")
        self.until(lambda: self.early.templates(VOLUME) and self.early.templates(WAITER))

    def watch(self):
        pupil = Pupil()
        watcher = SkillWatcher(["en"], *pupil.callbacks)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(bus, "Configuration", lambda: {"websocket": {"port": self._port}})
            watcher.start()
        self._exits.callback(watcher.close)
        return pupil

    def until(self, condition):
        """Meanwhile stands in for the audio service."""

        def holds():
            self.send("recognizer_loop:audio_output_end")
            self.wait_for(0.1)
            return condition()

        return eventually(holds)

    def say(self, text, **context):
        data = {"utterances": [text], "lang": "en-US"}
        context = {"source": "audio", "destination": ["skills"], **context}
        self._bus.send(
            json.dumps(dict(type="recognizer_loop:utterance", data=data, context=context))
        )

    def lessons_beside_the_skills(self):
        path = self.home / "lessons.json"
        return json.loads(path.read_text()) if path.exists() else {}


@pytest.fixture(scope="module")
def core(core_stack, environment, tmp_path_factory):
    with ExitStack() as exits:
        yield Core(tmp_path_factory.mktemp("home"), environment(core_stack), exits)


def test_a_listener_that_starts_first_learns_all_from_the_bus(core):
    core.until(lambda: core.early.templates(WAITER) == {ORDER, BILL})
    core.until(lambda: core.early.keywords(WAITER) == {"parched", "quince tart"})
    assert core.early.lesson(WAITER).entities == {"dish": ("goulash", "risotto")}
    assert any("volume" in template for template in core.early.templates(VOLUME))


def test_a_listener_that_starts_last_learns_what_the_stack_will_tell(core, core_stack):
    late = core.watch()
    core.until(lambda: {"parched", "quince tart"} <= late.keywords(WAITER))
    if core_stack == "alpha-core":
        core.until(lambda: late.lesson(WAITER) == core.early.lesson(WAITER))
        assert late.keywords(WAITER) == {"parched", "quince tart"}
        core.until(lambda: late.templates(VOLUME) == core.early.templates(VOLUME))
    else:
        core.until(lambda: {"goulash", "risotto"} <= late.keywords(WAITER))
    assert bool(late.templates(WAITER)) == (core_stack == "alpha-core")


def test_the_bus_adds_nothing_to_a_skill_that_is_on_the_disk(core, core_stack, environment):
    core.until(lambda: WAITER in core.lessons_beside_the_skills())
    lessons = core.lessons_beside_the_skills()
    (locale,) = environment(core_stack).parent.glob("lib/*/*/ovos_skill_volume/locale/en-[uU][sS]")

    def lines(pattern):
        texts = (path.read_text().splitlines() for path in locale.rglob(pattern))
        return sorted({line.strip() for text in texts for line in text if line and line[0] != "#"})

    assert sorted(lessons[VOLUME]["templates"]) == lines("*.intent")
    assert sorted(lessons[VOLUME]["keywords"]) == lines("*.voc")
    assert {"stop", "stop everything"} <= set(lessons["ovos-core"]["templates"])


def test_the_options_of_a_selection_are_awaited_until_it_is_answered(core):
    core.say("parched")
    core.until(lambda: {"green tea", "coffee black", "juice", "yes"} <= core.early.answers())
    core.wait_for(f"{WAITER}.get_response.waiting", 2)

    def answered():
        core.say("juice")
        core.wait_for("skill.converse.get_response.disable", 2)
        return not core.early.answers()

    core.until(answered)
    assert core.early.awaited[-1] == []


def test_a_disabled_intent_is_forgotten_until_it_is_enabled(core):
    core.send("waiter.close")
    core.until(lambda: core.early.templates(WAITER) == {ORDER})
    core.send("waiter.open")
    core.until(lambda: BILL in core.early.templates(WAITER))
    assert core.early.templates(WAITER) == {ORDER, BILL}


def test_a_deactivated_skill_is_forgotten_although_it_is_on_the_disk(core):
    core.send("skillmanager.deactivate", skill=VOLUME)
    core.until(lambda: VOLUME not in core.lessons_beside_the_skills())
    core.until(lambda: not core.early.lesson(VOLUME))
    assert core.early.lesson(WAITER)
