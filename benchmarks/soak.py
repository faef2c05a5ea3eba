"""Weeks of use in minutes: memory, threads and descriptors must stay flat. Exits 1 if not.

The plugin knows the corpus's sentences, and every third utterance is a turn in the listener's loop.
"""

import gc
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ovos_stt_whisper_tflite import decode_thread
from ovos_stt_whisper_tflite.ovos.vad import WhisperTFLiteVAD
from tests.support.voice_loop import await_reading, listen

from . import corpus, known, report
from .engines import memory_mb, ready_plugin
from .memory import speech_over_music
from .streaming import streamed

ALLOWED_GROWTH_MB = 10


def vitals(plugin, long_phrase):
    # A model keeps a command's working memory, and gives it all back only after a longer phrase.
    plugin.execute(long_phrase, "en")
    time.sleep(2)  # for threads that are on their way out, and for the model to come to rest
    gc.collect()
    # Not the mapped files, whose pages the system can take back at any time.
    return (
        memory_mb("RssAnon"),
        len(os.listdir("/proc/self/task")),
        len(os.listdir("/proc/self/fd")),
    )


def check(label, before, after):
    report.row(label, *(f"{old:.0f} to {new:.0f}" for old, new in zip(before, after, strict=True)))
    return after[0] - before[0] <= ALLOWED_GROWTH_MB and after[1:] == before[1:]


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--second-model", default="parakeet")
    parser.add_argument("--utterances", type=int, default=2000)
    parser.add_argument("--stream-minutes", type=int, default=60)
    parser.add_argument("--reloads", type=int, default=50)
    options = parser.parse_args()
    sets = (*corpus.ENGLISH, *corpus.OTHER_LANGUAGES, "nospeech-*")
    clips, chance = corpus.load(options.corpus, sets, "all"), random.Random(0)
    long_phrase = corpus.to_pcm(speech_over_music(options, seconds=25))
    decode_thread.IDLE_SECONDS = 1.0
    lists = tempfile.TemporaryDirectory()
    settings = {
        "model": options.model,
        "second_model": options.second_model,
        "threads": options.threads,
        "sentence_files": [known.sentence_folder(options.corpus, Path(lists.name))],
    }
    plugin, vad = ready_plugin(**settings), WhisperTFLiteVAD()
    english = [clip for clip in clips if clip.lang.startswith("en") and clip.seconds < 8]

    def take_turn():
        audio = np.pad(chance.choice(english).read(), (corpus.RATE // 2, 4 * corpus.RATE))
        return listen(plugin, vad, audio, lambda _: await_reading(plugin))

    def utter(count):
        for n, clip in enumerate(chance.choices(clips, k=count)):
            if n % 3 == 0:
                take_turn()
            elif n % 3 == 1:
                plugin.execute(corpus.to_pcm(clip.read()), clip.lang or "en")
            else:
                streamed(plugin, clip.read(), clip.lang or "en", paced=False)

    def stream(minutes):
        """Speech and silence by turns, as fast as it is decoded. The last words must arrive."""
        books = [clip for clip in clips if clip.set.startswith("en-libri")]
        plugin.stream_start()
        seconds = 0
        while seconds < 60 * minutes:
            last = chance.choice(books)
            pcm = corpus.to_pcm(np.pad(last.read(), (0, chance.randint(1, 20) * corpus.RATE)))
            for start in range(0, len(pcm), 4096):
                plugin.stream_data(pcm[start : start + 4096])
            while plugin._capture.get()._utterance._early.waiting_seconds:
                time.sleep(0.005)
                plugin.stream_data(b"")
            seconds += len(pcm) / 2 / corpus.RATE
        ending = corpus.units(plugin.execute(), "en")[-10:]
        return bool(set(ending) & set(corpus.units(last.text, "en")[-10:]))

    utter(200)
    assert any(take_turn() for _ in range(3)), "the listener sent nothing"

    report.header("Load", "Memory, MB", "Threads", "Descriptors")
    before = vitals(plugin, long_phrase)
    utter(options.utterances)
    steady = check(f"{options.utterances:,} utterances", before, vitals(plugin, long_phrase))
    before = vitals(plugin, long_phrase)
    steady &= stream(options.stream_minutes)
    steady &= check(
        f"{options.stream_minutes} minutes of stream", before, vitals(plugin, long_phrase)
    )
    before = vitals(plugin, long_phrase)
    for _ in range(options.reloads):
        plugin.shutdown()
        plugin = ready_plugin(**settings)
        utter(3)
    steady &= check(f"{options.reloads} reloads", before, vitals(plugin, long_phrase))
    sys.exit(not steady)


if __name__ == "__main__":
    main()
