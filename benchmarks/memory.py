"""Resident memory, OVOS included: after a command, after a minute of speech over music, at rest."""

import time
from contextlib import ExitStack

import numpy as np

from . import corpus, report
from .engines import BASELINE, OURS, Engine


def speech_over_music(options, seconds=60):
    """The music fills every pause, so the phrases are as long as they can be."""
    speech, music = (
        np.concatenate([clip.read() for clip in corpus.load(options.corpus, sets, "all")])
        for sets in (corpus.LONG, ["nospeech-music"])
    )
    loud = np.abs(speech[: len(speech) // 1600 * 1600]).reshape(-1, 1600).max(axis=1) > 0.02
    unbroken = speech[: len(loud) * 1600][loud.repeat(1600)][: seconds * corpus.RATE]
    return corpus.with_noise(unbroken, music, snr=5, seed=0)


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--baseline", help="another checkout of this project, to run as a peer")
    options = parser.parse_args()
    commands = corpus.load(options.corpus, ["en-commands*"], options.split)
    command = corpus.to_pcm(min(commands, key=lambda clip: abs(clip.seconds - 2.5)).read())
    minute = corpus.to_pcm(speech_over_music(options))

    checkouts = {OURS: {}} | (
        {BASELINE: {"checkout": options.baseline}} if options.baseline else {}
    )
    with ExitStack() as stack:
        engines = {
            name: stack.enter_context(Engine(name, options.model, options.threads, **settings))
            for name, settings in checkouts.items()
        }
        peaks = {name: (it(command, "en")[2], it(minute, "en")[2]) for name, it in engines.items()}
        time.sleep(60)
        report.header("Engine", "Peak, one command", "Peak, speech over music", "A minute later")
        for name, (first, peak) in peaks.items():
            rest = engines[name].resident_mb()
            over = (f"{later:.0f} MB ({later - first:+.0f})" for later in (peak, rest))
            report.row(name, f"{first:.0f} MB", *over)


if __name__ == "__main__":
    main()
