"""`whisper-tflite bench`"""

import resource
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import SAMPLE_RATE, Floats
from ..audio.files import file_blocks
from ..model_data import CLIPS
from ..pipeline import WAIT, Pipeline
from ..results import Transcript
from .choices import describe_choices
from .doctor import describe_machine, print_table

COMMAND = CLIPS / "command.flac"  # in English
FEWEST_RUNS, MOST_RUNS, ENOUGH_SECONDS = 3, 30, 10.0


def run(pipeline: Pipeline, arguments: Namespace) -> int:
    audio = np.concatenate(list(file_blocks(arguments.file or COMMAND)))
    settings, models = pipeline.settings, pipeline.models
    languages = settings.candidates()
    source = models.source(languages)
    rows = describe_machine(pipeline)
    for each in source, *pipeline.seconds.named_sources():
        models.install(each)

    started = time.perf_counter()
    pipeline.relay(languages)
    loading = time.perf_counter() - started
    names = ", then ".join(pipeline.model_names(languages))
    hear = partial(_hear, audio=audio, lang=None if arguments.file else "en")
    text = hear(pipeline)
    times = _times(partial(hear, pipeline))

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # This is pasted into public reports, so the user's own words stay out of it.
    heard = f"{len(text.split())} words" if arguments.file else text
    rows |= {
        "Profile": describe_choices(pipeline),
        "Model": f"{names}, {settings.window} window, beam {settings.beam_size}",
        "Audio": f"{len(audio) / SAMPLE_RATE:.1f} s: {heard}",
        "Load": f"{loading:.2f} s",
        "Time": _describe(times),
        "Memory": f"{peak >> (20 if sys.platform == 'darwin' else 10)} MB at the peak",
    }
    if adapter := models.load(languages, WAIT).thread.slot.adapter:
        rows["GPU"] = f"{adapter}; its memory is not counted"
        rows["CPU alone"] = _on_the_cpu(pipeline, hear, times)
    elif settings.accelerator == "gpu":
        rows["GPU"] = "not used, so the time is the CPU's; the warning says why"
    print("```")
    print_table(rows)
    print("```")
    return 0


def _on_the_cpu(pipeline: Pipeline, hear: Callable[[Pipeline], str], gpu_times: list[float]) -> str:
    with closing(Pipeline(replace(pipeline.settings, accelerator="cpu"))) as plain:
        hear(plain)
        times = _times(partial(hear, plain))
    ratio = np.median(gpu_times) / np.median(times)
    return f"{_describe(times)}; the GPU takes {ratio:.2f} times as long"


def _hear(pipeline: Pipeline, audio: Floats, lang: str | None) -> str:
    return Transcript(tuple(pipeline.segments([audio], lang))).text


def _times(work: Callable[[], object]) -> list[float]:
    times: list[float] = []
    while len(times) < FEWEST_RUNS or (len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return times


def _describe(times: list[float]) -> str:
    median, p95 = np.percentile(times, [50, 95]) * 1000
    return f"median {median:.0f} ms, p95 {p95:.0f} ms, {len(times)} runs"
