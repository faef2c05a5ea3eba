"""Where a command's time goes, beside the arithmetic and the bytes that it cannot do without."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.whisper.graphs import Shape

from . import corpus, report
from .engines import whisper_of


def encoder_arithmetic(spec, positions):
    """Multiply-adds on 8-bit weights, and in floats."""
    square = spec.width**2
    linear = 12 * square * spec.encoder_layers + 2 * square * spec.decoder_layers
    stem = 3 * square + 6 * spec.width * spec.mel_bins
    attention = 2 * positions * spec.width * spec.encoder_layers
    return positions * linear, positions * (stem + attention)


def step_bytes(network, positions):
    """The layers' weights, the 4-bit output projection, and the audio's keys and values."""
    spec = network.spec
    layer = 14 * spec.width**2 + 2 * 4 * positions * spec.width
    return spec.decoder_layers * layer + network.tables.token_values.size // 2


def reading_speed(size, threads):
    """Bytes a second, from a buffer of that size."""
    parts = [np.ones(size // 8 // threads, np.int64) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        started = time.perf_counter()
        list(pool.map(lambda part: [part.max() for _ in range(500)], parts))
        return 500 * size / (time.perf_counter() - started)


def main():
    options = report.parser(__doc__).parse_args()
    clips = [clip.read() for clip in corpus.load(options.corpus, ["en-commands*"], options.split)]
    recognizer = Recognizer(model=options.model, threads=options.threads, lang="en")
    recognizer.transcribe(clips[0])
    network, totals = whisper_of(recognizer).network, Counter()

    def watch(name, graph):
        def timed(run=graph.run):
            started, positions = time.perf_counter(), len(graph["log_weights"])
            run()
            totals.update({name: time.perf_counter() - started, f"{name} runs": 1})
            if name == "encoder":
                integer, floating = encoder_arithmetic(network.spec, positions)
                totals.update(positions=positions, integer=integer, floating=floating)
            else:
                totals.update(bytes=step_bytes(network, positions))

        graph.run = timed

    watch("encoder", network.graphs.encoder(Shape(64, 1, 16)))
    watch("decoder", network.graphs.decoder(Shape(64, 1, 16)))
    started = time.perf_counter()
    for audio in clips * 5:
        recognizer.transcribe(audio)
    totals["rest"] = time.perf_counter() - started - totals["encoder"] - totals["decoder"]

    mean = {name: total / (5 * len(clips)) for name, total in totals.items()}
    speed = reading_speed(int(mean["bytes"] / mean["decoder runs"]), options.threads)
    work = {
        "encoder": f"{mean['positions']:.0f} positions: {mean['integer'] / 1e9:.2f} G 8-bit and "
        f"{mean['floating'] / 1e9:.2f} G float multiply-adds",
        "decoder": f"{mean['decoder runs']:.1f} steps: {mean['bytes'] / 1e6:.0f} MB, which take "
        f"{report.milliseconds(mean['bytes'] / speed)} to read at {speed / 1e9:.0f} GB/s",
        "rest": "voice activity, mel, search",
    }
    report.header("Part", "Mean time", "Work")
    for part, description in work.items():
        report.row(part, report.milliseconds(mean[part]), description)


if __name__ == "__main__":
    main()
