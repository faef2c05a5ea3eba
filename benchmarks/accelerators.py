"""The GPU and exported folders against the usual bundle on the CPU, in turn on every clip."""

import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.compiler.reshaping import write_reshaped
from ovos_stt_whisper_tflite.store.bundle import read_bundle
from ovos_stt_whisper_tflite.store.delegated import COMMAND_WINDOW
from ovos_stt_whisper_tflite.whisper.graphs import DECODER_FILE, ENCODER_FILE, encoder_inputs

from . import corpus, report
from .engines import reader_of

VELA_TARGET = (
    "--accelerator-config=ethos-u85-256",
    "--config=Arm/vela.ini",
    "--system-config=Ethos_U85_SYS_DRAM_Mid",
    "--memory-mode=Dedicated_Sram_384KB",
)


def compare(recognizers, clips):
    texts, times = ({name: [] for name in recognizers} for _ in range(2))
    for clip in clips:
        audio = clip.read()
        for name, recognizer in recognizers.items():
            started = time.perf_counter()
            texts[name].append(recognizer.transcribe(audio, lang=clip.lang).text)
            times[name].append(time.perf_counter() - started)

    def median_time(name, keep):
        chosen = [taken for clip, taken in zip(clips, times[name], strict=True) if keep(clip)]
        return report.milliseconds(median(chosen)) if chosen else ""

    usual, _ = corpus.pooled_errors(clips, texts["cpu"])
    report.header(f"{len(clips)} clips", "Word errors", "Over the CPU's", "Under 3.5 s", "Over 8 s")
    for name in recognizers:
        errors, words = corpus.pooled_errors(clips, texts[name])
        short = median_time(name, lambda clip: clip.seconds < 3.5)
        long = median_time(name, lambda clip: clip.seconds > 8)
        report.row(name, report.share(errors, words), f"{errors / usual:.3f}x", short, long)


def vela_estimate(vela, graph, folder):
    """The operators left on the CPU, and the time."""
    command = [vela, graph, *VELA_TARGET, "--verbose-cycle-estimate", "--output-dir", folder]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    left = re.search(r"CPU operators = (\d+)", output)[1]
    return left, re.search(r"Inference time +([\d.]+ ms)", output)[1]


def print_estimates(vela, export):
    report.header(f"Vela on {export.name}", "Operators on the CPU", "Estimate")
    with tempfile.TemporaryDirectory() as folder:
        short = Path(folder, "short.tflite")
        inputs = encoder_inputs(read_bundle(export).spec, COMMAND_WINDOW, COMMAND_WINDOW)
        write_reshaped(export / ENCODER_FILE, inputs, short)
        graphs = {
            "Encoder, 30 s": export / ENCODER_FILE,
            f"Encoder, {COMMAND_WINDOW} positions": short,
            "Decoder, one token": export / DECODER_FILE,
        }
        for label, graph in graphs.items():
            report.row(label, *vela_estimate(vela, graph, folder))


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--exports", nargs="+", type=Path, default=[], help="of the same model")
    parser.add_argument("--vela", help="the path of Arm's compiler, for the exports")
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip")
    options = parser.parse_args()
    if options.vela:
        for export in options.exports:
            print_estimates(options.vela, export)

    setups = {"cpu": {}} | {export.name: {"model": export} for export in options.exports}
    if options.gpu:
        setups["gpu"] = {"accelerator": "gpu"}
    shared = {"model": options.model, "threads": options.threads}
    recognizers = {name: Recognizer(**shared | settings) for name, settings in setups.items()}
    clips = corpus.load(options.corpus, corpus.ENGLISH + corpus.OTHER_LANGUAGES, options.split)
    compare(recognizers, clips[:: options.every])
    if options.gpu:
        adapter = reader_of(recognizers["gpu"]).model.slot.adapter
        print(f"\nGPU: {adapter or 'none, so its row is the CPU again'}")


if __name__ == "__main__":
    main()
