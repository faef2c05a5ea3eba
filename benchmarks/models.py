"""Errors, time and memory for each set-up of models, all in one run.

A set-up is a model, or two joined by "+"; with ":plain" after it, it is taught no sentences.
The peers are "faster-whisper:MODEL", "whisper.cpp:MODEL", and "onnx" for Parakeet on ONNX Runtime.
"""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from ovos_stt_whisper_tflite.foreign import has_another_script

from . import corpus, known, report
from .engines import ONNX, OURS, PEERS, Engine

SETUPS = ("tiny", "base", "small", "base+small", "base+parakeet", ONNX)
PLAIN = ":plain"
LANGUAGES = ("de", "es", "fr", "nl", "pt", "ru")  # those of the corpus that Parakeet knows
COMMANDS, KEYWORDS, ENGLISH, OTHERS = "Commands", "Keywords", "English", "Other languages"


def clips_by_group(options):
    def load(*patterns):
        return corpus.load(options.corpus, patterns, options.split)

    groups = {
        COMMANDS: known.commands(options.corpus, options.split),
        KEYWORDS: load("en-keywords"),
        ENGLISH: load("en-commonvoice", "en-libri-*"),
        OTHERS: load(*(f"{code}-commonvoice" for code in LANGUAGES)),
    }
    return {group: clips[:: options.every] for group, clips in groups.items()}


class Setup(str):
    @property
    def is_peer(self):
        return self.partition(":")[0] in (ONNX, *PEERS)

    @property
    def is_plain(self):
        return self.endswith(PLAIN)

    @property
    def label(self):
        if self == ONNX:
            return "Parakeet on ONNX Runtime"
        return self.replace(PLAIN, ", no sentences").replace(":", " ").replace("+", " + ")


def engine(setup, options, settings):
    if setup == ONNX:
        script, folder = options.onnx
        return Engine(ONNX, folder, options.threads, script=script)
    if setup.is_peer:
        return Engine(*setup.split(":"), options.threads)
    first, _, second = setup.removesuffix(PLAIN).partition("+")
    settings = {} if setup.is_plain else settings
    return Engine(OURS, first, options.threads, second_model=second or "none", **settings)


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--setups", nargs="+", default=SETUPS, help="the last is the yardstick")
    parser.add_argument("--sentences", action="store_true", help="teach ours the corpus's lists")
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip")
    parser.add_argument(
        "--onnx",
        nargs=2,
        metavar=("SCRIPT", "FOLDER"),
        help="a Python file whose load(FOLDER) returns a function from samples to text",
    )
    parser.add_argument("--chart", help="where to draw the errors against the time")
    options = parser.parse_args()
    setups = [Setup(setup) for setup in options.setups if setup != ONNX or options.onnx]
    groups = clips_by_group(options)
    answers = {setup: {group: [] for group in groups} for setup in setups}
    with ExitStack() as stack:
        settings = {}
        if options.sentences:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            settings["sentence_files"] = [known.sentence_folder(options.corpus, folder)]
        engines = {setup: stack.enter_context(engine(setup, options, settings)) for setup in setups}
        for group, clips in groups.items():
            for clip in clips:
                for setup, transcribe in engines.items():
                    answers[setup][group].append(transcribe(corpus.to_pcm(clip.read()), clip.lang))
    print_errors(groups, answers)
    print_times(groups, answers)
    if options.chart:
        from .pictures import draw_errors_against_time  # kept out of the engines' processes

        panels = {"Commands": [COMMANDS], "Other speech": [KEYWORDS, ENGLISH, OTHERS]}
        points = {title: chart_points(groups, answers, names) for title, names in panels.items()}
        draw_errors_against_time(points, options.chart)


def chart_points(groups, answers, names):
    clips, points = [clip for name in names for clip in groups[name]], {}
    for setup, by_group in answers.items():
        texts, times, _ = zip(*(each for name in names for each in by_group[name]), strict=True)
        errors, words = corpus.pooled_errors(clips, texts)
        points[setup] = median(times), errors / words
    return points


def print_errors(groups, answers):
    words = {g: corpus.pooled_errors(clips, [""] * len(clips))[1] for g, clips in groups.items()}
    report.header("Word errors", *(f"{g}, of {n}" for g, n in words.items()), "All", "Wrong script")
    for setup, by_group in answers.items():
        errors, wrong_script = [], 0
        for group, clips in groups.items():
            texts = [text for text, _, _ in by_group[group]]
            errors.append(corpus.pooled_errors(clips, texts)[0])
            wrong_script += sum(map(has_another_script, texts, (c.lang[:2] for c in clips)))
        report.row(setup, *errors, report.share(sum(errors), sum(words.values())), wrong_script)


def print_times(groups, answers):
    def seconds(setup, *names):
        return median(taken for name in names for _, taken, _ in answers[setup][name])

    columns = {f"{len(clips)} {group}": [group] for group, clips in groups.items()}
    columns["All but commands"] = [KEYWORDS, ENGLISH, OTHERS]
    report.header("Median time", *columns, "Peak memory")
    *_, yardstick = answers
    for setup, by_group in answers.items():
        pairs = ((seconds(setup, *each), seconds(yardstick, *each)) for each in columns.values())
        cells = [f"{report.milliseconds(own)}, {own / theirs:.2f}x" for own, theirs in pairs]
        peak = max(megabytes for each in by_group.values() for _, _, megabytes in each)
        report.row(setup, *cells, f"{peak:,.0f} MB")


if __name__ == "__main__":
    main()
