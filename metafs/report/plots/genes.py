"""How often each gene is chosen."""

from collections.abc import Mapping, Sequence

import numpy as np

from metafs.report.blocks import Figure
from metafs.report.plots.axes import legend_below, sized_for
from metafs.report.style import MUTED, Canvas, colour, figure, marker, shorten


def frequency(name: str, genes: Sequence[str], bars: Mapping[str, tuple[int, Sequence[float]]], caption: str) -> Figure:
    """`bars` has each series' look, and its share of the searches for each gene; NaN draws nothing."""
    rows = np.arange(len(genes))

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        shares = 100 * np.array([values for _, values in bars.values()])
        axes.hlines(rows, 0, np.nanmax(shares, axis=0), color=MUTED, linewidth=0.8, alpha=0.5)
        # Series are offset a little, so that equal shares do not hide each other.
        offsets = (np.arange(len(bars)) - (len(bars) - 1) / 2) * 0.5 / len(bars)
        if np.isnan(shares).any():  # each gene is in one series only
            offsets[:] = 0
        for (label, (look, _)), values, offset in zip(bars.items(), shares, offsets, strict=True):
            axes.plot(values, rows + offset, marker(look), color=colour(look), label=label, gid="legend", clip_on=False)
        axes.set_yticks(rows, [shorten(gene, 26) for gene in genes])
        axes.set(xlabel="Searches that chose the gene (%)", xlim=(0, 100), ylim=(len(rows) - 0.4, -0.6))
        axes.grid(axis="y", visible=False)
        legend_below(canvas, axes)

    width, height = sized_for(list(bars), max(2.0, 0.7 + 0.17 * len(rows)))
    data = [["Gene", *bars], *zip(genes, *(values for _, values in bars.values()), strict=True)]
    return figure(f"{name}-gene-frequency", "How often each gene is chosen", draw, caption, (width, height), data)
