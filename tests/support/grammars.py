"""A grammar straight from templates."""

from ovos_stt_whisper_tflite.bias.automaton import build
from ovos_stt_whisper_tflite.bias.grammar import Grammar
from ovos_stt_whisper_tflite.bias.lessons import Lesson
from ovos_stt_whisper_tflite.bias.spelling import spelling_of


def grammar_of(*templates, code="en", **entities):
    spelling = spelling_of(code)
    return Grammar(spelling, (build([Lesson("a test", code, templates, entities)], spelling),))
