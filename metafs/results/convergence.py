"""The convergence plot of a run folder.

Pillow draws it, as Matplotlib would add 0.3 CPU seconds to every run (`python -m benchmarks.libraries`).
"""

import io
import math
from functools import cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from metafs.results.result import Result

# Drawn at twice the size and reduced, which smooths the lines.
_WIDTH, _HEIGHT = 1800, 1080
_LEFT, _RIGHT, _TOP, _BOTTOM = 150, 1720, 170, 940
_INK, _GRID, _BEST, _MEAN, _FOLD = "#24292f", "#e6e8eb", "#1f5fa8", "#d9822b", "#c3d4e8"


def convergence_png(result: Result) -> bytes:
    at, best, mean = result.convergence_at, result.mean_curve("best"), result.mean_curve("mean")
    folds = [fold.best for fold in result.folds]
    values = [value for curve in (best, mean, *folds) for value in curve]
    across, up = _ticks(0, max(at[-1], 5)), _ticks(min(values) - 1e-3, min(max(values) + 1e-3, 1))
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    draw = ImageDraw.Draw(image)

    def x(evaluations: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * evaluations / across[-1]

    def y(fitness: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (fitness - up[0]) / (up[-1] - up[0])

    def write(place: tuple[float, float], text: str, anchor: str, size: int = 28) -> None:
        draw.text(place, text, _INK, _font(size), anchor)

    for tick in across:
        draw.line([(x(tick), _TOP), (x(tick), _BOTTOM)], _GRID, 2)
        write((x(tick), _BOTTOM + 16), f"{tick:,.0f}", "mt")
    for tick in up:
        draw.line([(_LEFT, y(tick)), (_RIGHT, y(tick))], _GRID, 2)
        write((_LEFT - 16, y(tick)), f"{tick:g}", "rm")
    for curve, colour, width in (*((fold, _FOLD, 3) for fold in folds), (mean, _MEAN, 5), (best, _BEST, 6)):
        points = [(x(spent), y(value)) for spent, value in zip(at, curve, strict=True)]
        draw.line(points, colour, width, "curve")
        draw.circle(points[-1], width * 1.5, colour)
    config, runs = result.config, len(result.runs)
    title = f"Search fitness (optimistic): {config['optimizer']['name']} with {config['classifier']['name']}"
    if runs > 1:
        title += f", mean of {runs} runs"
    write((_LEFT, 56), title, "lm", 38)
    write(((_LEFT + _RIGHT) / 2, _BOTTOM + 76), "evaluations", "mt", 30)
    legend = [("best so far", _BEST), ("mean of the latest candidates", _MEAN)]
    if folds:
        legend.append(("best in each outer fold", _FOLD))
    left: float = _LEFT
    for label, colour in legend:
        draw.line([(left, 122), (left + 50, 122)], colour, 6)
        write((left + 64, 122), label, "lm")
        left += 120 + draw.textlength(label, _font(28))
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG", compress_level=3)
    return file.getvalue()


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _ticks(low: float, high: float) -> list[float]:
    """Round values that span the range in at most eight steps."""
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 6)
    return [round(n * step, 10) for n in range(max(math.floor(low / step), 0), math.ceil(high / step - 1e-9) + 1)]
