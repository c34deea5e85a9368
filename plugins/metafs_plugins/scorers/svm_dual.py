"""The dual problem of one two-class SVM, and the check that every solution has to pass.

With targets y of +1 or -1 and beta = y * alpha: minimise beta' K beta / 2 - y' beta, with lower <= beta <= upper and
sum(beta) = 0. A sample that is not trained on has both bounds at 0. At the optimum, no sample whose beta can rise has a
lower gradient than one whose beta can fall, and the intercept is minus the value that parts the two.
"""

from typing import NamedTuple

import numpy as np

from metafs.api import Floats, Ints
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import (
    HUGE,
    greater,
    least,
    lesser,
    load,
    numbered,
    spread,
    store,
    tag_of,
    total,
    where,
)
from metafs_plugins.scorers._loops import eights, fours, ones
from metafs_plugins.scorers.svm_gram import Gram, need_row


class Dual(NamedTuple):
    target: Floats
    lower: Floats
    upper: Floats
    beta: Floats
    gradient: Floats  # K beta - y
    picked: Ints  # This and the next are work space for `add_rows`.
    weights: Floats


@step
def copy(source: Floats, destination: Floats) -> None:
    for at in eights(len(source)):
        store(destination, at, load(source, at))


@step
def fill(destination: Floats, value: float) -> None:
    for at in eights(len(destination)):
        store(destination, at, spread(value))


@step(forceinline=True)
def add_rows(sums: Floats, matrix: Floats, picked: Ints, weights: Floats, count: int) -> None:
    """sums += weights[:count] @ matrix[picked[:count]], four rows a pass."""
    for spare in range(3):
        picked[np.uint64(count + spare)], weights[np.uint64(count + spare)] = picked[0], 0.0
    for first in fours(count):
        four, weight = picked[first:], weights[first:]
        a, b, c, d, wa, wb, wc, wd = four[0], four[1], four[2], four[3], weight[0], weight[1], weight[2], weight[3]
        for at in eights(len(sums)):
            part = load(sums, at) + wa * load(matrix, (a, at)) + wb * load(matrix, (b, at))
            store(sums, at, part + wc * load(matrix, (c, at)) + wd * load(matrix, (d, at)))


@step
def set_bounds(dual: Dual, train: Floats, positive: float, negative: float) -> bool:
    """Bound the samples where `train` is 1 by their side's C. Returns whether beta lies within the bounds."""
    room = spread(0.0)
    for at in eights(len(train)):
        side, beta = load(dual.target, at) * load(train, at), load(dual.beta, at)
        lower, upper = lesser(side, 0.0) * negative, greater(side, 0.0) * positive
        store(dual.lower, at, lower)
        store(dual.upper, at, upper)
        room = lesser(room, lesser(beta - lower, upper - beta))
    return least(room) == 0


@step
def tidy(dual: Dual) -> bool:
    """Undo the rounding in beta's bounds and in its sum. Returns whether it then sums to 0."""
    sums = squares = roomiest = spread(0.0)
    for at in eights(len(dual.beta)):
        squares += load(dual.beta, at) * load(dual.beta, at)
    rounding = 1e-12 * total(squares) ** 0.5
    for at in eights(len(dual.beta)):
        beta, lower, upper = load(dual.beta, at), load(dual.lower, at), load(dual.upper, at)
        # A coefficient that misses its bound by rounding alone must not decide the intercept.
        beta = where(beta < lower + rounding, lower, where(beta > upper - rounding, upper, beta))
        sums += beta
        roomiest = lesser(roomiest, numbered(greater(lower - beta, beta - upper), at))
        store(dual.beta, at, beta)
    drift, room = total(sums), -least(roomiest)
    if 2 * abs(drift) < room:
        dual.beta[tag_of(room)] -= drift
        return True
    return abs(drift) <= 100 * rounding


@step
def refresh(dual: Dual, gram: Gram) -> None:
    """Compute the gradient from the kernel itself, free of a solver's rounding."""
    for at in eights(len(dual.beta)):
        store(dual.gradient, at, 0.0 - load(dual.target, at))
    betas, picked, weights, count = dual.beta, dual.picked, dual.weights, np.uint64(0)
    for sample in ones(len(betas)):
        weight = betas[sample]
        picked[count], weights[count] = sample, weight
        count += np.uint64(weight != 0)
    for support in ones(count):
        need_row(gram, picked[support])
    add_rows(dual.gradient, gram.rows, picked, weights, np.int64(count))


@step
def gap_and_intercept(dual: Dual) -> tuple[float, float]:
    """How far from optimal beta is, by LIBSVM's measure, and the intercept."""
    rising = falling = spread(HUGE)
    for at in eights(len(dual.beta)):
        beta, gradient = load(dual.beta, at), load(dual.gradient, at)
        rising = lesser(rising, where(beta < load(dual.upper, at), gradient, HUGE))
        falling = lesser(falling, where(beta > load(dual.lower, at), 0.0 - gradient, HUGE))
    lowest, highest = least(rising), -least(falling)
    return highest - lowest, -(highest + lowest) / 2
