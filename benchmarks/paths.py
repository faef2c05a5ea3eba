"""Every way in, at every size of input; cold starts; and a busy core."""

import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import requests
import soundfile

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.settings import PLUGIN_NAME

from . import corpus, report
from .engines import FASTER_WHISPER, peer_weights, ready_plugin
from .quality import FOUR_LANGUAGES, Quality
from .streaming import streamed

# faster-whisper 1.2.1 cannot open files with current releases of PyAV.
PEER_PROGRAM = """import sys, soundfile
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=int(sys.argv[2]))
options = dict(language="en", beam_size=1, temperature=0, without_timestamps=True)
audio = soundfile.read(sys.argv[3], dtype="float32")[0]
print(*(segment.text for segment in model.transcribe(audio, **options)[0]))
"""


def median_seconds(work, inputs):
    times = []
    for item in inputs:
        started = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - started)
    return np.median(times)


def as_wav(audio):
    file = io.BytesIO()
    soundfile.write(file, audio, corpus.RATE, format="WAV")
    return file.getvalue()


def command_line(model, threads, *arguments):
    program = Path(sys.executable).with_name("whisper-tflite")
    return [program, *arguments, "--model", model, "--threads", str(threads), "--lang", "en"]


def run(command, stdin=None):
    subprocess.run(command, input=stdin, check=True, capture_output=True)


@contextmanager
def http_host(program, model, threads):
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        Path(home, "mycroft").mkdir()
        block = json.dumps({"stt": {PLUGIN_NAME: dict(model=model, threads=threads, skills=False)}})
        Path(home, "mycroft/mycroft.conf").write_text(block)
        command = [program, "--engine", PLUGIN_NAME, "--host", "127.0.0.1", "--port", str(port)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=os.environ | {"XDG_CONFIG_HOME": home}, **quiet) as host:
            for _ in range(100):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            try:
                yield f"http://127.0.0.1:{port}/stt?lang=en-US"
            finally:
                host.terminate()


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--http-server", help="the path of an ovos-stt-server that has this plugin")
    options = parser.parse_args()
    model, threads = options.model, options.threads

    def audio_of(*sets, keep=lambda clip: True):
        return [c.read() for c in corpus.load(options.corpus, sets, options.split) if keep(c)][:16]

    commands = audio_of("en-commands*")
    sizes = {
        "One word": audio_of("en-numbers*", "en-keywords", keep=lambda clip: " " not in clip.text),
        "A command": commands,
        "15 s": audio_of("en-libri-other-read", keep=lambda clip: 11 < clip.seconds < 19)[:5],
        "Ten minutes": [np.resize(np.concatenate(audio_of(*corpus.LONG)), 600 * corpus.RATE)],
    }

    def measure(label, work, prepare=lambda audio: audio, most=None):
        work(prepare(commands[0]))
        times = (median_seconds(work, list(map(prepare, some[:most]))) for some in sizes.values())
        report.row(label, *map(report.milliseconds, times))

    report.header("Path", *sizes)
    plugin, library = (
        ready_plugin(model=model, threads=threads),
        Recognizer(model=model, threads=threads, lang="en"),
    )
    measure("library", library.transcribe)
    measure("plugin, whole", plugin.execute, corpus.to_pcm)
    measure("plugin, streamed at once", lambda audio: streamed(plugin, audio, "en", paced=False))
    if options.http_server:
        with http_host(options.http_server, model, threads) as url:
            measure("HTTP host", lambda wav: requests.post(url, wav).raise_for_status(), as_wav)
    transcribe = command_line(model, threads, "transcribe", "-")
    measure("command line, cold", partial(run, transcribe), as_wav, most=3)
    listen = command_line(model, threads, "listen", "--device", "-")
    measure("dictation from a pipe, cold", partial(run, listen), corpus.to_pcm, most=3)
    variants = {
        "auto language": (model, threads, {"lang": "auto", "secondary_langs": FOUR_LANGUAGES}),
        "no language given": (model, threads, {"lang": None}),
        "2,000 terms": (model, threads, {"vocabulary": Quality(options).made_up_names(2000)}),
        "greedy": (model, threads, {"beam_size": 1}),
        "one thread": (model, 1, {}),
        **{f"{m}, {n} threads": (m, n, {}) for m in ("tiny", "small") for n in (2, 1)},
    }
    measure("library, word times", partial(library.transcribe, words=True))
    for label, (size, count, settings) in variants.items():
        recognizer = Recognizer(model=size, threads=count, **{"lang": "en", **settings})
        measure(f"library, {label}", recognizer.transcribe)

    paths = [c.path for c in corpus.load(options.corpus, ["en-commands*"], options.split)][:9]
    peer = [sys.executable, "-c", PEER_PROGRAM, peer_weights(FASTER_WHISPER, model), str(threads)]
    ours = median_seconds(lambda path: run(command_line(model, threads, "transcribe", path)), paths)
    theirs = median_seconds(lambda path: run([*peer, path]), paths)
    print(f"\nCold start: {ours:.2f} s; faster-whisper {theirs:.2f} s, {theirs / ours:.1f}x")

    free = median_seconds(library.transcribe, commands * 3)
    with subprocess.Popen([sys.executable, "-c", "for _ in range(10**10): pass"]) as rival:
        busy = median_seconds(library.transcribe, commands * 3)
        rival.kill()
    print(f"One core busy: {report.milliseconds(busy)}, {busy / free:.1f}x slower")


if __name__ == "__main__":
    main()
