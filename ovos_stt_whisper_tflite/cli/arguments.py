"""The subcommands, their flags and their help."""

import argparse
import textwrap
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from .. import __version__
from .setting_flags import REPEATABLE, SETTING_FLAGS, add_setting_flags

PROGRAM = "whisper-tflite"
SHORTEST_PAUSE_S, LONGEST_PAUSE_S = 0.2, 10.0
MODEL_CHOICE = ("model", "second_model", "profile", "lang", "secondary_langs", "task", "threads")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """Keeps each example on its line, and each flag or path in one piece."""

    def _split_lines(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        PROGRAM,
        description="Offline speech to text.",
        epilog=_examples(["transcribe talk.mp3", "listen", "transcribe --help"]),
        formatter_class=_Formatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for add in _add_transcribe, _add_listen, _add_models, _add_doctor, _add_bench:
        add(commands)
    return parser


def _add_transcribe(commands: Any) -> None:
    parser = _command(
        commands,
        "transcribe",
        "turn recordings into text or subtitles",
        "transcribe talk.mp3",
        "transcribe talk.mp3 --language German -o talk.srt",
        "transcribe recordings/ --format vtt --output-dir subtitles",
    )
    parser.add_argument(
        "inputs", nargs="+", metavar="FILE", help="a file, a folder, or - for standard input"
    )
    parser.add_argument(
        "--format",
        choices=["txt", "json", "jsonl", "srt", "vtt"],
        help="what to write (default: by the name after --output, or else txt)",
    )
    parser.add_argument("--words", action="store_true", help="add word times to json and jsonl")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write one recording's text here (default: standard output)",
    )
    where.add_argument(
        "--output-dir",
        metavar="FOLDER",
        help="write a file for each recording, and skip those that are finished",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace existing output")
    add_setting_flags(parser, SETTING_FLAGS, lang="detected")


def _add_listen(commands: Any) -> None:
    parser = _command(
        commands,
        "listen",
        "take dictation from a microphone",
        "listen",
        "listen --once --format typing | xclip -selection clipboard",
        "listen --commands --language German",
    )
    parser.add_argument(
        "--device",
        help="a number or name; - reads 16 kHz mono 16-bit PCM (default: the system's microphone)",
    )
    parser.add_argument("--list-devices", action="store_true", help="show the microphones")
    parser.add_argument(
        "--format",
        choices=["text", "typing", "keys", "jsonl"],
        default="text",
        help='typing suits a tool that types; keys also sends backspaces for "scratch that" '
        "(default: text)",
    )
    parser.add_argument("--once", action="store_true", help="end after one utterance")
    parser.add_argument(
        "--toggle",
        action="store_true",
        help="start or stop dictation from a shortcut, keeping the model loaded",
    )
    parser.add_argument(
        "--commands",
        action="store_true",
        help='obey spoken punctuation, "new line", "new paragraph" and "scratch that"',
    )
    parser.add_argument(
        "--pause",
        type=_pause,
        metavar="SECONDS",
        help="the silence that ends a phrase (default: 0.5), or with --once the utterance (1.5)",
    )
    add_setting_flags(parser, SETTING_FLAGS)


def _add_models(commands: Any) -> None:
    examples = "models list", "models pull base", "models remove base"
    parser = _command(commands, "models", "list, install, remove and export models", *examples)
    add_setting_flags(parser, ["model_dir"])
    actions = parser.add_subparsers(dest="action", help="(default: list)")

    listing = _command(actions, "list", "show what is installed and on offer", "models list")
    add_setting_flags(listing, ["model_dir"])

    pull = _command(
        actions, "pull", "install models now", "models pull base", "models pull --language German"
    )
    pull.add_argument(
        "names",
        nargs="*",
        metavar="MODEL",
        help="a size, a hub id or a folder (default: those that the settings call for)",
    )
    add_setting_flags(pull, [*MODEL_CHOICE, "model_dir"])

    remove = _command(actions, "remove", "delete installed models", "models remove base")
    remove.add_argument("names", nargs="+", metavar="MODEL", help="as `models list` names it")
    add_setting_flags(remove, ["model_dir"])
    _add_export(actions)


def _add_export(actions: Any) -> None:
    parser = _command(
        actions,
        "export",
        "write fixed-shape graphs, for an NPU or another program",
        "models export tiny --precision 16x8 --output-dir tiny-npu",
        "models export base --precision float32 --output-dir base-float",
    )
    parser.add_argument("name", metavar="MODEL", help="a size, a hub id or a folder")
    parser.add_argument(
        "--precision",
        type=str.lower,
        choices=["16x8", "int8", "float32"],
        default="int8",
        help="16x8 is all integers; int8 has 8-bit weights and float activations (default: int8)",
    )
    parser.add_argument(
        "--output-dir", required=True, metavar="FOLDER", help="where to write; it works as --model"
    )
    parser.add_argument(
        "--calibrate",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="for 16x8: your own recordings, or folders of them (default: built-in clips alone)",
    )
    add_setting_flags(parser, ["threads", "model_dir"])


def _add_doctor(commands: Any) -> None:
    summary = "check the set-up, and print any config to paste"
    parser = _command(commands, "doctor", summary, "doctor", "doctor --model base --lang de")
    add_setting_flags(parser, SETTING_FLAGS)


def _add_bench(commands: Any) -> None:
    summary = "time a model on this device"
    parser = _command(commands, "bench", summary, "bench", "bench --model small talk.mp3")
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a recording (default: a spoken command)"
    )
    add_setting_flags(parser, SETTING_FLAGS.keys() - REPEATABLE)


def _command(commands: Any, name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary.capitalize()}.",
        epilog=_examples(examples),
        formatter_class=_Formatter,
    )
    return parser


def _examples(lines: Collection[str]) -> str:
    heading = "examples:" if len(lines) > 1 else "example:"
    return "\n".join([heading, *(f"  {PROGRAM} {line}" for line in lines)])


def _pause(text: str) -> float:
    with suppress(ValueError):
        seconds = float(text.replace(",", "."))
        if SHORTEST_PAUSE_S <= seconds <= LONGEST_PAUSE_S:
            return seconds
    raise argparse.ArgumentTypeError(
        f"must be a number of seconds from {SHORTEST_PAUSE_S:g} to {LONGEST_PAUSE_S:g},"
        f" not {text!r}"
    )
