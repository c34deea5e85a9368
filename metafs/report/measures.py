"""Figures worked out from the runs of one method on one dataset, whatever the target."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from metafs.api import Floats
from metafs.report.stability import nogueira
from metafs.results.ranking import Entry


def stability(entry: Entry) -> float:
    """Over the outer folds' panels; without validation, over the searches on all samples."""
    return nogueira([search.genes for search in entry.folds or entry.searches], entry.first.dataset.genes)


def gene_frequency(entry: Entry) -> dict[str, float]:
    """The share of all searches that chose each gene, highest first."""
    panels = [search.genes for search in [*entry.searches, *entry.folds]]
    counts = Counter(gene for panel in panels for gene in panel)
    return {gene: count / len(panels) for gene, count in counts.most_common()}


def by_size(entry: Entry) -> dict[int, Floats]:
    """For each panel size, the held-out headline and the two ends of its interval."""
    seeds = [{row.size: row[entry.ranked_by] for row in heldout.by_size} for heldout in entry.heldouts]
    return {
        size: np.mean([[seed[size].value, seed[size].low, seed[size].high] for seed in seeds], axis=0)
        for size in seeds[0]
        if all(size in seed for seed in seeds)
    }


def by_fold(entry: Entry, measure: str) -> Floats:
    """Over all repeats and seeds."""
    if measure == "accuracy":  # methods are not tested by it, so a result keeps it only as a whole
        return np.array([np.mean(np.equal(fold.truth, fold.predicted)) for fold in entry.folds])
    return np.concatenate([heldout[measure].by_fold for heldout in entry.heldouts])


def caveat_on_folds(entry: Entry) -> str:
    if entry.searched_by == "accuracy" and entry.heldouts[0].compared_within_batches is not None:
        return "A single fold's accuracy is over all its samples, and not within batches."
    return ""


def fold_names(entry: Entry) -> list[str]:
    if entry.first.config["validation"]["name"] == "cohorts":
        return list(entry.heldouts[0].cohorts)
    return [f"repeat {fold.repeat}, fold {fold.fold}" for fold in entry.folds]


def pareto_front(points: Sequence[tuple[float, float]]) -> list[int]:
    """The positions of the (size, score) points that no other matches in both and beats in one, by rising size."""
    front: list[int] = []
    for i in sorted(range(len(points)), key=lambda i: (points[i][0], -points[i][1])):
        if not front or points[i][1] > points[front[-1]][1] + 1e-12 or points[i] == points[front[-1]]:
            front.append(i)
    return front
