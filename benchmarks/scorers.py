"""`metafs.predict_subsets` beside `cross_val_predict`, on the same subsets and folds."""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import cross_val_predict

import metafs
from benchmarks.measure import (
    Options,
    Row,
    distinct_subsets,
    duration,
    estimator_of,
    short_name,
    simulated,
    splits_of,
    timed,
    top_genes,
)
from metafs.api import Floats, Folds, Ints
from metafs.search.scoring import SubsetScorer

# For each cv, the targets on the small case, and on the geometric mean and the worst of the wide cases.
TARGETS: dict[str, dict[Any, tuple[int | None, ...]]] = {
    "knn": {10: (1500, 500, 100), "loo": (1500, 500, 100)},
    "svm": {10: (200, 100, 20), "loo": (1500, 500, 100)},
    "nb": {10: (2000, 500, 100)},
    "lda": {10: (500, 100, 10)},
    "ridge": {10: (None, None, None)},
    "dt": {10: (200, 50, 10)},
    "rf": {10: (200, 100, 30)},
}
SIZES = (5, 20, 100)
COHORTS = (1000, 5000)
MOST_SUBSETS = 5000


class Pair(NamedTuple):
    """Seconds a subset, and the share of predictions that are the same."""

    ours: float
    theirs: float
    same: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        return f"{duration(self.ours)} against {duration(self.theirs)}"


def compare(classifier: str, X: Floats, y: Ints, cv: Any, size: int, seconds: float) -> Pair:
    """The sides take turns, up to five each, and each turn of ours sets its scorer up anew."""
    estimator, splits = estimator_of(classifier, y), splits_of(cv, y)
    masks = distinct_subsets(MOST_SUBSETS, X.shape[1], size)

    def predict(count: int) -> tuple[float, Any]:
        return timed(metafs.predict_subsets, estimator, X, y, masks[:count], cv=splits, n_jobs=1)

    predict(1)
    count = 4
    while count < len(masks) and predict(count)[0] < seconds / 20:
        count = min(4 * count, len(masks))
    ours, theirs, same = [], [], []
    for turn in range(min(5, count)):
        spent, labels = predict(count)
        ours.append(spent / count)
        spent, expected = timed(cross_val_predict, estimator, X[:, masks[turn]], y, cv=splits)
        theirs.append(spent)
        same.append(np.mean(labels[turn] == expected))
        if sum(theirs) + sum(ours) * count > seconds:
            break
    return Pair(median(ours), median(theirs), float(np.mean(same)))


def scorer_rows(classifier: str, options: Options) -> Iterator[Row]:
    for cv, (small, typical, worst) in TARGETS[classifier].items():
        work = f"`{classifier}`, {'leave-one-out' if cv == 'loo' else f'{cv} folds'}"
        pair = compare(classifier, *top_genes("colon", 100), cv, 10, seconds=3)
        yield Row(f"{work}, small", pair.ratio, small, f"{pair}; {pair.same:.1%} the same")
        wide = {
            f"{short_name(dataset)}, {size} genes": compare(classifier, *top_genes(dataset, 200), cv, size, seconds=0.4)
            for dataset in options.datasets
            for size in SIZES
        }
        mean, same = geometric_mean(p.ratio for p in wide.values()), np.mean([p.same for p in wide.values()])
        yield Row(f"{work}, wide: geometric mean", mean, typical, f"{len(wide)} cases; {same:.2%} the same")
        case = min(wide, key=lambda case: wide[case].ratio)
        yield Row(f"{work}, wide: worst", wide[case].ratio, worst, f"{case}: {wide[case]}")
    if classifier == "lda":
        X, _ = simulated(102, 200)
        pair = compare(classifier, X, np.arange(102) % 4, 10, 100, seconds=1)
        yield Row("`lda`, 10 folds, 100 genes, 102 samples, 4 classes", pair.ratio, 10, str(pair))


def _grow(classifier: str) -> tuple[dict[tuple[int, int], Pair], float]:
    """Runs in a process of its own, whose peak memory includes two scorers, as two threads would hold."""
    pairs = {}
    for samples in COHORTS:
        X, y = simulated(samples, 200)
        estimator, splits = estimator_of(classifier, y), splits_of(10, y)
        folds, (train, test) = Folds.from_splits(splits, samples), splits[0]
        first, second = (SubsetScorer(estimator, X, y, folds) for _ in range(2))
        first.predict(distinct_subsets(1, 200, 1), False)
        for size in SIZES:
            masks = distinct_subsets(2, 200, size)
            spent, (labels, _) = timed(first.predict, masks[:1], False)
            if size == SIZES[-1]:
                second.predict(masks[1:], False)
            genes = X[:, masks[0]]
            fitting, model = timed(estimator.fit, genes[train], y[train])
            predicting, expected = timed(model.predict, genes[test])
            same = float(np.mean(labels[0, : len(test)] == expected))
            pairs[samples, size] = Pair(spent, (fitting + predicting) * len(splits), same)
    # The peak that getrusage reports starts from the parent's.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return pairs, int(kibibytes) * 1024 / 1e9


def growth_rows(classifier: str, options: Options) -> Iterator[Row]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pairs, gigabytes = pool.submit(_grow, classifier).result()
    for samples in COHORTS:
        own = [pairs[samples, size] for size in SIZES]
        detail = "; ".join(f"{size} genes: {pair}" for size, pair in zip(SIZES, own, strict=True))
        yield Row(f"`{classifier}`, {samples:,} samples, worst", min(pair.ratio for pair in own), 1, detail)
    yield Row(f"`{classifier}`, {COHORTS[-1]:,} samples, memory", gigabytes, 2, "a process with two scorers", "GB")
