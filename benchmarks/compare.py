"""Us (through the plugin's `execute`), faster-whisper and whisper.cpp, in turn on every clip."""

from contextlib import ExitStack

import numpy as np

from ovos_stt_whisper_tflite.model_data import is_english_only

from . import corpus, report
from .engines import BASELINE, OURS, PEERS, Engine

GROUPS = {
    "commands": lambda clip: clip.set.startswith("en-commands"),
    "any speech of 2-3.5 s": lambda clip: 2 <= clip.seconds <= 3.5,
    "English": lambda clip: clip.lang.startswith("en") and clip.seconds < 30,
    "other languages": lambda clip: not clip.lang.startswith("en") and clip.seconds < 30,
    "long recordings": lambda clip: clip.seconds >= 30,
}


def measure(clips, engines):
    """For each engine: its peak memory after one short clip, and each clip's text and time."""
    shortest = min(clips, key=lambda clip: abs(clip.seconds - 2.5))
    warm_up = corpus.to_pcm(shortest.read()), shortest.lang
    memory = {name: engine(*warm_up)[2] for name, engine in engines.items()}
    results = {name: {} for name in engines}
    for clip in clips:
        pcm = corpus.to_pcm(clip.read())
        for name, engine in engines.items():
            results[name][clip] = engine(pcm, clip.lang)[:2]
    return memory, results


def summarise(clips, results):
    texts, times = zip(*(results[clip] for clip in clips), strict=True)
    errors, words = corpus.pooled_errors(clips, texts)
    median, p95 = np.percentile(times, [50, 95])
    return {"median": median, "p95": p95, "errors": errors, "words": words}


def main():
    parser = report.parser(__doc__)
    everything = corpus.ENGLISH + corpus.OTHER_LANGUAGES + corpus.LONG
    parser.add_argument("--sets", nargs="+", default=everything, help="names or patterns")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--peer-model", help="by default, the same as ours")
    parser.add_argument("--baseline", help="another checkout of this project, to run as a peer")
    options = parser.parse_args()

    clips = corpus.load(options.corpus, options.sets, options.split)
    clips = [c for c in clips if c.lang.startswith("en") or not is_english_only(options.model)]
    models = {OURS: options.model} | dict.fromkeys(
        options.peers, options.peer_model or options.model
    )
    with ExitStack() as stack:
        engines = {n: stack.enter_context(Engine(n, m, options.threads)) for n, m in models.items()}
        if options.baseline:
            baseline = Engine(BASELINE, options.model, options.threads, checkout=options.baseline)
            engines[BASELINE] = stack.enter_context(baseline)
        memory, results = measure(clips, engines)

    report.header("Clips", "Engine", "Median", "p95", "Our lead: median, p95", "Word errors")
    for group, belongs in GROUPS.items():
        if members := list(filter(belongs, clips)):
            figures = {name: summarise(members, results[name]) for name in engines}
            ours = figures[OURS]
            for name, its in figures.items():
                leads = (f"{its[key] / ours[key]:.2f}x" for key in ("median", "p95"))
                report.row(
                    f"{group} ({len(members)})" if name == OURS else "",
                    name,
                    report.milliseconds(its["median"]),
                    report.milliseconds(its["p95"]),
                    "" if name == OURS else ", ".join(leads),
                    report.share(its["errors"], its["words"]),
                )
    report.header("Engine", "Peak memory, one command")
    for name, megabytes in memory.items():
        report.row(name, f"{megabytes:.0f} MB")


if __name__ == "__main__":
    main()
