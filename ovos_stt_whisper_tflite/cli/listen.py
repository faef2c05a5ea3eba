"""`whisper-tflite listen`"""

import signal
import sys
from argparse import Namespace
from contextlib import suppress
from math import inf

from ..audio.microphone import Microphone, describe_microphones
from ..errors import LanguageError
from ..languages import distinct
from ..pipeline import Pipeline
from ..prose.commands import commands_by_language
from ..prose.composer import Composer
from ..prose.writer import Writer
from ..relay import Relay
from ..streaming.endpointing import DICTATION_PAUSE, dictation_policy
from ..streaming.transcription import Transcription
from .choices import offer_second_model
from .displays import open_display
from .sources import MicrophoneInput, StandardInput
from .take import Take
from .terminal import native_chatter_hidden, printable
from .toggle import Switch, the_switch

ONCE_PAUSE = 1.5  # seconds; time to think, since nothing can follow


def run(pipeline: Pipeline, arguments: Namespace) -> int:
    if arguments.list_devices:
        with native_chatter_hidden():
            print("\n".join(describe_microphones()) or "No microphone was found.")
        return 0
    if arguments.commands:
        _expect_commands(pipeline)
    pipe = StandardInput() if arguments.device == "-" else None
    source = pipe or _open_microphone(arguments.device)  # before any download, as it may fail
    switch = _switch(arguments)
    relay = pipeline.relay(pipeline.settings.candidates(), live=True)
    offer_second_model(pipeline)

    display = open_display(arguments.format, arguments.commands)
    writer = Writer(display.layout, pipeline.knowledge)
    pause, ends_after = _pauses(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the text is finished
    _tell(_opening(pipeline, relay, source.name, arguments))
    while True:
        composer = Composer(relay, writer, arguments.commands, ends_after)
        take = Take(Transcription(relay, dictation_policy(pause)), composer, source, display)
        take.run(switch)
        if take.is_last or not switch or (arguments.once and not arguments.toggle):
            return 0
        writer.forget()
        _tell("The microphone is closed. `whisper-tflite listen --toggle` opens it again.")
        if not _await_press(switch, pipe):
            return 0
        source = pipe or _open_microphone(arguments.device)
        _tell("Listening.")


def _expect_commands(pipeline: Pipeline) -> None:
    settings = pipeline.settings
    codes = [one.code for one in distinct(map(settings.written_language, settings.candidates()))]
    known = commands_by_language()
    forms = [form for code in codes if code in known for form in known[code].forms]
    if not forms:
        raise LanguageError(f"--commands has no words for {codes[0]}, only for {', '.join(known)}")
    pipeline.knowledge.lean_toward(forms)


def _pauses(arguments: Namespace) -> tuple[float, float]:
    """The seconds that end a phrase, and a take."""
    if not arguments.once:
        return arguments.pause or DICTATION_PAUSE, inf
    ends_after = arguments.pause or ONCE_PAUSE
    return min(ends_after, DICTATION_PAUSE), ends_after


def _open_microphone(device: str | None) -> MicrophoneInput:
    with native_chatter_hidden():
        return MicrophoneInput(Microphone(device))


def _switch(arguments: Namespace) -> Switch | None:
    """Unless asked to, a dictation from a pipe does not answer to the shortcut."""
    if not arguments.toggle and arguments.device == "-":
        return None
    with suppress(OSError):  # with no folder to write in; `main` has refused --toggle by now
        return the_switch() if the_switch().is_ours else None
    return None


def _await_press(switch: Switch, pipe: StandardInput | None) -> bool:
    with suppress(KeyboardInterrupt):
        while not (pipe and pipe.has_ended):
            if switch.was_pressed(wait_seconds=1):
                return True
    return False


def _opening(pipeline: Pipeline, relay: Relay, source: str, arguments: Namespace) -> str:
    languages = relay.first.languages
    models = ", then ".join(pipeline.model_names(languages))
    tags = ", ".join(each.tag for each in languages) if len(languages) <= 4 else "any language"
    stop = "A pause or Ctrl-C ends it." if arguments.once else "Ctrl-C stops."
    if arguments.toggle:
        stop = "`whisper-tflite listen --toggle` switches it off and on; Ctrl-C quits."
    return (
        f"Model: {printable(models)} ({tags})\nMicrophone: {printable(source)}\nSpeak now. {stop}"
    )


def _tell(news: str) -> None:
    if sys.stderr.isatty():
        print(news, file=sys.stderr, flush=True)
