"""The look that all figures share, and their way into a page."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import matplotlib.figure
import matplotlib.rcsetup
from matplotlib.colors import LinearSegmentedColormap

from metafs.report.blocks import Figure, Table

Canvas = matplotlib.figure.Figure

HALF, FULL = 5.0, 10.2  # inches: two figures to a row of the page, or one
INK, MUTED, PALE, FAINT = "#1c2733", "#66727f", "#b0bcc8", "#e3e7ec"
# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3f9e", "#8c613c", "#444444", "#9aa61c")
_MARKERS = "osD^vPX<>h"
_DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (7, 2)), (0, (4, 1, 1, 1, 1, 1)), (0, (1, 2.5)), (0, (2.5, 3)))
SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", ["#f7fafc", "#8fc1e3", "#0072b2", "#063a5e"])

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
    "legend.handlelength": 2.6,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def figure(
    name: str,
    title: str,
    draw: Callable[[Canvas], Any],
    caption: str = "",
    size: tuple[float, float] = (HALF, 3.4),
    data: Sequence[Sequence[Any]] = (),
) -> Figure:
    """Have `draw` fill an empty matplotlib figure of `size` inches, whatever the user's own matplotlibrc says.

    `data` is a header, then rows of what is drawn, for the figure's CSV file.
    """
    svg = io.StringIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # The text stays text, so the reader's fonts supply what ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Canvas(figsize=size, layout="constrained")
        draw(canvas)
        canvas.savefig(svg, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Figure(name, title, _NOT_XML.sub(" ", svg.getvalue()), size[0], caption, _csv(data))


def _csv(data: Sequence[Sequence[Any]]) -> str:
    return Table("", "", list(data[0]), [list(row) for row in data[1:]]).csv() if data else ""


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def marker(number: int) -> str:
    return _MARKERS[number % len(_MARKERS)]


def stroke(number: int) -> dict[str, Any]:
    """A series' colour and dashes. Dashes and markers keep series apart in greyscale."""
    return {"color": colour(number), "linestyle": _DASHES[number % len(_DASHES)]}


def shorten(text: str, width: int = 32) -> str:
    """A long name loses its middle, so that it leaves room for the plot."""
    half = (width - 1) // 2
    return text if len(text) <= width else f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"
