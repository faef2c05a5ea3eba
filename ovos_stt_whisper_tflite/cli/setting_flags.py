"""The flags that stand for settings. They are named as the config keys, and checked with them."""

import argparse
from collections.abc import Collection
from typing import NamedTuple

from ..languages import as_tag


class Flag(NamedTuple):
    value: str
    meaning: str
    default: str = "none"


SETTING_FLAGS = {
    "model": Flag(
        "MODEL", "a size such as base or base.en, a hub id, or a folder", "by the device"
    ),
    "second_model": Flag(
        "MODEL",
        "what reads speech that is no known sentence: auto, none, parakeet or a size",
        "auto, or none with --model",
    ),
    "profile": Flag("NAME", "auto, to measure this device, or a kind such as pi4", "auto"),
    "lang": Flag("LANG", "a code or a name, such as de, pt-BR or German; or auto", "the system's"),
    "secondary_langs": Flag("LANGS", "the languages that auto chooses among, with commas", "all"),
    "threads": Flag("N", "how many threads to use", "the big cores, up to 4"),
    "model_dir": Flag(
        "FOLDER", "where models are installed", "~/.local/share/ovos-stt-plugin-whisper-tflite"
    ),
    "vocabulary": Flag(
        "TERMS",
        "names to listen for, with commas; 'one live -> 1LIVE' says how one is spoken; "
        "may be repeated",
    ),
    "vocabulary_files": Flag("FILE", "a file of such names, one a line; may be repeated"),
    "sentences": Flag(
        "TEMPLATE",
        "a sentence to expect, such as 'turn (on|off) the {room} light'; may be repeated",
    ),
    "sentence_files": Flag("PATH", "a file or folder of such sentences; may be repeated"),
    "task": Flag("TASK", "transcribe, or translate into English", "transcribe"),
    "window": Flag("KIND", "compact, or full for stock Whisper", "compact"),
    "beam_size": Flag("N", "readings to weigh where the model is unsure; 1 is greedy", "4"),
    "accelerator": Flag("KIND", "cpu, or gpu to run the encoder there", "cpu"),
    "delegate": Flag("LIBRARY", "an external TFLite delegate"),
}
REPEATABLE = ("vocabulary", "vocabulary_files", "sentences", "sentence_files")


def add_setting_flags(
    parser: argparse.ArgumentParser, shown: Collection[str], **own_defaults: str
) -> None:
    """Those not `shown` are still taken, so that a script can give every command the same flags."""
    group = parser.add_argument_group(
        "settings; the assistant's config comes before these defaults"
    )
    for key, flag in SETTING_FLAGS.items():
        description = f"{flag.meaning} (default: {own_defaults.get(key, flag.default)})"
        group.add_argument(
            f"--{key.replace('_', '-')}",
            *(["--language"] if key == "lang" else []),  # as Whisper's own command has it
            action="append" if key in REPEATABLE else "store",
            type=as_tag if key == "lang" else str,
            default=argparse.SUPPRESS,
            metavar=flag.value,
            help=description if key in shown else argparse.SUPPRESS,
        )
