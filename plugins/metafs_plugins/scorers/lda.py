"""`LinearDiscriminantAnalysis` with its default solver, by Cholesky factors in place of its singular values.

scikit-learn inverts the within-class correlation matrix on the eigenvalues above `tol` squared. Constant and duplicate
genes aside, usually none is that small, and the fold's scatter matrix is solved as it stands. With more genes than
degrees of freedom, the pseudo-inverse comes from the samples' Gram matrix. Either way, a second factorisation, with the
limit taken off the diagonal, proves that scikit-learn would drop nothing else. Where that fails with about as many
genes as samples, or more, the Gram matrix's eigenvalues are cut as scikit-learn cuts them. The rest is left to it.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpotrf, dpotrs, dsyevd
from threadpoolctl import ThreadpoolController

from metafs.api import Bools, Floats, Folds, Ints, Scorer
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._lanes import LANES, load, store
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
from metafs_plugins.scorers._moments import ROUNDING, MomentScorer, Tests, write_block

_TOL = 1e-4
_SMALLEST = 1.01 * _TOL**2  # with a margin for rounding
_NEARLY_SQUARE = 0.9  # from this share of the degrees of freedom on, a scatter matrix is often singular


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    unset = (estimator.shrinkage, estimator.priors, estimator.n_components, estimator.covariance_estimator)
    implemented = estimator.solver == "svd" and estimator.tol == _TOL and all(value is None for value in unset)
    return DiscriminantScorer(X, y, folds) if implemented else None


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _divides_by_degrees_of_freedom() -> bool:
    """Releases of scikit-learn differ: the covariance is the scatter over the samples, or over those less classes."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # The means are 4 apart and the scatter is 4, so the coefficient is the divisor.
    return LinearDiscriminantAnalysis().fit([[0.0], [2.0], [4.0], [6.0]], [0, 0, 1, 1]).coef_.item() < 3


class _Classes(NamedTuple):
    """All of each model but its scatter."""

    centres: Floats  # (models, genes)
    deviations: Floats  # (models, classes, genes): class means less the centre; 0 for a flat gene or an absent class
    squares: Floats  # (models, genes): within the classes; 0 for a flat gene, NaN for one flat but for rounding
    priors: Floats
    divisors: Floats
    freedom: Floats


class _Table(NamedTuple):
    systems: Floats
    classes: _Classes
    first_copy: Ints  # for each gene, the first that has the same values


