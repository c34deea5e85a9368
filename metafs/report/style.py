"""The look that all figures share, and their way into a page."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.figure
import matplotlib.rcsetup
from matplotlib.colors import LinearSegmentedColormap

from metafs.report.blocks import Figure

Canvas = matplotlib.figure.Figure

HALF, FULL = 5.0, 10.2  # inches: two figures to a row of the page, or one
INK, MUTED, FAINT = "#1c2733", "#66727f", "#e3e7ec"
# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3f9e", "#8c613c", "#444444", "#9aa61c")
SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", ["#f7fafc", "#8fc1e3", "#0072b2", "#063a5e"])
DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#0072b2", "#f7f7f7", "#d55e00"])

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a "$" in a user's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "metafs",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "text.color": INK,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.titlesize": 9.5,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def figure(
    name: str, title: str, draw: Callable[[Canvas], Any], caption: str = "", size: tuple[float, float] = (HALF, 3.4)
) -> Figure:
    """Have `draw` fill an empty matplotlib figure of `size` inches, whatever the user's own matplotlibrc says."""
    svg = io.StringIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # The text stays text, so the reader's fonts supply what ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Canvas(figsize=size, layout="constrained")
        draw(canvas)
        canvas.savefig(svg, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Figure(name, title, _NOT_XML.sub(" ", svg.getvalue()), size[0], caption)


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def shorten(text: str, width: int = 32) -> str:
    """A long name loses its middle, so that it leaves room for the plot."""
    half = (width - 1) // 2
    return text if len(text) <= width else f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"
