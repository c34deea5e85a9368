"""The SVM's kernel matrix. A row is computed when it is first needed, so samples far from the margin cost little.

Both kernels come from squared distances. As the coefficients sum to 0, a constant less half the squared distance gives
the same machine as the dot product, and loses no digits to genes that are not centred.
"""

from math import factorial
from typing import Any, NamedTuple

import numpy as np

from metafs.api import Bools, Floats
from metafs.api.jit import step
from metafs_plugins.scorers._distances import add_square, measure, mirrors
from metafs_plugins.scorers._lanes import LANES, greater, load, power_of_two, spread, store, total, where
from metafs_plugins.scorers._loops import eights, fours, ones

_TAYLOR = tuple(1 / factorial(power) for power in range(12, -1, -1))
_ROUNDER = 1.5 * 2.0**52
_LOG_2 = 0.6931471805599453


class Gram(NamedTuple):
    values: Floats  # The subset's panels.
    size: int
    linear: bool
    gamma: float
    diagonal: float
    distances: Floats
    rows: Floats
    ready: Bools


@step(forceinline=True)
def _exp(x: Any) -> Any:
    """For x <= 0, to a relative error of 1e-14. The library's exp takes one number at a time."""
    x = greater(x, -100.0)
    halvings = x * (1 / _LOG_2) + _ROUNDER - _ROUNDER
    rest = x - halvings * _LOG_2
    series = spread(0.0)
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * power_of_two(halvings)


@step
def _measure_row(values: Floats, size: int, sample: int, row: Floats) -> None:
    ours = values[sample // LANES, :, sample % LANES]
    for block in ones(len(values)):
        a = b = c = d = spread(0.0)
        for gene in fours(size - 3):
            a = add_square(a, load(values, (block, gene, 0)) - ours[gene])
            b = add_square(b, load(values, (block, gene + 1, 0)) - ours[gene + 1])
            c = add_square(c, load(values, (block, gene + 2, 0)) - ours[gene + 2])
            d = add_square(d, load(values, (block, gene + 3, 0)) - ours[gene + 3])
        for rest in ones(size % 4):
            a = add_square(a, load(values, (block, size - 1 - rest, 0)) - ours[size - 1 - rest])
        store(row, block * LANES, a + b + (c + d))


@step
def _fill_row(gram: Gram, sample: int) -> None:
    row, distances, gamma, diagonal = gram.rows[sample], gram.distances, gram.gamma, gram.diagonal
    measured = mirrors(gram.values, gram.size, distances)
    if not measured:
        _measure_row(gram.values, gram.size, sample, row)
    for at in eights(len(row)):
        squares = load(distances, (at // LANES, sample, 0)) if measured else load(row, at)
        store(row, at, diagonal - 0.5 * squares if gram.linear else _exp(squares * -gamma))
    gram.ready[sample] = True


@step(forceinline=True)
def need_row(gram: Gram, sample: int) -> None:
    if not gram.ready[sample]:
        _fill_row(gram, sample)


@step
def measure_subset(values: Floats, size: int, linear: bool, distances: Floats, row: Floats) -> float:
    """Fill `distances` where that pays, and return the kernel's diagonal."""
    if mirrors(values, size, distances):
        for block in ones(len(values)):
            measure(values, size, block, distances)
    if not linear:
        return 1.0
    # Any positive diagonal would do, but one on the scale of the distances loses the fewest digits.
    _measure_row(values, size, np.int64(0), row)
    farthest = 1e-100
    for sample in ones(len(row)):
        farthest = row[sample] if row[sample] > farthest else farthest
    return farthest


@step
def scale_gamma(values: Floats, size: int, train: Floats) -> float:
    """scikit-learn's "scale": 1 / (genes x the variance of all values of the samples where `train` is 1)."""
    # Measured from one of the values, a constant has a variance of exactly 0.
    first = 0
    while not train[first]:
        first += 1
    origin = values[first // LANES, 0, first % LANES]
    samples = sums = squares = spread(0.0)
    for block in ones(len(values)):
        trained = load(train, block * LANES)
        samples += trained
        for gene in ones(size):
            value = where(trained > 0.0, load(values, (block, gene, 0)) - origin, 0.0)
            sums += value
            squares += value * value
    count = total(samples) * size
    variance = total(squares) / count - (total(sums) / count) ** 2
    return 1 / (size * variance) if variance > 1e-300 else 1.0
