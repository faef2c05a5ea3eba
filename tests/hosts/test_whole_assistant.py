"""The short form of benchmarks/assistant.py."""

from contextlib import ExitStack

import pytest

from ..support.speech import clip
from .whole_assistant import WholeAssistant


@pytest.fixture(scope="module")
def ovos(tmp_path_factory, environment, model_dir):
    with ExitStack() as exits:
        home, settings = tmp_path_factory.mktemp("home"), {"model_dir": str(model_dir)}
        assistant = WholeAssistant(home, environment("skills"), exits, model="base", **settings)
        assistant.start_all()
        yield assistant


@pytest.mark.parametrize(
    ("name", "typed", "outcome"),
    [
        ("alarm-morning", "set an alarm for 6:45 am", "alarm 6:45 am"),
        ("timer", "set a timer for 10 minutes", "timer 600 s"),
        ("volume", "set the volume to 51 percent", "volume.set 0.51"),
        ("date", "what's the date", "current_date"),
        ("cancel", "no cancel that", "cancelled"),
    ],
)
def test_a_spoken_command_does_what_it_does_typed(ovos, name, typed, outcome):
    assert ovos.read(typed).outcome == outcome
    heard = ovos.hear(clip(name))
    assert heard.outcome == outcome, heard.text


def test_a_time_that_whisper_writes_ambiguously_sets_no_wrong_alarm(ovos):
    """Base may write this clip's "ten oh five" as "105", which is how it writes 1:05 too."""
    heard = ovos.hear(clip("alarm-evening"))
    asks_for_the_time = "CreateAlarm"
    assert heard.outcome == (asks_for_the_time if "105" in heard.text else "alarm 10:05 pm")
