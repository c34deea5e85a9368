"""The held-out headline beside what it is compared with."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from metafs.report.blocks import Figure
from metafs.report.plots.axes import legend_below
from metafs.report.style import COLOURS, HALF, PALE, Canvas, figure
from metafs.report.wording import Unit
from metafs.task.measure import Measure


def permutations(shuffled: Sequence[float], observed: Measure) -> Figure:
    unit = Unit(observed.name)
    values, own = unit.factor * np.array(shuffled), unit.factor * observed.value

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        span = min(values.min(), own), max(values.max(), own)
        axes.hist(values, bins=25, range=span, color=PALE, edgecolor="white")
        axes.plot([], [], "s", color=PALE, label="shuffled outcomes", gid="legend")
        axes.axvline(own, color=COLOURS[0], linewidth=2, label="true outcomes", gid="legend")
        axes.set(xlabel=unit.heading("Held-out"), ylabel="Reruns")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        legend_below(canvas, axes)

    caption = "The whole nested procedure, rerun with the outcomes shuffled."
    data = [["Outcomes", unit.heading("Held-out")], ["true", own], *(["shuffled", value] for value in values)]
    return figure("run-permutations", "Permutation test", draw, caption, (HALF, 2.4), data)
