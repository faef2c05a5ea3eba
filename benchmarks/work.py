"""A mean command's multiply-adds and Python instructions, and where its time goes."""

import multiprocessing
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from . import corpus, report
from .engines import BASELINE, BASELINE_MODELS, OURS, ready_plugin


def encoder_work(spec, shapes):
    rows, keys = shapes["positions"][0], shapes["log_weights"][0]
    width, square = spec.width, spec.width**2
    work = rows * (6 * spec.mel_bins * width + 3 * square)
    for layer in range(1, spec.encoder_layers + 1):
        work += rows * (4 * square + 2 * keys * width)
        pools_here = "pooling" in shapes and layer == spec.pooling.after_layer
        if pools_here:
            work += shapes["pooling"][0] * rows * width
            rows, keys = shapes["pooling"][0], shapes["pooled_log_weights"][0]
        work += rows * 8 * square
        if pools_here and "padding_rows" in shapes:
            rows = keys
    return work + rows * 2 * square * spec.decoder_layers


def decoder_work(spec, shapes):
    rows, keys = shapes["mask"][0], shapes["mask"][1] + shapes["audio_keys.0"][1]
    layer = 14 * spec.width**2 + 2 * keys * spec.width
    return rows * (spec.decoder_layers * layer + (spec.tokens.end + 1) * spec.width)


def watch_graphs(spec, totals):
    """In LiteRT itself, so that it works on any checkout."""
    from ai_edge_litert.interpreter import Interpreter

    invoke = Interpreter.invoke

    def watched(interpreter):
        started = time.perf_counter()
        invoke(interpreter)
        seconds = time.perf_counter() - started
        shapes = {t["name"]: t["shape"].tolist() for t in interpreter.get_input_details()}
        if "mel" in shapes:
            totals.update({"encoder": encoder_work(spec, shapes), "encoder time": seconds})
        elif "mask" in shapes:
            totals.update({"decoder": decoder_work(spec, shapes), "decoder time": seconds})

    Interpreter.invoke = watched


def watch_python(totals):
    """Counts the bytecode instructions of this thread and of those to come, while `is on`."""

    def on_call(frame, *_):
        frame.f_trace_opcodes = True
        return on_instruction if totals["is on"] else None

    def on_instruction(frame, event, _):
        totals["instructions"] += event == "opcode" and totals["is on"]
        return on_instruction

    threading.settrace(on_call)
    sys.settrace(on_call)


def measure(options, checkout, counts_python):
    settings = {"model": options.model, "threads": options.threads}
    if checkout:
        sys.path.insert(0, checkout)
        settings["model_dir"] = BASELINE_MODELS
    from ovos_stt_whisper_tflite.settings import Settings
    from ovos_stt_whisper_tflite.store.bundle import read_bundle

    clips = corpus.load(options.corpus, ["en-commands*"], options.split)
    commands, totals = [corpus.to_pcm(clip.read()) for clip in clips], Counter()
    if counts_python:
        watch_python(totals)
    plugin = ready_plugin(**settings)
    plugin.execute(commands[0], "en")
    if not counts_python:
        watch_graphs(read_bundle(Settings.parse(settings).model_dir / options.model).spec, totals)
    totals["is on"] = 1
    for command in commands:
        plugin.execute(command, "en")
    totals["is on"] = 0
    return {name: total / len(commands) for name, total in totals.items()}


def in_a_new_process(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--baseline", help="another checkout of this project, to run as a peer")
    options = parser.parse_args()
    checkouts = {OURS: None} | ({BASELINE: options.baseline} if options.baseline else {})

    report.header("Engine", "Encoder", "Decoder", "Multiply-adds in all", "Python instructions")
    for name, checkout in checkouts.items():
        mean = in_a_new_process(options, checkout, False)
        parts = (
            f"{mean[part] / 1e9:.2f} G in {report.milliseconds(mean[f'{part} time'])}"
            for part in ("encoder", "decoder")
        )
        instructions = in_a_new_process(options, checkout, True)["instructions"]
        whole = mean["encoder"] + mean["decoder"]
        report.row(name, *parts, f"{whole / 1e9:.2f} G", f"{instructions:,.0f}")


if __name__ == "__main__":
    main()
