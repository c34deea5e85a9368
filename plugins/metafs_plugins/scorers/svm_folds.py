"""Decision values of every two-class machine in every fold: train once, then adjust the solution to each fold."""

from typing import NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.api.jit import step
from metafs_plugins.scorers._distances import make_distances
from metafs_plugins.scorers._lanes import LANES, aligned, flags_from, padded, store, where
from metafs_plugins.scorers._loops import ones
from metafs_plugins.scorers._records import by_address
from metafs_plugins.scorers.svm_active import solve_active, updates_needed
from metafs_plugins.scorers.svm_dual import Dual, copy, fill, gap_and_intercept, refresh, set_bounds, tidy
from metafs_plugins.scorers.svm_gram import Gram, measure_subset, scale_gamma
from metafs_plugins.scorers.svm_smo import solve_smo
from metafs_plugins.scorers.svm_tableau import Tableau, freeze, make_tableau, restart, thaw

FIXED, AUTO, SCALE, LINEAR = range(4)
_EXACT = 1e-5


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
    distances: Floats
    rows: Floats
    ready: Bools
    betas: Floats  # Each machine's solution to start from.
    gradient: Floats
    train: Floats
    spare: Floats


def make_workspace(samples: int, machines: int) -> Workspace:
    width = padded(samples)
    updates = updates_needed(samples)
    terms = max(width, updates) + 4

    target, lower, upper, beta, gradient = aligned(5, width)
    dual = Dual(target, lower, upper, beta, gradient, np.zeros(terms, np.int64), aligned(terms))
    rows, ready = aligned(width, width), np.zeros(width, np.bool_)
    return Workspace(
        dual,
        make_tableau(updates, width),
        make_distances(samples),
        rows,
        ready,
        aligned(machines, width),
        *aligned(3, width),
    )


# Numba optimises a function again with each of its callers, so the outer layers are merged before that.
@step(inline="always")
def decide(problem: Problem, work: Workspace, values: Floats, size: int, decisions: Floats) -> bool:
    """Fill `decisions` (tested, machine) for the subset in `values`. Returns False if a solver did not converge."""
    folds, gamma = len(problem.bounds) - 1, 1 / size if problem.kernel == AUTO else problem.gamma
    linear = problem.kernel == LINEAR
    diagonal = measure_subset(values, size, linear, work.distances, work.spare)
    for machine in ones(len(problem.targets)):
        fill(work.betas[machine], 0.0)
    # Under "scale" each fold has its own kernel, and passes only its coefficients on to the next.
    together = 1 if problem.kernel == SCALE else folds
    for first in range(0, folds, together):
        if problem.kernel == SCALE:
            _unpack(problem.train, first, work.train)
            gamma = scale_gamma(values, size, work.train)
        for sample in ones(len(work.ready)):
            work.ready[sample] = False
        gram = by_address(Gram(values, size, linear, gamma, diagonal, work.distances, work.rows, work.ready))
        for machine in ones(len(problem.targets)):
            if not _run_machine(problem, work, gram, machine, first, together, decisions):
                return False
    return True


@step(inline="always")
def _run_machine(
    problem: Problem, work: Workspace, gram: Gram, machine: int, first: int, folds: int, decisions: Floats
) -> bool:
    """Solve the union of some folds' training sets, then each fold from there."""
    dual, tableau, start = work.dual, work.tableau, work.betas[machine]
    union = first if folds == 1 else len(problem.costs) - 1
    copy(problem.targets[machine], dual.target)
    copy(start, dual.beta)
    exact = True
    for turn in range(-1 if folds > 1 else 0, folds):
        fold = union if turn < 0 else first + turn
        if not problem.costs[fold, machine, 0]:
            continue
        if fold == union:
            restart(tableau.live, dual, gram)
        _unpack(problem.train, fold, work.train)
        within = set_bounds(dual, work.train, problem.costs[fold, machine, 0], problem.costs[fold, machine, 1])
        gap, intercept = gap_and_intercept(dual)
        # Leaving out samples that are not support vectors changes nothing.
        moves = fold == union or not within or not gap < (_EXACT if exact else problem.smo_tolerance)
        if moves:
            if exact and fold != union:
                thaw(tableau)
            solved = exact and solve_active(tableau, dual, gram, work.spare) and tidy(dual)
            if solved:
                refresh(dual, gram)
                gap, intercept = gap_and_intercept(dual)
            if not (solved and gap < _EXACT):
                exact = exact and fold != union
                if not solve_smo(dual, gram, problem.smo_tolerance, problem.smo_steps):
                    return False
                gap, intercept = gap_and_intercept(dual)
        for output in range(problem.bounds[fold], problem.bounds[fold + 1] if turn >= 0 else 0):
            sample = problem.tested[output]
            decisions[output, machine] = dual.gradient[sample] + dual.target[sample] + intercept
        if fold == union:
            copy(dual.beta, start)
            copy(dual.gradient, work.gradient)
            if exact and folds > 1:
                freeze(tableau)
        elif moves:
            copy(start, dual.beta)
            copy(work.gradient, dual.gradient)
    return True


@step(forceinline=True)
def _unpack(bits: np.ndarray, fold: int, train: Floats) -> None:
    for block in ones(bits.shape[1]):
        store(train, block * LANES, where(flags_from(bits[fold, block]), 1.0, 0.0))
