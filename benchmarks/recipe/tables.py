"""Markdown tables from the measurements."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import t as student_t

from benchmarks.markdown import table
from benchmarks.recipe.ours import CHOSEN_SIZE, LARGE, NOT_PORTABLE, OURS, RIDGE, SIZES_NOT_PORTABLE
from benchmarks.recipe.rivals import LASSO, LASSO_ON_NORMAL_SCORES, ON_OUR_VALUES, SIZES
from benchmarks.recipe.tasks import MANY_CLASSES, SMALL, TCGA, Source

METHODS = (OURS, LASSO, LASSO_ON_NORMAL_SCORES, *ON_OUR_VALUES)


@dataclass(frozen=True)
class Measured:
    source: Source
    figures: dict[str, dict[str, float]]  # by method, then by size or by measure


Tasks = list[Measured]


def of_kind(tasks: Tasks, *kinds: str) -> Tasks:
    return [task for task in tasks if task.source.kind in kinds]


def points(tasks: Tasks, method: str, key: Any) -> np.ndarray:
    return 100 * np.array([task.figures[method][str(key)] for task in tasks])


def tables(results: dict[str, Tasks]) -> str:
    """The last of the `results` gives the tables of means."""
    columns = [list(_comparisons(tasks)) for tasks in results.values()]
    leads = ([*row[0][:2], *(lead for _, _, lead in row)] for row in zip(*columns, strict=True))
    names = [f"{part.capitalize()} ({len(tasks)} tasks)" for part, tasks in results.items()]
    tasks = list(results.values())[-1]
    by_size = (
        [f"{kind}: {method}", *(f"{points(of_kind(tasks, kind), method, size).mean():.1f}" for size in SIZES)]
        for kind in (SMALL, TCGA)
        for method in METHODS
    )
    return "\n\n".join(
        [
            table(["Our lead, in points", "Target", *names], leads),
            table(["Mean AUC at this many genes", *map(str, SIZES)], by_size),
            table(["With the size left open", "Genes", "AUC", "Balanced accuracy"], _open_sizes(tasks)),
        ]
    )


def _comparisons(everything: Tasks) -> Iterator[tuple[str, str, str]]:
    for kind in SMALL, TCGA:
        tasks = of_kind(everything, kind)
        for size, target in (4, "0"), (6, "0"), (12, "-0.3"):
            gaps = points(tasks, OURS, size) - points(tasks, LASSO, 2 * size)
            yield f"{kind}: {size} genes against the lasso's {2 * size}", target, _mean_with_interval(tasks, gaps)
    tasks = of_kind(everything, SMALL, TCGA)
    for size in SIZES:
        best = np.max([points(tasks, method, size).mean() for method in ON_OUR_VALUES])
        rival = next(method for method in ON_OUR_VALUES if points(tasks, method, size).mean() == best)
        lead = _mean_with_interval(tasks, points(tasks, OURS, size) - points(tasks, rival, size))
        yield f"{size} genes against the best rival's {size}", "+0.5" if size <= 6 else "0", f"{lead}, {rival}"
    tasks = of_kind(everything, MANY_CLASSES)
    gaps = 100 * np.array([_at_largest(task, OURS) - _at_largest(task, LASSO) for task in tasks])
    yield f"{MANY_CLASSES}: 3 genes a class against the lasso's 6", "0", _mean_with_interval(tasks, gaps)
    tasks = [task for task in everything if NOT_PORTABLE in task.figures]
    for size in SIZES_NOT_PORTABLE:
        gaps = points(tasks, OURS, size) - points(tasks, NOT_PORTABLE, size)
        yield f"{size} genes against the same recipe without portability", "-0.5", _mean_with_interval(tasks, gaps)


def _at_largest(task: Measured, method: str) -> float:
    """With more than two classes, the sizes differ from task to task."""
    return task.figures[method][max(task.figures[method], key=int)]


def _open_sizes(everything: Tasks) -> Iterator[list[str]]:
    for kind in SMALL, TCGA, MANY_CLASSES:
        tasks = of_kind(everything, kind)
        for method, name in (CHOSEN_SIZE, "the default"), (RIDGE, f"`{RIDGE}`"), (LARGE, "the large model"):
            genes = "" if method == LARGE else f"{points(tasks, method, 'genes').mean() / 100:.1f}"
            figures = (f"{points(tasks, method, measure).mean():.1f}" for measure in ("auc", "balanced_accuracy"))
            yield [f"{kind}: {name}", genes, *figures]


def _mean_with_interval(tasks: Tasks, gaps: np.ndarray) -> str:
    """The mean over tasks, with a 95% interval from the cluster-robust variance over studies."""
    studies = np.unique([task.source.study for task in tasks], return_inverse=True)[1]
    count, mean = studies.max() + 1, gaps.mean()
    variance = count / (count - 1) * np.square(np.bincount(studies, gaps - mean)).sum() / len(gaps) ** 2
    half = student_t.ppf(0.975, count - 1) * np.sqrt(variance)
    return f"{mean:+z.1f} ({mean - half:+z.1f} to {mean + half:+z.1f})"
