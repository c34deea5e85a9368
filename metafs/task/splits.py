"""Stratified splits that keep groups whole and adapt to small classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metafs.api import Folds, Ints
from metafs.errors import MetafsError


def folds_from(splits: Iterable[tuple[ArrayLike, ArrayLike]], samples: int) -> Folds:
    """A user's splits, checked."""
    pairs = [(np.asarray(train), np.asarray(test)) for train, test in splits]
    if not pairs or any(not train.size or not test.size for train, test in pairs):
        raise MetafsError("cv must give at least one split, each with training and test samples.")
    if any(train.dtype != bool and len(np.unique(train)) < len(train) for train, _ in pairs):
        raise MetafsError("cv repeats a sample within one training set, which is not supported.")
    return Folds.from_splits(pairs, samples)


def make_folds(cv: Any, y: Ints, groups: Ints | None, rng: np.random.Generator) -> Folds:
    """Folds for a number of folds, "loo", a held-out share, a scikit-learn splitter or a list of splits."""
    if hasattr(cv, "split") and not isinstance(cv, str):
        return folds_from(cv.split(np.zeros((len(y), 1)), y, groups), len(y))
    if not isinstance(cv, str | int | float):
        return folds_from(cv, len(y))
    units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    count = units.max() + 1
    if count < 2:
        raise MetafsError("Too few samples to cross-validate: all of a training set is one sample or one group.")
    if isinstance(cv, str):
        tests = [units == unit for unit in range(count)]
    elif isinstance(cv, float):
        tests = [_deal(y, units, np.array([cv, 1 - cv]), rng) == 0]
    else:
        fold_of = _deal(y, units, np.full(min(cv, count), 1 / min(cv, count)), rng)
        tests = [fold_of == fold for fold in np.unique(fold_of)]
    return Folds.from_splits([(~test, test) for test in tests], len(y))


def _deal(y: Ints, units: Ints, shares: np.ndarray, rng: np.random.Generator) -> Ints:
    """Each sample's part: whole units go, largest first, to the part that is shortest of their classes.

    scikit-learn's stratified splitters refuse when every class is smaller than the number of folds.
    """
    holds = np.zeros((units.max() + 1, y.max() + 1))
    np.add.at(holds, (units, y), 1)
    order = rng.permutation(len(holds))
    order = order[np.lexsort((holds[order].argmax(axis=1), -holds[order].sum(axis=1)))]
    if len(holds) == len(y) and np.ptp(shares) == 0:  # single samples and equal parts: the rule below deals in turn
        return (np.argsort(order) % len(shares))[units]
    weight = 1 / np.maximum(holds.sum(axis=0), 1)
    filled = np.zeros((len(shares), holds.shape[1]))
    part_of = np.empty(len(holds), dtype=np.int64)
    for dealt, unit in enumerate(order):
        sizes = filled.sum(axis=1)
        crowding = (filled + holds[unit] / 2) @ (holds[unit] * weight) / shares
        if len(order) - dealt <= np.count_nonzero(sizes == 0):
            crowding[sizes > 0] = np.inf
        part_of[unit] = np.lexsort((sizes / shares, crowding.round(9)))[0]
        filled[part_of[unit]] += holds[unit]
    return part_of[units]
