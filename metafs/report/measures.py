"""Figures worked out from the runs of one method on one dataset."""

import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from metafs.api import Floats, Ints
from metafs.report.stability import nogueira
from metafs.results.ranking import Entry

ROC_GRID = np.linspace(0, 1, 201)


def searches(entry: Entry) -> list[dict[str, Any]]:
    """The searches on all samples."""
    return [search for run in entry.runs for search in run.result["runs"]]


def folds(entry: Entry) -> list[dict[str, Any]]:
    return [fold for run in entry.runs for fold in run.result["folds"]]


def classes(entry: Entry) -> list[str]:
    """In the order of the score columns."""
    return sorted(entry.runs[0].result["dataset"]["classes"])


def per_seed(entry: Entry, key: str) -> list[Any]:
    return [run.result["heldout"][key] for run in entry.runs]


def per_search(entry: Entry, key: str) -> list[Any]:
    return [search[key] for search in searches(entry)]


def fold_accuracy(fold: Mapping[str, Any]) -> float:
    return fmean(map(operator.eq, fold["truth"], fold["predicted"]))


def stability(entry: Entry) -> float:
    """Over the outer folds' panels; without validation, over the searches on all samples."""
    panels = [search["genes"] for search in folds(entry) or searches(entry)]
    return nogueira(panels, entry.runs[0].result["dataset"]["genes"])


def gene_frequency(entry: Entry) -> dict[str, float]:
    """The share of all searches that chose each gene, highest first."""
    panels = [search["genes"] for search in searches(entry) + folds(entry)]
    counts = Counter(gene for panel in panels for gene in panel)
    return {gene: count / len(panels) for gene, count in counts.most_common()}


def by_size(entry: Entry) -> dict[int, Floats]:
    """For each panel size, held-out balanced accuracy and the two ends of its interval."""
    seeds = [{row["size"]: row for row in rows} for rows in per_seed(entry, "by_size")]
    return {
        size: np.mean([[s[size]["balanced_accuracy"], *s[size]["balanced_accuracy_interval"]] for s in seeds], axis=0)
        for size in seeds[0]
        if all(size in seed for seed in seeds)
    }


def pareto_front(points: Sequence[tuple[float, float]]) -> list[int]:
    """The positions of the (size, score) points that no other matches in both and beats in one, by rising size."""
    front: list[int] = []
    for i in sorted(range(len(points)), key=lambda i: (points[i][0], -points[i][1])):
        if not front or points[i][1] > points[front[-1]][1] + 1e-12 or points[i] == points[front[-1]]:
            front.append(i)
    return front


def confusion(entry: Entry) -> Ints:
    """Held-out predictions by (true class, predicted class), over all repeats and seeds."""
    pairs = Counter(pair for fold in folds(entry) for pair in zip(fold["truth"], fold["predicted"], strict=True))
    names = classes(entry)
    return np.array([[pairs[truth, predicted] for predicted in names] for truth in names])


def roc(entry: Entry, name: str) -> tuple[Floats, float]:
    """One class against the rest: the true-positive rate along `ROC_GRID`, and the area under the curve.

    Each fold has its own model and score scale, so the folds' curves are averaged. Their scores are pooled only where
    no fold holds both sides, as in leave-one-out.
    """
    column = classes(entry).index(name)
    parts = [
        (
            np.array(fold["truth"]) == name,
            np.array([-np.inf if s[column] is None else s[column] for s in fold["scores"]]),
        )
        for fold in folds(entry)
    ]
    usable = [part for part in parts if 0 < part[0].sum() < len(part[0])]
    curves = [_curve(*part) for part in usable] or [_curve(*map(np.concatenate, zip(*parts, strict=True)))]
    return np.mean([curve for curve, _ in curves], axis=0), fmean(area for _, area in curves)


def _curve(positive: np.ndarray, scores: Floats) -> tuple[Floats, float]:
    level = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (np.append(0, np.bincount(level, side).cumsum() / side.sum()) for side in (positive, ~positive))
    return np.interp(ROC_GRID, alarms, hits), float(np.trapezoid(hits, alarms))
