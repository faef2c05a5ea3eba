"""Which texts are known sentences, and how they are written. No model is needed."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_stt_whisper_tflite import Match
from ovos_stt_whisper_tflite.bias.automaton import build
from ovos_stt_whisper_tflite.bias.lessons import Lesson
from ovos_stt_whisper_tflite.bias.templates import TemplateError, count_sentences, parse, phrases
from ovos_stt_whisper_tflite.languages import COMMON_CODES
from ovos_stt_whisper_tflite.text import Text, write_as_known

from ..support.grammars import grammar_of

HOME = grammar_of(
    "(turn|switch) (on|off) the light[s]",
    "turn on the lights in the {room}",
    "set [the] volume to {number} [percent]",
    "set a timer for 15 minutes",
    "play {anything}",
    "remind me to {task} at noon",
    "open <door>",
    "channel {number:n}",
    "{query}",
    "what's the time?",
    room=("Living Room", "Café"),
    door=("the (front|back) door",),
)


def written(grammar, heard):
    found, text = grammar.parse(heard), Text(heard, list(range(len(heard))))
    if not found.match.is_sentence:
        return None
    write_as_known(text, found.spans)
    assert len(text.sources) == len(text.string)
    assert text.sources == sorted(text.sources)  # so that words keep their times
    return text.string


@pytest.mark.parametrize(
    ("heard", "match"),
    [
        ("Switch off the lights.", Match.WHOLE),
        ("Switch off the light.", Match.WHOLE),
        ("Turn on the lights.", Match.EXTENDABLE),
        ("Turn on the lights in the...", Match.OPENING),
        ("Turn on the lights in the living room", Match.WHOLE),
        ("Turn on the lights in the garage", Match.NONE),
        ("Set a timer for", Match.OPENING),
        ("Set a time", Match.NONE),
        ("Set the volume to 5", Match.EXTENDABLE),
        ("Set the volume to loud", Match.NONE),
        ("Channel 7", Match.WHOLE),
        ("Play", Match.OPENING),
        ("Play some jazz.", Match.EXTENDABLE),
        ("Playground rules.", Match.NONE),
        ("Remind me to call Ann", Match.NONE),
        ("Remind me to call Ann at", Match.OPENING),
        ("Remind me to call Ann at noon.", Match.WHOLE),
        ("Open the back door.", Match.WHOLE),
        ("Anything else at all.", Match.NONE),
        ("", Match.NONE),
    ],
)
def test_a_text_is_a_whole_sentence_one_that_may_go_on_an_opening_or_none(heard, match):
    assert HOME.parse(heard).match is match


@pytest.mark.parametrize(
    ("heard", "spelled"),
    [
        ("Turn on the lights in the livingroom.", "turn on the lights in the Living Room"),
        ("TURN ON, the lights in the cafe!", "turn on the lights in the Café"),
        ("Set a timer for fifteen minutes.", "set a timer for 15 minutes"),
        ("Set volume to twenty-five percent.", "set volume to twenty-five percent"),
        ("Set the volume to 150%.", "set the volume to 150 percent"),
        ("Set the volume to -5", "set the volume to -5"),
        ("Set the volume to 2.5 percent", "set the volume to 2.5 percent"),
        ("Play One by U2", "play One by U2"),
        ("Remind me to call Ann, at noon.", "remind me to call Ann at noon"),
        ("What’s the time.", "what's the time?"),
    ],
)
def test_a_match_is_written_as_its_template_spells_it(heard, spelled):
    assert written(HOME, heard) == spelled


@pytest.mark.parametrize(
    "number", ["1 5", "1.5", "-15", "–15", ".15", "$15", "15%", "150", "115", "fifty"]
)
def test_another_number_is_another_sentence(number):
    assert written(HOME, f"Set a timer for {number} minutes.") is None


@pytest.mark.parametrize(
    ("code", "template", "heard", "spelled"),
    [
        ("de", "schließ das Garagentor", "Schliess das Garagen Tor!", "schließ das Garagentor"),
        ("de", "Timer für 21 Minuten", "Timer für einundzwanzig Minuten", "Timer für 21 Minuten"),
        ("es", "pon 1 hora al 5 por ciento", "¡Pon una hora al 5%!", "pon 1 hora al 5 por ciento"),
        ("ru", "включи (свет|радио)", "Включи свет.", "включи свет"),
        ("zh", "打开{东西}的灯", "打开厨房的灯。", "打开厨房的灯"),
        ("hi", "बत्ती जलाओ", "बत्ती जलाओ।", "बत्ती जलाओ"),
        ("hi", "बत्ती जलाओ", "बत्ता जलाओ", None),
    ],
)
def test_other_languages_match_by_their_own_letters(code, template, heard, spelled):
    assert written(grammar_of(template, code=code), heard) == spelled


@pytest.mark.parametrize(
    ("template", "heard", "spelled"),
    [
        ("set to {x} 5", "Set to 2.5", None),
        ("alarm for six {x}", "Alarm for 6.45am", None),
        ("alarm for # # am", "Alarm for 6.45 am", "alarm for 6.45 am"),
        ("alarm for 6:45", "Alarm for 6.45.", "alarm for 6:45"),
        ("alarm at {number} {rest}", "Alarm at ten oh five", "alarm at ten oh five"),
        ("alarm at {x} today", "Alarm at 7 a.m., today.", "alarm at 7 a.m. today"),
        ("roll a {n}-sided die", "Roll a 20-sided die.", "roll a 20-sided die"),
        ("call {name}, please", "Call Ana, please.", "call Ana, please"),
        ("open {x}.com", "Open example.com.", "open example.com"),
        ("dim to {level} percent", "Dim to 51%.", "dim to 51 percent"),
        ("when is {name}'s birthday", "When is Ann’s birthday?", "when is Ann's birthday"),
    ],
)
def test_numbers_and_marks_beside_a_slot_stay_whole(template, heard, spelled):
    assert written(grammar_of(template), heard) == spelled


def test_a_skills_entity_gives_examples_and_its_vocabulary_the_only_choices():
    templates, entities = ("time in {city}", "see <city>"), {"city": ("Lisbon",)}
    lesson = Lesson("a skill", "en", templates, entities, entities_are_examples=True)
    grammar = replace(HOME, automata=(build([lesson], HOME.spelling),))
    assert written(grammar, "Time in lisbon.") == "time in Lisbon"
    assert written(grammar, "Time in Parma") == "time in Parma"
    assert written(grammar, "See Parma") is None


def test_digits_match_in_every_language_that_whisper_knows():
    for code in COMMON_CODES:
        assert written(grammar_of("radio {number}", code=code), "Radio 4") == "radio 4", code


def test_a_template_of_a_trillion_sentences_is_never_expanded():
    template = "(red|green|blue|white) " * 20
    assert count_sentences(parse(template)) > 10**12
    assert grammar_of(template).parse("red blue " * 10).match is Match.WHOLE


def test_entities_that_refer_to_themselves_end():
    grammar = grammar_of("say <a>", a=("one <b>", "[x] <a>"), b=("two <a>", "three"))
    assert grammar.parse("say one three").match.is_sentence


def test_a_skills_bad_templates_cost_one_log_line_and_no_other_sentence(caplog):
    grammar = grammar_of("oops (", "dim the lamp", "again {")
    assert grammar.parse("dim the lamp").match is Match.WHOLE
    assert sum(line.name.endswith("automaton") for line in caplog.records) == 1


@pytest.mark.parametrize("template", ["(a|b", "a]", "(a]", "{a", "a}", "(" * 21 + ")" * 21])
def test_unbalanced_brackets_are_refused(template):
    with pytest.raises(TemplateError):
        parse(template)


templates = st.recursive(
    st.sampled_from(["on", "off", "Lamp", "the", "é", "7", "20"]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map(" ".join),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        inner.map("[{}]".format),
    ),
    max_leaves=7,
)


@given(templates, st.lists(st.sampled_from(["on", "off", "Lamp", "7", "20"]), min_size=1))
def test_the_automaton_knows_what_the_template_expands_to_and_nothing_else(template, words):
    grammar, sentences = grammar_of(template), set(phrases(parse(template)))
    for sentence in sentences:
        assert written(grammar, sentence.upper() + ".") == sentence
        for count in range(1, len(sentence.split())):
            opening = " ".join(sentence.split()[:count])
            expected = Match.EXTENDABLE if opening in sentences else Match.OPENING
            assert grammar.parse(opening).match is expected
    other = " ".join(words)
    assert grammar.parse(other).match.is_sentence == (other in sentences)


@given(st.text(min_size=1))
def test_an_open_slot_keeps_every_letter_and_digit_of_any_text(words):
    if spelled := written(HOME, f"Play {words}"):
        assert list(filter(str.isalnum, spelled)) == list(filter(str.isalnum, f"play{words}"))


@given(st.text("ab 1#%-'.(|)[]{}<>:", max_size=14), st.text("ab 1%-'.", max_size=8))
def test_no_template_and_no_text_breaks_the_match(template, heard):
    spelled = written(grammar_of(template), heard)
    assert spelled is None or spelled == spelled.strip() != ""
