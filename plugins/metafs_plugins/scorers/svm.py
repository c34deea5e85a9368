"""`SVC` and `OneVsRestClassifier(SVC)` with an RBF or linear kernel: which machines to train, and how they vote."""

from itertools import combinations
from math import comb
from numbers import Real
from typing import Any

import numpy as np

from metafs.api import UNSOLVED, Bools, Floats, Folds, Ints, Scorer
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._lanes import aligned, padded
from metafs_plugins.scorers._loops import ones
from metafs_plugins.scorers._panels import KernelScorer, Panels, make_panels, pack, safe_from_overflow
from metafs_plugins.scorers._records import by_address
from metafs_plugins.scorers.svm_folds import AUTO, FIXED, LINEAR, SCALE, Problem, Workspace, decide, make_workspace

MAX_SAMPLES = 6_000  # The kernel matrix and the tableau then take up to 288 MB each.
# A machine for a pair of classes works on rows of all the samples, so past this size scikit-learn is quicker.
MAX_PAIRS_BY_SAMPLES = 250_000
SMO_STEPS = 5_000_000
_REST = -1


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    against_rest = type(estimator).__name__ == "OneVsRestClassifier"
    svc = estimator.estimator if against_rest else estimator
    if not type(svc).__module__.startswith("sklearn.") or type(svc).__name__ != "SVC" or not _implements(svc):
        return None
    classes = int(y.max()) + 1
    if classes < 2 or len(X) > MAX_SAMPLES or not safe_from_overflow(X):
        return None
    if not against_rest and comb(classes, 2) * len(X) > MAX_PAIRS_BY_SAMPLES:
        return None
    if svc.decision_function_shape != "ovr" and (svc.break_ties or (classes > 2 and not against_rest)):
        return None
    counts = np.array([np.bincount(y[train], minlength=classes) for train in folds.train])
    if isinstance(svc.class_weight, dict):
        labels = range(2 if against_rest else classes)
        if not counts.all() or not all(key in labels and _positive(value) for key, value in svc.class_weight.items()):
            return None
    return _scorer(svc, against_rest, X, y, folds, counts)


def _positive(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1e30


def _implements(svc: Any) -> bool:
    return (
        svc.kernel in ("rbf", "linear")
        and _positive(svc.C)
        and (svc.gamma in ("scale", "auto") or _positive(svc.gamma))
        and (svc.class_weight in (None, "balanced") or isinstance(svc.class_weight, dict))
        and getattr(svc, "probability", False) in (False, "deprecated")
        # An SVM that is stopped early is not the optimum, which is what the kernels find.
        and svc.max_iter == -1
        and _positive(svc.tol)
        and svc.tol <= 1e-3
    )


def _costs(svc: Any, against_rest: bool, pairs: Ints, counts: Ints) -> Floats:
    """C for each (fold, machine, side), from the class counts of each training set."""
    samples = counts.sum(axis=1)[:, None, None]
    sides = counts[:, pairs]
    sides = np.where(pairs == _REST, samples - sides[..., :1], sides)
    weights: Any = 1.0
    if svc.class_weight == "balanced":
        classes = 2 if against_rest else np.count_nonzero(counts, axis=1)[:, None, None]
        weights = samples / (classes * np.maximum(sides, 1))
    elif svc.class_weight:
        labels = [(1, 0)] if against_rest else pairs
        weights = np.array([[svc.class_weight.get(label, 1.0) for label in pair] for pair in labels])
    return np.ascontiguousarray(float(svc.C) * weights * np.ones(2) * sides.all(axis=2, keepdims=True))


def _scorer(svc: Any, against_rest: bool, X: Floats, y: Ints, folds: Folds, counts: Ints) -> Scorer:
    classes = counts.shape[1]
    # Each machine's positive and negative class.
    pairs = np.array([(second, first) for first, second in combinations(range(classes), 2)])
    if against_rest and classes > 2:
        pairs = np.array([(label, _REST) for label in range(classes)])
    targets = aligned(len(pairs), padded(len(y)))
    targets[:, : len(y)] = np.where(y == pairs[:, :1], 1, np.where((y == pairs[:, 1:]) | (pairs[:, 1:] < 0), -1, 0))
    union = folds.train.any(axis=0)
    problem = Problem(
        targets=targets,
        costs=_costs(svc, against_rest, pairs, np.vstack([counts, np.bincount(y[union], minlength=classes)])),
        train=np.ascontiguousarray(np.packbits(np.vstack([folds.train, union]), axis=1, bitorder="little")),
        tested=folds.tested.astype(np.int64),
        bounds=folds.bounds.astype(np.int64),
        kernel=LINEAR if svc.kernel == "linear" else {"scale": SCALE, "auto": AUTO}.get(svc.gamma, FIXED),
        gamma=0.0 if isinstance(svc.gamma, str) else float(svc.gamma),
        smo_tolerance=float(svc.tol) / 2,
        smo_steps=SMO_STEPS,
    )
    return KernelScorer(
        _predict,
        len(folds.tested),
        classes,
        make_panels(X, np.arange(len(y), dtype=np.int64)),
        problem,
        make_workspace(len(y), len(pairs)),
        pairs,
        counts > 0,
        against_rest or bool(svc.break_ties),
        np.zeros((len(folds.tested), len(pairs))),
        np.zeros((2, classes)),
    )


@kernel(_nrt=False)
def _predict(
    masks: Bools,
    labels: Ints,
    scores: Floats,
    panels: Panels,
    problem: Problem,
    work: Workspace,
    pairs: Ints,
    present: Bools,
    by_score: bool,
    decisions: Floats,
    tallies: Floats,
) -> None:
    votes, score = tallies[0], tallies[1]
    for subset in ones(len(masks)):
        solved = decide(problem, by_address(work), panels.values, pack(panels, masks, subset), decisions)
        for fold in ones(len(present)):
            for output in range(problem.bounds[fold], problem.bounds[fold + 1]):
                _tally(decisions[output], pairs, present[fold], votes, score)
                merit, winner = score if by_score else votes, 0
                for label in ones(len(merit)):
                    if merit[label] > merit[winner]:
                        winner = label
                    if len(scores):
                        scores[subset, output, label] = score[label]
                labels[subset, output] = winner if solved else UNSOLVED


@step(forceinline=True)
def _tally(decisions: Floats, pairs: Ints, present: Bools, votes: Floats, score: Floats) -> None:
    """One sample's votes and `decision_function`, among the classes that its training fold has."""
    classes = 0
    for label in ones(len(present)):
        classes += present[label]
        votes[label] = score[label] = 0.0 if present[label] else -np.inf
    for machine in ones(len(pairs) if classes > 1 else 0):
        positive, negative, decision = pairs[machine, 0], pairs[machine, 1], decisions[machine]
        if negative == _REST:
            score[positive] += decision
        elif present[positive] and present[negative]:
            votes[positive if decision >= 0 else negative] += 1
            score[positive] += decision
            score[negative] -= decision
    for label in ones(len(present)):
        if present[label] and classes == 1:
            score[label] = 1.0
        elif present[label] and classes > 2 and pairs[0, 1] != _REST:
            score[label] = votes[label] + score[label] / (3 * (abs(score[label]) + 1))
