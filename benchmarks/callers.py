"""A live command's time while long recordings keep the same model busy."""

import random
import threading
import time

import numpy as np

from . import corpus, report
from .engines import ready_plugin
from .streaming import as_heard, streamed


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--callers", type=int, default=4)
    options = parser.parse_args()
    plugin, chance = ready_plugin(model=options.model, threads=options.threads), random.Random(0)
    commands = [
        clip.read() for clip in corpus.load(options.corpus, ["en-commands-ha"], options.split)
    ]
    longs = [corpus.to_pcm(clip.read()) for clip in corpus.load(options.corpus, corpus.LONG, "all")]

    def at_once(audio):
        started = time.perf_counter()
        streamed(plugin, audio, "en", paced=False)
        return time.perf_counter() - started

    ways = {
        "In real time, with silence": lambda a: streamed(plugin, as_heard(a), "en")[1],
        "In real time, asked at once": lambda a: streamed(plugin, as_heard(a, 0), "en")[1],
        "All at once": at_once,
    }
    own = np.median([list(map(at_once, commands)) for _ in range(3)], axis=0)
    done = threading.Event()

    def keep_busy(number):
        while not done.is_set():
            plugin.execute(longs[number % len(longs)])

    callers = [threading.Thread(target=keep_busy, args=[n]) for n in range(options.callers)]
    for caller in callers:
        caller.start()
    print(
        f"{len(commands)} commands; alone, the median takes {report.milliseconds(np.median(own))}"
    )
    report.header("Time until the text, over the command's own", "Median", "p90", "Worst")
    for label, way in ways.items():
        times = []
        for audio in commands:
            time.sleep(chance.uniform(0.5, 1))  # so that it meets the callers in any phase
            times.append(way(audio))
        report.row(label, *(f"{x:.1f}x" for x in np.percentile(times / own, [50, 90, 100])))
    done.set()


if __name__ == "__main__":
    main()
