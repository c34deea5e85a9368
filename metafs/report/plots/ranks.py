"""The critical-difference diagram."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from metafs.api import Floats
from metafs.report.blocks import Figure
from metafs.report.style import COLOURS, FULL, INK, MUTED, Canvas, figure, shorten

_MOST = 30


def indistinct_spans(ranks: Floats, critical: float) -> list[tuple[int, int]]:
    """The first and last position of each longest stretch of sorted ranks that is narrower than `critical`."""
    spans: list[tuple[int, int]] = []
    for first, end in enumerate(np.searchsorted(ranks, ranks + critical).tolist()):
        if end - 1 > max(first, spans[-1][1] if spans else 0):
            spans.append((first, end - 1))
    return spans


def critical_difference(name: str, methods: Sequence[str], ranks: Floats, critical: float, rejected: bool) -> Figure:
    """Unless the overall test `rejected`, one bar joins all methods."""
    order = np.argsort(ranks, kind="stable")[:_MOST]
    ranks = ranks[order]
    spans = indistinct_spans(ranks, critical if rejected else np.inf)
    left = (len(order) + 1) // 2
    top, last = 0.6 + 0.4 * len(spans), len(methods) if len(methods) <= _MOST else max(2, np.ceil(ranks[-1]))

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for place, (method, rank) in enumerate(zip(order, ranks, strict=True)):
            on_left = place < left
            depth, edge = top + (place if on_left else len(order) - 1 - place), 1 if on_left else last
            axes.plot([rank, rank, edge], [0, depth, depth], color=MUTED, linewidth=1, clip_on=False)
            text, side = f"{shorten(methods[method], 34)}  ({rank:.2f})", "right" if on_left else "left"
            axes.annotate(
                text, (edge, depth), (-6 if on_left else 6, 0), textcoords="offset points", ha=side, va="center"
            )
        for level, (first, final) in enumerate(spans):
            ends = [ranks[first], ranks[final]]
            axes.plot(ends, [0.45 + 0.4 * level] * 2, color=INK, linewidth=3.5, solid_capstyle="round", clip_on=False)
        axes.plot(ranks, np.zeros(len(ranks)), "o", color=COLOURS[0], clip_on=False, zorder=4)
        axes.set(xlim=(1, last), ylim=(top + left - 0.5, 0), yticks=[])
        axes.set_xlabel(f"Mean rank, 1 for the best (critical difference {critical:.2f})")
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.spines[:].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.grid(visible=False)

    caption = (
        "A bar joins methods that cannot be told apart by Nemenyi's test of all pairs at the 5% level. It works from "
        "mean ranks, so it can disagree with Wilcoxon's test of one pair."
    )
    if not rejected:
        caption = "One bar joins all methods, as the overall test does not tell them apart."
    if len(methods) > _MOST:
        caption += f" The best {_MOST} of {len(methods):,} methods are drawn."
    size = FULL * 0.8, 0.75 + 0.26 * (top + left)
    data = [["Method", "Mean rank"], *([methods[method], rank] for method, rank in zip(order, ranks, strict=True))]
    return figure(f"{name}-critical-difference", "Critical-difference diagram", draw, caption, size, data)