class DiscriminantScorer(MomentScorer):
    def __init__(self, X: Floats, y: Ints, folds: Folds) -> None:
        super().__init__(X, y, folds)
        self.work = Workspace.create(X.shape[1], self.classes)
        self.between = np.empty((self.classes, self.classes))
        self.seen = np.zeros(X.shape[1], dtype=bool)
        self.least_freedom = (self.counts.sum(axis=1) - np.count_nonzero(self.counts, axis=1)).min()

    def table_size(self, genes: int) -> int:
        return genes * (genes + 2 * self.classes + 2) if genes <= LARGEST else 2**62

    def tabulate(self, X: Floats, models: slice) -> _Table:
        means, classes = self._classes(X, models)
        flat = classes.squares == 0
        systems = scatter_systems(X, self.y, means, self.folds.train[models].astype(float), classes.deviations, flat)
        return _Table(systems, classes, _first_copies(X.T))

    def evaluate(self, table: _Table, tests: Tests, masks: Bools, scores: Floats) -> None:
        _score(table, tests, self.work, self.between, self.seen, masks, scores)

    def score_alone(self, X: Floats, scores: Floats) -> None:
        if X.shape[1] <= LARGEST:
            super().score_alone(X, scores)

    def score(self, masks: Bools, scores: Floats) -> None:
        super().score(masks, scores)
        fewest = _NEARLY_SQUARE * self.least_freedom
        if self.X.shape[1] <= fewest:
            return
        for subset in np.flatnonzero((masks.sum(axis=1) > fewest) & np.isnan(scores[..., 0]).any(axis=1)):
            X = self.X.take(np.flatnonzero(masks[subset]), axis=1)
            # On matrices this small, BLAS threads spend many times longer waiting for each other than working.
            with _thread_pools().limit(limits=1, user_api="blas"):
                for models in self.in_blocks(X.shape[1] * self.classes):
                    self._score_dual(X, models, scores[subset : subset + 1])

    def _classes(self, X: Floats, models: slice) -> tuple[Floats, _Classes]:
        means, class_squares = self.class_moments(X, models)
        counts, squares = self.counts[models], class_squares.sum(axis=1)
        samples, centres = counts.sum(axis=1), self.overall_means(means, models)
        deviations = (means - centres) * ((counts > 0)[..., None] & (squares > 0)[:, None])
        squares[(squares > 0) & (squares < ROUNDING * (counts[:, None] @ means**2)[:, 0])] = np.nan
        freedom = samples - np.count_nonzero(counts, axis=1)
        divisors = freedom if _divides_by_degrees_of_freedom() else samples
        return means, _Classes(centres[:, 0], deviations, squares, counts / samples[:, None], divisors, freedom)

    def _score_dual(self, X: Floats, models: slice, scores: Floats) -> None:
        """Fill in the folds left unsolved: for scaled residuals Z, the pseudo-inverse of Z'Z is Z'(ZZ')^-2 Z."""
        tests, (means, classes) = self.tests(X, models), self._classes(X, models)
        scales = np.divide(1, np.sqrt(classes.squares), out=np.zeros_like(classes.squares), where=classes.squares != 0)
        solutions = np.full_like(means, np.nan)
        copies = _first_copies(np.column_stack([self.y, X]))
        has_copies = (copies < np.arange(len(X))).any()
        for model, train in enumerate(self.folds.train[models]):
            columns = tests.columns[tests.bounds[model] : tests.bounds[model + 1]]
            if not np.isnan(scores[0, columns, 0]).any() or np.isnan(scales[model]).any():
                continue
            codes = self.y[train]
            residuals = (X[train] - means[model].take(codes, axis=0)) * scales[model]
            sides = residuals @ (classes.deviations[model] * scales[model]).T
            gram = dsyrk(1.0, residuals.T, trans=True, lower=True)
            # Each class's residuals sum to zero, and copies of a sample cancel. Filling in that null space leaves the
            # solution as it is.
            gram += (codes[:, None] == codes).T
            if has_copies:
                same = copies[train, None] == copies[train]
                gram += np.eye(len(same)) - same / same.sum(axis=0)
            weights = _solve_twice(gram, sides, _TOL**2 * classes.divisors[model] / len(codes))
            solutions[model] = weights.T @ residuals * scales[model]
        _score_solved(classes, tests, self.work, self.between, solutions[..., None], scores)


def _first_copies(rows: Floats) -> Ints:
    """For each row, the first that equals it."""
    firsts: dict[bytes, int] = {}
    return np.array([firsts.setdefault(row.tobytes(), place) for place, row in enumerate(rows)])


def _solve_twice(gram: Floats, sides: Floats, cut: float) -> Floats:
    """The squared pseudo-inverse of a lower triangle, times `sides`. NaN if an eigenvalue is too near the `cut`."""
    shifted = gram.copy(order="F")
    shifted.flat[:: len(gram) + 1] -= _SMALLEST
    if not dpotrf(shifted, lower=True, clean=False, overwrite_a=True)[1]:
        triangle = dpotrf(gram, lower=True, clean=False, overwrite_a=True)[0]
        return dpotrs(triangle, dpotrs(triangle, sides, lower=True)[0], lower=True)[0]
    values, vectors, failed = dsyevd(gram, lower=True)
    if failed or (np.abs(values - cut) < 0.01 * cut).any():
        return np.full_like(sides, np.nan)
    kept = vectors[:, values > cut] / values[values > cut]
    return kept @ (kept.T @ sides)


