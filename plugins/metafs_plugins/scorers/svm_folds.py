"""Decision values of every two-class machine in every fold: train once, then adjust the solution to each fold."""

from typing import NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs_plugins.scorers._jit import step
from metafs_plugins.scorers._lanes import LANES, aligned, flags_from, padded, store, where
from metafs_plugins.scorers.svm_active import solve_active, updates_needed
from metafs_plugins.scorers.svm_dual import Dual, copy, fill, gap_and_intercept, refresh, set_bounds
from metafs_plugins.scorers.svm_gram import Gram, scale_gamma
from metafs_plugins.scorers.svm_smo import solve_smo
from metafs_plugins.scorers.svm_tableau import FREE, UPDATES, Tableau, compact, restore, save

FIXED, AUTO, SCALE, LINEAR = range(4)
MAX_FREE = 256  # An active-set step costs the samples times the free samples; a step of SMO, the samples alone.
_EXACT = 1e-5
_FAILED, _BY_SMO, _BY_ACTIVE_SET = range(3)


class Problem(NamedTuple):
    """The last row of `train` and `costs` is not a fold but their union."""

    targets: Floats  # (machine, sample): +1, -1, or 0 for the classes that a machine ignores.
    costs: Floats  # (fold, machine, side): C for the positive and the negative side, 0 if the fold lacks either.
    train: np.ndarray  # (fold, block): a bit for each sample.
    tested: Ints
    bounds: Ints
    kernel: int
    gamma: float
    smo_tolerance: float
    smo_steps: int


class Workspace(NamedTuple):
    dual: Dual
    tableau: Tableau
    saved: Tableau
    rows: Floats
    ready: Bools
    betas: Floats  # Each machine's solution to start from.
    gradient: Floats
    train: Floats
    spare: Floats


def make_workspace(samples: int, machines: int) -> Workspace:
    width = padded(samples)
    updates = updates_needed(min(samples, MAX_FREE))
    terms = max(width, updates) + 4

    def tableau() -> Tableau:
        counts, swept = np.zeros(3, np.int64), np.zeros(updates, np.int64)
        return Tableau(aligned(updates, width), aligned(updates), swept, counts, *aligned(3, width))

    target, lower, upper, beta, gradient = aligned(5, width)
    dual = Dual(target, lower, upper, beta, gradient, np.zeros(terms, np.int64), aligned(terms))
    rows, ready = aligned(width, width), np.zeros(width, np.bool_)
    return Workspace(dual, tableau(), tableau(), rows, ready, aligned(machines, width), *aligned(3, width))


@step
def decide(problem: Problem, work: Workspace, values: Floats, size: int, decisions: Floats) -> bool:
    """Fill `decisions` (tested, machine) for the subset in `values`. Returns False if a solver did not converge."""
    dual, folds = work.dual, len(problem.bounds) - 1
    gamma = 1 / size if problem.kernel == AUTO else problem.gamma
    for machine in range(len(problem.targets)):
        fill(work.betas[machine], 0.0)
    # Under "scale" each fold has its own kernel, and passes only its coefficients on to the next.
    together = 1 if problem.kernel == SCALE else folds
    for first in range(0, folds, together):
        start = first if together == 1 else folds
        if problem.kernel == SCALE:
            _unpack(problem.train, first, work.train)
            gamma = scale_gamma(values, size, work.train)
        for sample in range(len(work.ready)):
            work.ready[sample] = False
        gram = Gram(values, size, problem.kernel == LINEAR, gamma, work.rows, work.ready)
        for machine in range(len(problem.targets)):
            if not problem.costs[start, machine, 0]:
                continue
            copy(problem.targets[machine], dual.target)
            copy(work.betas[machine], dual.beta)
            trained = _train(problem, work, gram, machine, start)
            copy(dual.beta, work.betas[machine])
            if trained == _FAILED or not _adjust(problem, work, gram, machine, first, together, trained, decisions):
                return False
    return True


@step(forceinline=True)
def _unpack(bits: np.ndarray, fold: int, train: Floats) -> None:
    for block in range(bits.shape[1]):
        store(train, block * LANES, where(flags_from(bits[fold, block]), 1.0, 0.0))


@step(forceinline=True)
def _enter_fold(problem: Problem, work: Workspace, machine: int, fold: int) -> bool:
    _unpack(problem.train, fold, work.train)
    return set_bounds(work.dual, work.train, problem.costs[fold, machine, 0], problem.costs[fold, machine, 1])


@step
def _solve(problem: Problem, work: Workspace, gram: Gram, by_active_set: bool) -> int:
    dual = work.dual
    if by_active_set and solve_active(work.tableau, dual, gram, work.spare, MAX_FREE):  # noqa: SIM102
        if refresh(dual, gram) and gap_and_intercept(dual)[0] < _EXACT:
            return _BY_ACTIVE_SET
    return _BY_SMO if solve_smo(dual, gram, work.spare, problem.smo_tolerance, problem.smo_steps) else _FAILED


@step(forceinline=True)
def _train(problem: Problem, work: Workspace, gram: Gram, machine: int, fold: int) -> int:
    dual, tableau = work.dual, work.tableau
    # The start keeps its sum of 0 only if it is not clipped to the fold's bounds.
    fill(dual.lower, -np.inf)
    fill(dual.upper, np.inf)
    refresh(dual, gram)
    _enter_fold(problem, work, machine, fold)
    copy(dual.gradient, tableau.residual)
    fill(tableau.free, 0.0)
    tableau.counts[FREE] = 0
    return _solve(problem, work, gram, problem.kernel >= 0)


@step(forceinline=True)
def _adjust(
    problem: Problem, work: Workspace, gram: Gram, machine: int, first: int, folds: int, trained: int, decisions: Floats
) -> bool:
    dual, tableau = work.dual, work.tableau
    by_active_set = trained == _BY_ACTIVE_SET
    if by_active_set and folds > 1:
        if tableau.counts[FREE] and tableau.counts[UPDATES] > 1.25 * tableau.counts[FREE] + 4:
            compact(tableau, dual, gram)
        save(tableau, work.saved)
    copy(dual.gradient, work.gradient)
    for fold in range(first, first + folds):
        if not problem.costs[fold, machine, 0]:
            continue
        within = _enter_fold(problem, work, machine, fold)
        gap, intercept = gap_and_intercept(dual)
        # Leaving out samples that are not support vectors changes nothing.
        differs = folds > 1 and not (within and gap < (_EXACT if by_active_set else problem.smo_tolerance))
        if differs:
            if _solve(problem, work, gram, by_active_set) == _FAILED:
                return False
            intercept = gap_and_intercept(dual)[1]
        for output in range(problem.bounds[fold], problem.bounds[fold + 1]):
            sample = problem.tested[output]
            decisions[output, machine] = dual.gradient[sample] + dual.target[sample] + intercept
        if differs:
            copy(work.betas[machine], dual.beta)
            copy(work.gradient, dual.gradient)
            if by_active_set:
                restore(tableau, work.saved)
    return True
