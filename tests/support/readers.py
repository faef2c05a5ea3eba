"""A reader with no model or thread, whose readings the test finishes when it likes."""

from concurrent.futures import Future
from types import SimpleNamespace

from ovos_stt_whisper_tflite.languages import parse_language
from ovos_stt_whisper_tflite.reading import Reading


class ScriptedReader:
    """Given a `text`, it answers every phrase with that at once."""

    def __init__(self, text=None):
        self.reads, self.expects_commands, self._text = [], False, text

    def read(self, phrases, previous_language, timed):
        [phrase] = phrases
        read = SimpleNamespace(phrase=phrase, previous=previous_language, timed=timed)
        read.future = Future()
        self.reads.append(read)
        if self._text is not None:
            self.answer(self._text)
        return read.future

    def answer(self, text, lang="en", words=()):
        read = self.reads[-1]
        read.future.set_result(
            [Reading(read.phrase, text, words, parse_language(lang), 1.0, 1.0, 0.9)]
        )

    def expect_command(self):
        self.expects_commands = True


def reading_of(text, grammar=None, lang="en", confidence=0.9, is_near_opening=False):
    parse = grammar.recognise(text) if grammar else None
    language = parse_language(lang)
    return Reading(None, text, (), language, 1.0, 1.0, confidence, parse, is_near_opening)
