"""The pictures in docs/."""

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure

from ovos_stt_whisper_tflite.whisper.window import audio_positions, compact_size, compact_window

from . import corpus, report
from .engines import OURS

BLUE, ORANGE, GREY = "#1f6feb", "#d95f02", "#9aa0a6"
rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 10})
rcParams.update({"axes.spines.top": False, "axes.spines.right": False})


def draw_comparison(figures, path):
    """`figures` holds `compare.summarise` for each group of clips and each engine."""
    panels = {
        "A spoken command, median": ("commands", lambda f: f["median"], report.milliseconds),
        "Word errors, English": ("English", lambda f: f["errors"] / f["words"], "{:.1%}".format),
    }
    figure = Figure((8, 1.9), layout="constrained")
    for axes, (title, (group, value, label)) in zip(
        figure.subplots(1, 2, sharey=True, width_ratios=[3, 2]), panels.items(), strict=True
    ):
        names = list(figures[group])[::-1]
        values = [value(figures[group][name]) for name in names]
        colours = [BLUE if name == OURS else GREY for name in names]
        bars = axes.barh(
            [name.replace(OURS, "this plugin") for name in names], values, color=colours
        )
        axes.bar_label(bars, list(map(label, values)), padding=4)
        axes.set_title(title, loc="left")
        axes.set(xticks=[], xmargin=0.2)
        axes.spines.bottom.set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def draw_window(whisper, path, seconds=2):
    """The positions that `whisper` keeps for a command, and why."""
    samples, importance = seconds * corpus.RATE, whisper.network.tables.importance
    window = compact_window(samples, compact_size(samples, whisper.padding_slots), importance)
    weights, audio = window.weights, audio_positions(samples)
    kinds = [
        (f"{seconds} s of audio", BLUE, window.positions < audio),
        ("margin and sinks", ORANGE, (window.positions >= audio) & (weights < 1.5)),
        ("stand-ins for the rest", GREY, weights >= 1.5),
    ]
    figure = Figure((8, 3.6), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    above.semilogy(np.arange(audio, len(importance)), importance[audio:], color=GREY, linewidth=0.7)
    above.set_title("The decoder's attention on the padding of a full window", loc="left")
    for label, colour, chosen in kinds:
        below.vlines(window.positions[chosen], 0.4, weights[chosen], colour, label=label)
    below.set_title(
        f"The compact window: {len(weights)} of {len(importance):,} positions", loc="left"
    )
    below.set(xlabel="position", ylabel="weight", yscale="log", ylim=(0.4, 5000))
    below.legend(ncols=3, frameon=False, loc="upper left")
    figure.savefig(path, metadata={"Date": None})
