"""What the benchmarks of known sentences share: the corpus's lists, and its commands in noise."""

import shutil
from functools import cache
from pathlib import Path

from ovos_stt_whisper_tflite.bias.automaton import build
from ovos_stt_whisper_tflite.bias.grammar import Grammar
from ovos_stt_whisper_tflite.bias.lessons import Lesson
from ovos_stt_whisper_tflite.bias.spelling import spelling_of

from . import corpus

TUNED = ("en", "es", "nl")
HELD_OUT = ("de",)  # no clip of these is in the tuning half


@cache
def listed(root, code):
    return tuple(Path(root, "sentences", f"{code}.txt").read_text("utf-8").splitlines())


def sentence_folder(root, folder):
    """Lays the corpus's lists out in `folder`, each for its own language."""
    for code in (*TUNED, *HELD_OUT):
        (folder / "locale" / code).mkdir(parents=True)
        shutil.copy(Path(root, "sentences", f"{code}.txt"), folder / "locale" / code)
    return str(folder)


def commands(root, split):
    tuned = corpus.load(root, [f"{code}-commands*" for code in TUNED], split)
    held_out = corpus.load(root, [f"{code}-commands*" for code in HELD_OUT], "all")
    return tuned if split == "tune" else tuned + held_out


def in_noise(root, audio, snr, seed):
    """Dishes, a tap, or pink or white noise; with no `snr`, none."""
    sounds = _household_noise(root)
    return audio if snr is None else corpus.with_noise(audio, sounds[seed % len(sounds)], snr, seed)


@cache
def _household_noise(root):
    return [clip.read() for clip in corpus.load(root, ["noise-for-mixing"], "all")]


@cache
def is_right(said, text, code):
    """Whatever the case, accents, marks and spaces, and with numbers in digits or words."""
    spelling = spelling_of(code)
    grammar = Grammar(spelling, (build([Lesson("", code, (said,))], spelling),))
    return grammar.parse(text).match.is_sentence


def without(lines, said):
    return tuple(line for line in lines if line.lower() != said.lower())


def teach(recognizer, lines, code):
    recognizer._pipeline.knowledge.teach([Lesson("the corpus", code, tuple(lines))])