@kernel(_nrt=False)
def _score(
    table: _Table, tests: Tests, work: Workspace, between: Floats, seen: Bools, masks: Bools, scores: Floats
) -> None:
    systems, classes, first_copy = table
    genes, system, inverse_pivots, unscaled = work.genes, work.system, work.inverse_pivots, work.unscaled
    for subset in ones(len(masks)):
        size = _drop_copies(genes, list_genes(masks, subset, genes), first_copy, seen)
        for group in ones(len(systems)):
            models = range(group * LANES, min((group + 1) * LANES, len(classes.priors)))
            solvable = 0  # a bit for each lane
            for model in models:
                solvable |= (_rank(classes, model, genes, size) <= classes.freedom[model]) << model % LANES
            if not solvable:
                continue
            gather(systems, group, genes, size, system)
            for row in ones(size):
                store(system, (row, row, 0), load(system, (row, row, 0)) * (1 - _SMALLEST))
            factor(system, size, 0, inverse_pivots, unscaled)
            for row in ones(size):
                for lane in ones(LANES):
                    solvable &= ~((not 0 < inverse_pivots[row, lane] < np.inf) << lane)
            gather(systems, group, genes, size, system)
            factor(system, size, len(between), inverse_pivots, unscaled)
            substitute(system, size, len(between))
            for model in models:
                if solvable >> model % LANES & 1:
                    _conclude(classes, model, tests, work, size, system[size:], model % LANES, between, scores, subset)


@kernel(_nrt=False)
def _score_solved(
    classes: _Classes, tests: Tests, work: Workspace, between: Floats, solutions: Floats, scores: Floats
) -> None:
    size = solutions.shape[2]
    for gene in ones(size):
        work.genes[gene] = gene
    for model in ones(len(solutions)):
        if not np.isnan(solutions[model, 0, 0, 0]):
            _conclude(classes, model, tests, work, size, solutions[model], np.int64(0), between, scores, np.int64(0))


@step
def _drop_copies(genes: Ints, size: int, first_copy: Ints, seen: Bools) -> int:
    """Keep one of each set of equal genes, which changes no score while the scatter has full rank otherwise."""
    kept = 0
    for position in ones(size):
        gene = genes[kept] = first_copy[genes[position]]
        kept += not seen[gene]
        seen[gene] = True
    for position in ones(kept):
        seen[genes[position]] = False
    return kept


@step
def _rank(classes: _Classes, model: int, genes: Ints, size: int) -> float:
    """How many genes vary within the classes, or NaN if that hangs on rounding."""
    rank = 0.0
    for position in ones(size):
        squares = classes.squares[model, np.uint64(genes[position])]
        rank += 1.0 if squares > 0 else squares
    return rank


@step
def _conclude(
    classes: _Classes,
    model: int,
    tests: Tests,
    work: Workspace,
    size: int,
    solutions: Floats,
    lane: int,
    between: Floats,
    scores: Floats,
    subset: int,
) -> None:
    """Write a model's log-odds, given the scatter's inverse times each class's deviation."""
    genes, priors, divisor = work.genes, classes.priors[model], classes.divisors[model]
    rank, present = min(_rank(classes, model, genes, size), classes.freedom[model]), 0
    for code in ones(len(priors)):
        for other in ones(code + 1):
            product = 0.0
            for position in ones(size):
                product += (
                    solutions[code, position, lane] * classes.deviations[model, other, np.uint64(genes[position])]
                )
            between[code, other] = product * np.sqrt(priors[code] * priors[other])
        # With no gene that varies scikit-learn fails. The priors decide, and the first class wins their tie.
        work.intercepts[code] = np.log(priors[code]) - (0.5 * divisor * product if rank else 1e-8 * code)
        present += priors[code] > 0
    if present > 2 and _clear_directions(between) < min(present - 1, rank):
        return
    for start in range(tests.bounds[model], tests.bounds[model + 1], LANES):
        centre(tests.values, start, classes.centres, model, genes, size, work.centred)
        for code in ones(len(priors)):
            linear = project(work.centred, size, solutions, code, lane)
            store(work.block, (code, 0), linear * divisor + work.intercepts[code])
        write_block(work.block, tests.columns, start, tests.bounds[model + 1], scores, subset)


@step
def _clear_directions(between: Floats) -> int:
    """How many discriminant directions scikit-learn surely keeps: by Sylvester's law, the shifted positive pivots."""
    shift, count = 1e-300, 0
    for code in ones(len(between)):
        shift += _SMALLEST * between[code, code]
    for code in ones(len(between)):
        pivot = between[code, code] - shift
        count += pivot > 0
        for row in range(code + 1, len(between)):
            multiplier = between[row, code] / pivot
            for column in range(code + 1, row + 1):
                between[row, column] -= multiplier * between[column, code]
    return count
