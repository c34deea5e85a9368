"""AUC against panel size, for the default recipe and each rival."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.recipe.ours import LARGE, OURS
from benchmarks.recipe.rivals import LASSO, SIZES
from benchmarks.recipe.tables import METHODS, Tasks, of_kind, points
from benchmarks.recipe.tasks import SMALL, TCGA
from metafs.report.style import COLOURS, FAINT, MUTED

_MARKERS = "osD^vPX<"
_LABELS = {"lasso": "lasso, our values"}


def draw(everything: Tasks, file: Path) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2), (SMALL, TCGA), strict=True):
        tasks = of_kind(everything, kind)
        for method, colour, marker in zip(METHODS, COLOURS, _MARKERS, strict=False):
            is_headline = method in (OURS, LASSO)
            axes.plot(
                SIZES,
                [points(tasks, method, size).mean() / 100 for size in SIZES],
                color=colour,
                marker=marker,
                label=_LABELS.get(method, method),
                linewidth=2.6 if is_headline else 1,
                markersize=6 if is_headline else 4,
                zorder=3 if is_headline else 2,
            )
        large = points(tasks, LARGE, "auc").mean() / 100
        axes.axhline(large, color=MUTED, linestyle="--", linewidth=1, label="our large model, 1,000 genes")
        axes.set_xscale("log")
        axes.set_xticks(SIZES, map(str, SIZES))
        axes.minorticks_off()
        studies = len({task.source.study for task in tasks})
        title = f"{kind[0].upper()}{kind[1:]}: {len(tasks)} tasks from {studies} studies"
        axes.set(title=title, xlabel="Genes in the panel", ylabel="Mean held-out AUC")
        axes.grid(color=FAINT)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(file, dpi=130)
