"""The user's own sentences, from settings, files and folders."""

import pytest

from ovos_stt_whisper_tflite import LimitError, Match, SettingsError
from ovos_stt_whisper_tflite.bias import sentence_files
from ovos_stt_whisper_tflite.bias.knowledge import Knowledge
from ovos_stt_whisper_tflite.settings import Settings

from ..support.processes import eventually
from ..support.skills import logged, write_files


def knowing(**settings):
    knowledge = Knowledge(Settings.parse(settings))
    knowledge.refresh()
    return knowledge


def knows(knowledge, text, code="en"):
    grammar = knowledge.grammar(code)
    return bool(grammar) and grammar.parse(text).match.is_sentence


def test_one_string_holds_a_sentence_a_line_and_keeps_its_commas():
    knowledge = knowing(sentences="yes, please\nno, thanks")
    assert knows(knowledge, "no thanks")
    assert knowledge.grammar("en").parse("yes").match is Match.OPENING


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    lines = ["open the  cafe\u0301", "", "# a (comment", '"yes, please"']
    (tmp_path / "mine.TXT").write_bytes("\r\n".join(lines).encode(encoding))
    for path in tmp_path, tmp_path / "mine.TXT":
        [lesson] = sentence_files.read_lessons([], [path])
        assert lesson.templates == ("open the café", "yes, please")


def test_a_skills_folder_gives_each_language_its_own_sentences_and_entities(tmp_path):
    files = {
        "locale/en-US/intents/dim.intent": "dim the {Room} light",
        "locale/en-US/room.entity": "hall\nkitchen",
        "locale/de-de/dim.intent": "dimme das Licht im {room}",
        "locale/de-de/room.entity": "Flur",
        "locale/en-US/mood.voc": "cosy",
        "locale/en-US/done.dialog": "it is done",
        "locale/en-US/.dim.intent": "(an editor's copy",
    }
    write_files(tmp_path, files)
    knowledge = knowing(sentence_files=tmp_path)
    assert knows(knowledge, "dim the hall light")
    assert knows(knowledge, "dimme das Licht im Flur", "de")
    assert not knows(knowledge, "dim the Flur light")
    assert not knows(knowledge, "dim the hall light", "de")
    assert not knows(knowledge, "it is done")
    keywords = [k for one in sentence_files.read_lessons([], [tmp_path]) for k in one.keywords]
    assert keywords == ["cosy"]


@pytest.mark.parametrize("folder", ["my-home", "ha", "hi-fi"])
def test_a_folder_of_any_name_counts_in_every_language_despite_a_dead_link(tmp_path, folder):
    write_files(tmp_path / folder, {"mine.txt": "good night"})
    (tmp_path / folder / "old.txt").symlink_to("gone")
    assert knows(knowing(sentence_files=tmp_path / folder), "good night")


def test_any_number_of_files_can_share_an_entity(tmp_path):
    files = {f"{n}.intent": f"turn on the {{room}} lamp {n}" for n in range(600)}
    write_files(tmp_path, {**files, "room.entity": "hall"})
    assert knows(knowing(sentence_files=tmp_path), "turn on the hall lamp 99")


def test_a_bad_template_is_named_with_its_line(tmp_path):
    write_files(tmp_path, {"mine.intent": "fine\n\nturn (on|off the lamp"})
    with pytest.raises(SettingsError, match=r"line 3 of .*mine.intent .* '\(' is never closed"):
        knowing(sentence_files=tmp_path)
    with pytest.raises(SettingsError, match="entry 2 of sentences"):
        knowing(sentences=["fine", "play {song"])
    with pytest.raises(SettingsError, match=r"gone.txt .* check sentence_files"):
        knowing(sentence_files=tmp_path / "gone.txt")


@pytest.mark.parametrize("content", ["a\n" * 200_001, "a" * 10_001], ids=["lines", "length"])
def test_a_file_past_the_limits_is_refused(tmp_path, content):
    write_files(tmp_path, {"mine.txt": content})
    with pytest.raises(LimitError, match="over"):
        knowing(sentence_files=tmp_path)


def test_changed_and_new_files_are_read_and_a_broken_one_loses_nothing(tmp_path, caplog):
    write_files(tmp_path, {"a.txt": "first"})
    knowledge = knowing(sentence_files=tmp_path)
    write_files(tmp_path, {"a.txt": "second", "b.intent": "third"})
    eventually(lambda: knowledge.refresh_soon() or knows(knowledge, "third"))
    assert knows(knowledge, "second")
    assert not knows(knowledge, "first")

    write_files(tmp_path, {"a.txt": "(broken"})
    eventually(lambda: knowledge.refresh() or logged(caplog))
    knowledge.refresh()
    assert ["line 1 of" in line for line in logged(caplog)] == [True]
    assert knows(knowledge, "second")
