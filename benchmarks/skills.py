"""What installed skills and 20,000 more sentences cost the plugin: time, memory and other speech.

Put the skills in a folder with `pip install --no-deps --target FOLDER ovos-skill-...`.
"""

import json
import os
import socket
import statistics
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from . import corpus, known, report
from .engines import OURS, Engine

MORE_SENTENCES = 20_000
RUNS = 3
UNRELATED = ("en-commonvoice", "en-keywords", "en-libri-other-*", "en-numbers*")


def write_sentences(root, path):
    endings = product(["", " please", " now"], known.listed(root, "en"))
    path.write_text("\n".join([line + end for end, line in endings][:MORE_SENTENCES]))


def seconds_until_ready(options, sentences):
    """From the plugin's constructor until all is learned, while the model loads too."""
    from ovos_stt_whisper_tflite import WhisperTFLiteSTT

    started = time.perf_counter()
    settings = dict(model=options.model, threads=options.threads, sentence_files=[str(sentences)])
    plugin = WhisperTFLiteSTT(settings)
    knowledge = plugin._service.pipeline.knowledge
    while not (knowledge.is_loaded and knowledge._skills.automaton("en")):
        time.sleep(0.01)
    seconds = time.perf_counter() - started
    plugin.shutdown()
    return seconds


def compare_times(label, engines, sounds):
    """Clip by clip, each engine's quickest run."""
    times = []
    for pcm in map(corpus.to_pcm, sounds):
        runs = [[engine(pcm, "en")[1] for engine in engines] for _ in range(RUNS)]
        times.append([min(each) for each in zip(*runs, strict=True)])
    before, after = map(sum, zip(*times, strict=True))
    median = statistics.median(taught / plain for plain, taught in times)
    report.row(f"Time, {len(times)} {label}", f"{after / before:.2f}x in all, {median:.2f}x median")


def measure(options, sentences):
    root, setup = options.corpus, (OURS, options.model, options.threads)
    commands = [clip.read() for clip in corpus.load(root, ["en-commands*"], options.split)]
    noisy = [known.in_noise(root, audio, 10, seed) for seed, audio in enumerate(commands)]
    unrelated = corpus.load(root, UNRELATED, options.split)
    noises = [corpus.to_pcm(clip.read()) for clip in corpus.load(root, ["nospeech-*"], "all")]

    report.header("Measure", options.model)
    report.row("Ready", f"{seconds_until_ready(options, sentences):.2f} s")
    with (
        Engine(*setup) as plain,
        Engine(*setup, skills=True, sentence_files=[str(sentences)]) as taught,
    ):
        engines = plain, taught
        compare_times("commands", engines, commands)
        report.row("Memory", f"{taught.resident_mb() - plain.resident_mb():+.0f} MB")
        compare_times("commands in noise", engines, noisy)
        short = [clip.read() for clip in unrelated if clip.seconds < 4]
        compare_times("short clips of other speech", engines, short)
        texts = ([it(corpus.to_pcm(c.read()), "en")[0] for c in unrelated] for it in engines)
        errors = (report.share(*corpus.pooled_errors(unrelated, each)) for each in texts)
        report.row("Word errors on other speech", " to ".join(errors))
        heard = (str(sum(bool(it(noise, "en")[0]) for noise in noises)) for it in engines)
        report.row("Text from noise", f"{' to '.join(heard)} of {len(noises)}")


def main():
    parser = report.parser(__doc__)
    parser.add_argument("skills", help="the folder of installed skills")
    options = parser.parse_args()
    sys.path.append(options.skills)
    with tempfile.TemporaryDirectory() as home, socket.socket() as no_bus:
        no_bus.bind(("127.0.0.1", 0))  # ours, and it refuses every connection
        Path(home, "mycroft").mkdir()
        config = {"websocket": {"port": no_bus.getsockname()[1]}}
        Path(home, "mycroft/mycroft.conf").write_text(json.dumps(config))
        os.environ["XDG_CONFIG_HOME"] = home
        write_sentences(options.corpus, sentences := Path(home, "sentences.txt"))
        measure(options, sentences)


if __name__ == "__main__":
    main()
