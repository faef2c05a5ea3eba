"""Runs a subcommand, and turns errors into one line and an exit status."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

from ..errors import WhisperTFLiteError
from .arguments import build_parser
from .setting_flags import SETTING_FLAGS
from .terminal import complain


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    flags = {key: value for key, value in vars(arguments).items() if key in SETTING_FLAGS}
    if "vocabulary" in flags:
        flags["vocabulary"] = ",".join(flags["vocabulary"])
    return flags


def _import_quickly() -> None:
    """Imports are most of a short run."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would only spin
    gc.disable()
    with redirect_stdout(sys.stderr):  # OVOS logs to standard output, where our text goes
        from ovos_utils.log import LOG

        LOG.debug = lambda *_, **__: None  # it inspects the whole stack, even when muted
        LOG.exception = LOG.debug  # for a broken config, which we name in one line
        import_module(".startup", __package__)
    gc.freeze()  # or the collector walks every module, now and again at exit
    gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    logging.basicConfig(format="whisper-tflite: %(message)s")
    sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)  # type: ignore[union-attr]
    try:
        if arguments.command == "listen" and arguments.toggle and not arguments.list_devices:
            from . import toggle

            if toggle.switch_running():  # before the slow imports: a key was just pressed
                return 0
        _import_quickly()
        from .startup import open_pipeline

        is_doctor = arguments.command == "doctor"  # which names bad settings itself
        with open_pipeline(given_settings(arguments), skips_bad_settings=is_doctor) as pipeline:
            command = import_module(f".{arguments.command}", __package__)
            status: int = command.run(pipeline, arguments)
            sys.stdout.flush()
            return status
    except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (WhisperTFLiteError, OSError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
