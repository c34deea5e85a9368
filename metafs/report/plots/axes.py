"""Parts that several figures share."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from metafs.report.style import HALF, Canvas, shorten
from metafs.results.ranking import Entry

Shown: TypeAlias = Mapping[Entry, int]  # the methods to draw, with the numbers of their colours, dashes and markers

_LINE = 0.19  # inches
_LABEL = 58  # characters across a half-width figure


def sized_for(labels: Sequence[str], plot: float = 3.1) -> tuple[float, float]:
    """A half-width figure with room for that legend under the plot."""
    return HALF, plot + _LINE * math.ceil(len(labels) / _columns(labels))


def legend_below(canvas: Canvas, axes: Axes) -> None:
    # Labels are passed by hand, as matplotlib would drop a name that starts with an underscore.
    handles = [line for line in axes.lines if line.get_gid() == "legend"]
    labels = [str(line.get_label()) for line in handles]
    legend = canvas.legend(
        handles, ["."] * len(labels), loc="outside lower center", ncols=_columns(labels), columnspacing=1.2
    )
    for text, label, line in zip(legend.get_texts(), labels, handles, strict=True):
        text.set_text(shorten(label, _LABEL))
        line.set_gid(None)


def gene_axis(axes: Axes, sizes: Sequence[float]) -> None:
    axes.set_xlabel("Genes in the panel")
    number_axis(axes, sizes, log_beyond=12, whole=True)


def number_axis(axes: Axes, values: Sequence[float], log_beyond: float, whole: bool) -> None:
    """Ticks along x, on a log scale where the largest value is over `log_beyond` times the smallest."""
    if max(values) > log_beyond * min(values) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(values) < 500 * min(values) else (1,)))
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))


def _columns(labels: Sequence[str]) -> int:
    return max(1, min(4, _LABEL // (max(map(len, labels)) + 7)))
