"""How often a whole assistant does the right thing with a spoken command, and with it typed."""

import argparse
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from ovos_stt_whisper_tflite.settings import default_model_dir
from tests.hosts.stacks import make_stack
from tests.hosts.whole_assistant import WholeAssistant
from tests.support.processes import COMMAND, ROOT, run, uv

from .assistant_commands import COMMANDS, TABLES
from .assistant_voices import VOICES, spoken
from .report import header, row, share

TYPED = "typed"


def parse_options():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--model", default="base")
    options.add_argument("--threads", type=int, default=2)
    options.add_argument("--split", nargs="+", choices=TABLES, default=list(TABLES))
    options.add_argument("--voices", nargs="+", choices=VOICES, default=list(VOICES))
    options.add_argument("--checkout", type=Path, default=ROOT, help="whose plugin is judged")
    options.add_argument("--failures", action="store_true", help="list what went wrong")
    return options.parse_args()


def build_wheel(checkout, folder):
    """From a copy, so that the build leaves nothing in the checkout."""
    ignore = shutil.ignore_patterns(".*", "tests", "build", "dist", "*.egg-info", "__pycache__")
    source = shutil.copytree(checkout, folder / "source", symlinks=True, ignore=ignore)
    uv("build", "--wheel", "--out-dir", folder, source)
    return next(folder.glob("*.whl"))


def collect_responses(commands, options):
    """By command, and by voice or TYPED."""
    speech = {(c, voice): spoken(c.spoken, voice) for voice in options.voices for c in commands}
    run(*COMMAND, "models", "pull", options.model)
    settings = dict(
        model=options.model, threads=options.threads, model_dir=str(default_model_dir())
    )
    with ExitStack() as exits:
        folder = Path(exits.enter_context(tempfile.TemporaryDirectory()))
        programs = make_stack("skills", folder, build_wheel(options.checkout, folder))
        (home := folder / "home").mkdir()
        assistant = WholeAssistant(home, programs, exits, **settings)
        assistant.start_all()
        typed = {(command, TYPED): assistant.read(command.typed) for command in commands}
        return typed | {key: assistant.hear(audio) for key, audio in speech.items()}


def print_scores(commands, responses, voices):
    def score(group, ways):
        right = [c.is_met_by(responses[c, way].outcome) for c in group for way in ways]
        return share(sum(right), len(right))

    header("Split", "Commands", "Typed", "Spoken", *voices)
    for split in dict.fromkeys(command.split for command in commands):
        everything = [command for command in commands if command.split == split]
        alarms = [command for command in everything if command.outcome.startswith("alarm")]
        for name, group in ("all", everything), ("alarms", alarms):
            each_voice = (score(group, [voice]) for voice in voices)
            row(split, name, score(group, [TYPED]), score(group, voices), *each_voice)


def print_failures(responses):
    header("Split", "Voice", "Command", "Text", "Outcome")
    for (command, way), response in responses.items():
        if not command.is_met_by(response.outcome):
            row(command.split, way, command.typed, response.text, response.outcome)


def main():
    options = parse_options()
    commands = [command for command in COMMANDS if command.split in options.split]
    responses = collect_responses(commands, options)
    print_scores(commands, responses, options.voices)
    if options.failures:
        print_failures(responses)


if __name__ == "__main__":
    main()
