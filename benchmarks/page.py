"""The stored rows, and the tables and plot that benchmarks/README.md shows of them."""

import json
import math
import re
from dataclasses import asdict
from pathlib import Path

from benchmarks.measure import Row

Results = dict[str, list[Row]]


def read_results(path: Path) -> Results:
    stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {name: [Row(**row) for row in rows] for name, rows in stored.items()}


def write_results(path: Path, results: Results) -> None:
    stored = {name: [asdict(row) | {"value": round(row.value, 3)} for row in rows] for name, rows in results.items()}
    path.write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _amount(value: float, unit: str) -> str:
    """Three figures at most, which is more than two runs share."""
    digits = min(2, 2 - math.floor(math.log10(value))) if value >= 100 else 1 if value < 20 else 0
    return f"{round(value, digits):,g}{unit if unit in ('x', '%') else f' {unit}'}"


def line(row: Row) -> str:
    target = "" if row.target is None else ("" if row.unit == "x" else "under ") + _amount(row.target, row.unit)
    measured = _amount(row.value, row.unit) + ("" if row.met else " **missed**")
    return f"| {row.work} | {measured} | {target} | {row.detail} |"


def fill_tables(page: Path, results: Results) -> None:
    """Rewrite what stands between `<!-- rows: NAME ... -->` and `<!-- end -->`."""

    def table(match: re.Match[str]) -> str:
        lines = [line(row) for name in match[1].split() for row in results.get(name, [])]
        header = ["| Work | Measured | Target | Detail |", "|---|--:|--:|---|"]
        return "\n".join([f"<!-- rows: {match[1]} -->", *header, *lines, "<!-- end -->"])

    text = re.sub(r"<!-- rows: (.*?) -->.*?<!-- end -->", table, page.read_text(encoding="utf-8"), flags=re.DOTALL)
    page.write_text(text, encoding="utf-8")


def plot(path: Path, rows: list[Row]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 1.2 + 0.24 * len(rows)), layout="constrained")
    axes = figure.add_subplot()
    for met, colour, label in (True, "#3b75af", "measured"), (False, "#d9822b", "measured, short of its target"):
        places = [place for place, row in enumerate(rows) if row.met == met]
        if places:
            axes.barh(places, [rows[place].value for place in places], height=0.7, color=colour, label=label)
    for place, row in enumerate(rows):
        axes.text(1.12 * max(row.value, row.target or 0), place, _amount(row.value, "x"), va="center", fontsize=8)
    targets = [row.target or math.nan for row in rows]
    axes.plot(targets, range(len(rows)), "k|", markersize=13, markeredgewidth=2, label="target")
    axes.set(xscale="log", xlim=(1, 3 * max(row.value for row in rows)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(range(len(rows)), [row.work.replace("`", "") for row in rows], fontsize=9)
    axes.set_xlabel("times as fast as scikit-learn or the peer")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)
