"""The frame of the scorers whose models are sums over samples: naive Bayes, LDA and ridge.

The sums are tabulated once for every gene, and a subset only picks its entries. Where that table would be too large,
each subset gets a table of its own genes.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from metafs.api import UNSOLVED, Bools, Floats, Folds, Ints
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._batches import BATCH, labels_in_batches
from metafs_plugins.scorers._lanes import LANES
from metafs_plugins.scorers._loops import ones

_TABLE_NUMBERS = 2**24
# A variance under this share of the squared mean is rounding error, which only scikit-learn itself can repeat.
ROUNDING = 1e-20


class Tests(NamedTuple):
    """Model `m` predicts the samples at `bounds[m]:bounds[m + 1]`, and `columns` places them in the result."""

    values: Floats  # (genes, tested samples and padding)
    bounds: Ints
    columns: Ints


class MomentScorer(ABC):
    """A subclass writes class scores. Those that it leaves NaN, and ties, go to scikit-learn."""

    log_probabilities = True

    def __init__(self, X: Floats, y: Ints, folds: Folds, columns: Ints | None = None) -> None:
        self.X, self.y = np.ascontiguousarray(X, dtype=np.float64), np.ascontiguousarray(y, dtype=np.int64)
        self.folds, self.classes = folds, int(y.max()) + 1
        self.columns = np.arange(len(folds.tested)) if columns is None else columns
        self.counts = np.array([np.bincount(y[train], minlength=self.classes) for train in folds.train], dtype=float)
        genes = X.shape[1]
        self._whole = None
        if len(folds) * self.table_size(genes) + genes * len(folds.tested) <= _TABLE_NUMBERS:
            self._whole = self.tabulate(self.X, slice(None)), self.tests(self.X, slice(None))

    @abstractmethod
    def table_size(self, genes: int) -> int:
        """How many numbers one model's table holds."""

    @abstractmethod
    def tabulate(self, X: Floats, models: slice) -> Any:
        """What `evaluate` needs to know of these models, for all the columns of `X`."""

    @abstractmethod
    def evaluate(self, table: Any, tests: Tests, masks: Bools, scores: Floats) -> None:
        """Write the scores of the table's models."""

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        if len(masks) > BATCH and not with_scores:
            return labels_in_batches(self, masks)
        scores = np.full((len(masks), len(self.columns), self.classes), np.nan)
        self.score(np.ascontiguousarray(masks), scores)
        labels = np.empty(scores.shape[:2], dtype=np.int64)
        _choose(scores, labels, with_scores and self.log_probabilities)
        return labels, scores if with_scores else None

    def score(self, masks: Bools, scores: Floats) -> None:
        if self._whole is not None:
            self.evaluate(*self._whole, masks, scores)
            return
        for subset, mask in enumerate(masks):
            self.score_alone(self.X.take(np.flatnonzero(mask), axis=1), scores[subset : subset + 1])

    def score_alone(self, X: Floats, scores: Floats) -> None:
        """Score the subset that is all of `X`."""
        everything = np.ones((1, X.shape[1]), dtype=bool)
        for models in self.in_blocks(self.table_size(X.shape[1])):
            self.evaluate(self.tabulate(X, models), self.tests(X, models), everything, scores)

    def in_blocks(self, table_size: int) -> list[slice]:
        """The models, in blocks whose tables are small."""
        stride = max(_TABLE_NUMBERS // 8 // table_size // LANES, 1) * LANES
        return [slice(first, first + stride) for first in range(0, len(self.folds), stride)]

    def tests(self, X: Floats, models: slice) -> Tests:
        first, end, _ = models.indices(len(self.folds))
        bounds = self.folds.bounds[first : end + 1]
        span = slice(bounds[0], bounds[-1])
        values = np.zeros((X.shape[1], span.stop - span.start + LANES))
        values[:, :-LANES] = X[self.folds.tested[span]].T
        return Tests(values, bounds - bounds[0], self.columns[span])

    def class_moments(self, X: Floats, models: slice) -> tuple[Floats, Floats]:
        """Means, and sums of squares about them, as (models, classes, genes). Both are 0 for an absent class."""
        means, squares = np.zeros((2, *self.counts[models].shape, X.shape[1]))
        _add_moments(X, self.y, self.folds.train[models], self.counts[models], means, squares)
        return means, squares

    def overall_means(self, means: Floats, models: slice) -> Floats:
        """The means over all classes, as (models, 1, genes)."""
        counts = self.counts[models, None]
        return counts / counts.sum(axis=2, keepdims=True) @ means


@kernel
def _add_moments(X: Floats, y: Ints, train: Bools, counts: Floats, means: Floats, squares: Floats) -> None:
    # Summed in scikit-learn's order, so that a gene has no variance here exactly when it has none there.
    for model in range(len(train)):
        for sample in range(len(X)):
            if train[model, sample]:
                code = y[sample]
                for gene in range(X.shape[1]):
                    means[model, code, gene] += X[sample, gene]
        for code in range(counts.shape[1]):
            for gene in range(X.shape[1]):
                means[model, code, gene] /= max(counts[model, code], 1.0)
        for sample in range(len(X)):
            if train[model, sample]:
                code = y[sample]
                for gene in range(X.shape[1]):
                    residual = X[sample, gene] - means[model, code, gene]
                    squares[model, code, gene] += residual * residual


@kernel
def _choose(scores: Floats, labels: Ints, normalise: bool) -> None:
    """The class that leads by more than rounding error. `normalise` turns log-odds into probabilities."""
    for subset in ones(len(scores)):
        for column in ones(scores.shape[1]):
            best, second, label, known = -np.inf, -np.inf, 0, True
            for code in ones(scores.shape[2]):
                score = scores[subset, column, code]
                known &= score == score
                label = code if score > best else label
                second = max(second, min(best, score))
                best = max(best, score)
            labels[subset, column] = label if known & (best - second > 1e-9 + 1e-12 * abs(best)) else UNSOLVED
            if normalise:
                total = 0.0
                for code in ones(scores.shape[2]):
                    scores[subset, column, code] = np.exp(scores[subset, column, code] - best)
                    total += scores[subset, column, code]
                for code in ones(scores.shape[2]):
                    scores[subset, column, code] /= total


@step(forceinline=True)
def write_block(block: Floats, columns: Ints, start: int, end: int, scores: Floats, subset: int) -> None:
    """Place the (classes, LANES) scores of the test samples from `start` on, short of `end`."""
    for lane in ones(min(LANES, end - start)):
        for code in ones(len(block)):
            scores[subset, columns[start + lane], code] = block[code, lane]
