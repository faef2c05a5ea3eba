"""The pictures in docs/."""

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure

from ovos_stt_whisper_tflite.whisper.window import audio_positions, compact_size, compact_window

from . import corpus

BLUE, ORANGE, GREY = "#1f6feb", "#d95f02", "#9aa0a6"
TICKS = (50, 100, 200, 500, 1000, 2000)  # ms
rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 10})
rcParams.update({"axes.spines.top": False, "axes.spines.right": False})


def draw_errors_against_time(panels, path):
    """`panels` has, by title and then by set-up, the median seconds and the share of errors."""
    figure = Figure((9.5, 4), layout="constrained")
    for axes, (title, points) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        places = {
            setup: (1000 * seconds, 100 * share) for setup, (seconds, share) in points.items()
        }
        top = 1.1 * max(errors for _, errors in places.values())
        for setup, label_place in _label_places(places, line_height=top / 22).items():
            colour = ORANGE if setup.is_peer else BLUE
            axes.plot(*places[setup], "o", color=colour, mfc="white" if setup.is_plain else colour)
            leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "relpos": (0, 0.5)}
            style = {"color": colour, "fontsize": 8, "va": "center", "arrowprops": leader}
            axes.annotate(setup.label, places[setup], label_place, **style)
        axes.set_title(title, loc="left")
        axes.set(xscale="log", xlim=(TICKS[0], 14_000), ylim=(0, top))
        axes.set(xlabel="median time, ms", ylabel="word errors, %")
        axes.set_xticks(TICKS, map(str, TICKS))
    figure.savefig(path, metadata={"Date": None})


def _label_places(places, line_height):
    """To the right of each point and its neighbours, and above any label that is in the way."""
    labels = {}
    for setup, (time, errors) in sorted(places.items(), key=lambda item: item[1][1]):
        level = [t for t, e in places.values() if abs(e - errors) < line_height / 2]
        x = 1.3 * max(t for t in level if t < 2 * time)
        in_the_way = [y for other, y in labels.values() if 1 / 3.5 < other / x < 3.5]
        labels[setup] = x, max([errors, *(y + line_height for y in in_the_way)])
    return labels


def draw_window(whisper, path, seconds=2):
    """The positions that `whisper` keeps for a command, and why."""
    samples, importance = seconds * corpus.RATE, whisper.network.tables.importance
    window = compact_window(
        samples, compact_size(samples, whisper.habits.padding_slots), importance
    )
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
