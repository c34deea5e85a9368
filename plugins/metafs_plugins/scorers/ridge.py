"""`RidgeClassifier`: the normal equations of each fold, sliced from its scatter matrix.

Leave-one-out needs no fit for each sample. Class weights depend only on the class of the sample left out, so one fit
on all samples serves a whole class, and each sample's leverage then takes it out exactly (Allen's PRESS).
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf

from metafs.api import Bools, Floats, Folds, Ints, Scorer
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._lanes import LANES, load, spread, store
from metafs_plugins.scorers._linear import (
    LARGEST,
    Workspace,
    centre,
    factor,
    gather,
    project,
    scatter_systems,
    substitute,
)
from metafs_plugins.scorers._loops import list_genes, ones
from metafs_plugins.scorers._moments import MomentScorer, Tests, write_block

# A subtraction that leaves less than this share has lost too many digits.
_CANCELLATION = 1e-7


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    alpha = estimator.alpha
    implemented = (
        isinstance(alpha, int | float)
        and 0 < alpha < np.inf
        and estimator.class_weight in (None, "balanced")
        and estimator.solver in ("auto", "cholesky", "svd")
        and estimator.fit_intercept
        and not estimator.positive
    )
    return RidgeScorer(X, y, folds, alpha, estimator.class_weight == "balanced") if implemented else None


class _Table(NamedTuple):
    systems: Floats
    centres: Floats
    intercepts: Floats
    own_class: Ints  # in leave-one-out, the class that a model predicts, else -1
    own_weights: Floats  # the weight of one sample of that class
    total_weights: Floats


class RidgeScorer(MomentScorer):
    log_probabilities = False

    def __init__(self, X: Floats, y: Ints, folds: Folds, alpha: float, balanced: bool) -> None:
        self.alpha, self.balanced = alpha, balanced
        # Past this the dual form is quicker, or else scikit-learn is, and sooner so when most lanes are idle.
        self.widest = min(max(len(X) * 8 // 5, 100), LARGEST if len(folds) >= LANES else LARGEST // 2)
        self.work = Workspace.create(X.shape[1], int(y.max()) + 1)
        self.own_class, columns = np.full(len(folds), -1), None
        if _leaves_one_out(folds):
            self.own_class, sizes = np.unique(y[folds.tested].astype(np.int64), return_counts=True)
            columns = np.argsort(y[folds.tested], kind="stable")
            folds = Folds(np.ones((len(sizes), len(y)), dtype=bool), folds.tested[columns], np.r_[0, sizes.cumsum()])
        super().__init__(X, y, folds, columns)

    def table_size(self, genes: int) -> int:
        return genes * (genes + self.classes) if genes <= LARGEST else 2**62

    def tabulate(self, X: Floats, models: slice) -> _Table:
        own = self.own_class[models, None] == np.arange(self.classes)
        counts = self.counts[models] - own
        weights = (counts > 0).astype(float)
        if self.balanced:
            weights *= counts.sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True) / np.maximum(counts, 1)
        class_totals = weights * self.counts[models]
        totals = class_totals.sum(axis=1)
        shares = class_totals / totals[:, None]
        means, _ = self.class_moments(X, models)
        centres = shares[:, None] @ means
        # Targets are 1 and -1, so the last class's solution is minus the sum of the others.
        sides = (2 * class_totals[..., None] * (means - centres))[:, :-1]
        sample_weights = weights[:, self.y] * self.folds.train[models]
        diagonal = np.full((len(means), 1), self.alpha)
        systems = scatter_systems(X, self.y, centres.repeat(self.classes, axis=1), sample_weights, sides, diagonal)
        intercepts = np.where(counts > 0, 2 * shares - 1, -np.inf)
        return _Table(systems, centres[:, 0], intercepts, self.own_class[models], (weights * own).sum(axis=1), totals)

    def evaluate(self, table: _Table, tests: Tests, masks: Bools, scores: Floats) -> None:
        if _score(table, tests, self.work, self.widest, masks, scores):
            for subset in np.flatnonzero(masks.sum(axis=1) > self.widest):
                self.score_alone(self.X[:, masks[subset]], scores[subset : subset + 1])

    def score_alone(self, X: Floats, scores: Floats) -> None:
        if X.shape[1] > self.widest >= len(X):
            X = _in_sample_space(X)
        if X.shape[1] <= self.widest:
            super().score_alone(X, scores)


def _leaves_one_out(folds: Folds) -> bool:
    return bool(
        (np.diff(folds.bounds) == 1).all()
        and (folds.train.sum(axis=1) == folds.train.shape[1] - 1).all()
        and not folds.train[np.arange(len(folds)), folds.tested].any()
    )


def _in_sample_space(X: Floats) -> Floats:
    """The dual form. Ridge sees only inner products, so a factor of the Gram matrix can stand in for the genes."""
    X = X - X.mean(axis=0)
    triangle, order, rank, _ = dpstrf(X @ X.T, lower=True)
    return np.tril(triangle)[np.argsort(order), : max(rank, 1)]


@kernel(_nrt=False)
def _score(table: _Table, tests: Tests, work: Workspace, widest: int, masks: Bools, scores: Floats) -> bool:
    """Score the subsets of up to `widest` genes, and say whether there are others."""
    systems, centres, intercepts, own_class, own_weights, total_weights = table
    values, bounds, columns = tests
    genes, system, inverse_pivots, unscaled, centred, block, _ = work
    sides, skipped = len(block) - 1, False
    for subset in ones(len(masks)):
        size = list_genes(masks, subset, genes)
        if size > widest:
            skipped = True
            continue
        for model in ones(len(centres)):
            group, lane = model // LANES, model % LANES
            if lane == 0:
                gather(systems, group, genes, size, system)
                factor(system, size, sides, inverse_pivots, unscaled)
                substitute(system, size, sides)
            sound = True
            for row in ones(size):
                shrinkage = inverse_pivots[row, lane] * systems[group, genes[row], genes[row], lane]
                sound &= (shrinkage > 0) & (shrinkage < 1 / _CANCELLATION)
            if not sound:
                continue
            for start in range(bounds[model], bounds[model + 1], LANES):
                centre(values, start, centres, model, genes, size, centred)
                rest = spread(intercepts[model, sides])
                for code in ones(sides):
                    linear = project(centred, size, system, size + code, lane)
                    store(block, (code, 0), linear + intercepts[model, code])
                    rest -= linear
                store(block, (sides, 0), rest)
                if own_class[model] >= 0:
                    distance = _mahalanobis(centred, size, system, inverse_pivots, lane)
                    store(centred, (0, 0), own_weights[model] * (1 / total_weights[model] + distance))
                    _take_out(centred, own_class[model], block)
                write_block(block, columns, start, bounds[model + 1], scores, subset)
    return skipped


@step(forceinline=True)
def _mahalanobis(centred: Floats, size: int, system: Floats, inverse_pivots: Floats, lane: int) -> Any:
    """x' A^-1 x for eight samples x, which it overwrites, from one lane's factors of A."""
    total = spread(0.0)
    for row in ones(size):
        whitened = load(centred, (row, 0)) - project(centred, row, system, row, lane)
        store(centred, (row, 0), whitened)
        total += whitened * whitened * inverse_pivots[row, lane]
    return total


@step(forceinline=True)
def _take_out(leverages: Floats, own_class: int, block: Floats) -> None:
    """Turn eight samples' fitted scores into those of a fit without each. The leverages are the first row."""
    for lane in ones(LANES):
        leverages[0, lane] = leverages[0, lane] if 1 - leverages[0, lane] > _CANCELLATION else np.nan
    leverage = load(leverages, (0, 0))
    for code in ones(len(block)):
        target = 1.0 if code == own_class else -1.0
        store(block, (code, 0), (load(block, (code, 0)) - leverage * target) / (1.0 - leverage))
