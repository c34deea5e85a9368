"""`GaussianNB`: log-likelihoods add over genes, from each fold's class means and variances."""

from typing import Any, NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Folds, Ints, Scorer
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._lanes import LANES, aligned, load, spread, store
from metafs_plugins.scorers._loops import list_genes, ones
from metafs_plugins.scorers._moments import ROUNDING, MomentScorer, Tests, write_block


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    smoothing = estimator.var_smoothing
    implemented = estimator.priors is None and isinstance(smoothing, int | float) and 0 <= smoothing < np.inf
    return BayesScorer(X, y, folds, float(smoothing)) if implemented else None


class _Table(NamedTuple):
    means: Floats  # (models, classes, genes)
    variances: Floats
    floors: Floats  # (models, genes): the smoothing that each gene asks for; a subset takes its largest
    log_priors: Floats


class BayesScorer(MomentScorer):
    def __init__(self, X: Floats, y: Ints, folds: Folds, smoothing: float) -> None:
        self.smoothing = smoothing
        super().__init__(X, y, folds)
        genes = X.shape[1]
        self.work = np.empty(genes + 1, np.int64), np.empty((self.classes, genes + 1)), aligned(self.classes, LANES)

    def table_size(self, genes: int) -> int:
        return genes * (2 * self.classes + 1)

    def tabulate(self, X: Floats, models: slice) -> _Table:
        means, squares = self.class_moments(X, models)
        counts = self.counts[models, :, None]
        between = counts * (means - self.overall_means(means, models)) ** 2
        overall = (squares + between).sum(axis=1) / counts.sum(axis=1)
        # An absent class is ruled out by its prior, whatever its variance.
        variances = np.where(counts > 0, squares / np.maximum(counts, 1), 1.0)
        with np.errstate(divide="ignore"):
            log_priors = np.log(counts[..., 0] / counts.sum(axis=1))
        return _Table(means, variances, self.smoothing * overall, log_priors)

    def evaluate(self, table: _Table, tests: Tests, masks: Bools, scores: Floats) -> None:
        _score(table, tests, *self.work, masks, scores)


@kernel(_nrt=False)
def _score(
    table: _Table, tests: Tests, genes: Ints, precisions: Floats, block: Floats, masks: Bools, scores: Floats
) -> None:
    values, bounds, columns = tests
    for subset in ones(len(masks)):
        size = list_genes(masks, subset, genes)
        for model in ones(len(table.means)):
            floor = 0.0
            for position in ones(size):
                floor = max(floor, table.floors[model, np.uint64(genes[position])])
            # The last column of precisions holds each class's constant term.
            for code in ones(len(block)):
                log_determinant = _invert(table, model, code, genes, size, floor, precisions)
                precisions[code, size] = table.log_priors[model, code] - 0.5 * log_determinant
            for start in range(bounds[model], bounds[model + 1], LANES):
                for code in ones(len(block)):
                    distance = spread(0.0)
                    for position in ones(size):
                        gene = np.uint64(genes[position])
                        residual = load(values, (gene, start)) - table.means[model, code, gene]
                        distance = distance + residual * residual * precisions[code, position]
                    store(block, (code, 0), spread(precisions[code, size]) - distance * 0.5)
                write_block(block, columns, start, bounds[model + 1], scores, subset)


@step(forceinline=True)
def _invert(table: _Table, model: int, code: int, genes: Ints, size: int, floor: float, precisions: Floats) -> float:
    """Write the smoothed variances' inverses. Returns the sum of their logarithms, or NaN if one is rounding error."""
    logarithm, product, sound = 0.0, 1.0, True
    for position in ones(size):
        gene = np.uint64(genes[position])
        variance = table.variances[model, code, gene] + floor
        sound &= (variance > ROUNDING * table.means[model, code, gene] ** 2 + 1e-100) & (variance < 1e100)
        precisions[code, position] = 1 / variance
        # One logarithm serves as many genes as a product can hold.
        product *= variance
        if not 1e-200 < product < 1e200:
            logarithm, product = logarithm + np.log(product), 1.0
    return logarithm + np.log(product) if sound else np.nan
