"""Parts that several figures share."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from metafs.report.ranking import Entry
from metafs.report.style import HALF, Canvas, shorten

Shown: TypeAlias = Mapping[Entry, str]  # the methods to draw, with their colours

_LINE = 0.19  # inches
_LABEL = 58  # characters across a half-width figure


def sized_for(labels: Sequence[str], plot: float = 3.1) -> tuple[float, float]:
    """A half-width figure with room for that legend under the plot."""
    return HALF, plot + _LINE * -(-len(labels) // _columns(labels))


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
    """Panel size along x, on a log scale where the sizes range widely."""
    axes.set_xlabel("Genes in the panel")
    if max(sizes) > 12 * min(sizes):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(sizes) < 500 * min(sizes) else (1,)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))


def _columns(labels: Sequence[str]) -> int:
    return max(1, min(4, _LABEL // (max(map(len, labels)) + 6)))
