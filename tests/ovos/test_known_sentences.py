"""The plugin, as skills and the user's files teach it."""

import pytest

from ..support.listener import audio_data, feed
from ..support.processes import eventually
from ..support.skills import install_skill
from ..support.speech import clip

SPELLED = "turn on the KITCHEN lights"
PLAIN = SPELLED.lower()


@pytest.fixture
def plugin(make, model_dir, site):
    return lambda **settings: make(model_dir=model_dir, **settings)


def live(stt, name="lights"):
    stt.stream_start()
    feed(stt, clip(name))
    [(text, _)] = stt.transcribe()
    return text


def test_an_installed_skill_is_learned_with_nothing_configured(plugin, site):
    install_skill(site, "lamps.me", {"locale/en-us/on.intent": SPELLED})
    unskilled, stt = plugin(skills=False), plugin()
    eventually(lambda: stt.execute(audio_data("lights")) == SPELLED)
    assert live(stt) == SPELLED
    assert unskilled.execute(audio_data("lights")) == PLAIN


def test_a_slots_words_are_still_written_for_the_intent_parser(plugin):
    stt = plugin(sentences=["¡Set an ALARM, for {time}!"])
    assert stt.execute(audio_data("alarm-morning")) == "Set an ALARM for 6:45 am"


def test_a_listener_notices_a_changed_file(plugin, tmp_path):
    (tmp_path / "mine.txt").write_text("something else")
    stt = plugin(sentence_files=[str(tmp_path / "mine.txt")])
    assert stt.execute(audio_data("lights")) == PLAIN
    (tmp_path / "mine.txt").write_text(SPELLED)
    eventually(lambda: live(stt) == SPELLED)


def test_skills_on_the_bus_come_and_go_and_ask_questions(plugin, skills, assistant_config):
    assistant_config(websocket={"host": "127.0.0.1", "port": skills.port})
    stt = plugin()
    skills.wait_for("intent.service.adapt.vocab.manifest.get")
    skills.intent("lamps.me:on.intent", SPELLED)
    eventually(lambda: live(stt) == SPELLED)
    skills.send("detach_skill", skill_id="lamps.me")
    eventually(lambda: live(stt) == PLAIN)

    def match():
        return stt._service.transcribe(audio_data("yes"), "en").match

    assert not match().is_sentence
    skills.send("skill.converse.get_response.enable", skill_id="lamps.me")
    skills.send("speak", utterance="Shall I?", expect_response=True, lang="en-US")
    eventually(lambda: match().is_sentence)
    skills.send("skill.converse.get_response.disable", skill_id="lamps.me")
    eventually(lambda: not match().is_sentence)
