"""Makes this process's inference as slow as a small board's."""

import time


def slow_down(factor):
    from ovos_stt_whisper_tflite.runtime import LoadedGraph

    run = LoadedGraph.run

    def slow_run(graph):
        started = time.perf_counter()
        run(graph)
        time.sleep((factor - 1) * (time.perf_counter() - started))

    LoadedGraph.run = slow_run
