"""The SVM's kernel matrix. A row is computed when it is first needed, so samples far from the margin cost little."""

from math import factorial
from typing import Any, NamedTuple

from metafs.api import Bools, Floats
from metafs_plugins.scorers._jit import step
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


@step(forceinline=True)
def _term(linear: bool, theirs: Any, ours: float) -> Any:
    return theirs * ours if linear else (theirs - ours) * (theirs - ours)


@step
def _fill_row(values: Floats, size: int, linear: bool, gamma: float, rows: Floats, sample: int) -> None:
    home, lane = sample // LANES, sample % LANES
    for block in ones(len(values)):
        a = b = c = d = spread(0.0)
        for gene in fours(size - 3):
            a += _term(linear, load(values, (block, gene, 0)), values[home, gene, lane])
            b += _term(linear, load(values, (block, gene + 1, 0)), values[home, gene + 1, lane])
            c += _term(linear, load(values, (block, gene + 2, 0)), values[home, gene + 2, lane])
            d += _term(linear, load(values, (block, gene + 3, 0)), values[home, gene + 3, lane])
        for rest in ones(size % 4):
            gene = size - 1 - rest
            a += _term(linear, load(values, (block, gene, 0)), values[home, gene, lane])
        store(rows, (sample, block * LANES), a + b + (c + d))
    for at in eights(rows.shape[1]):
        sums = load(rows, (sample, at))
        # A constant changes no solution, as the coefficients sum to 0, and it keeps the diagonal positive.
        store(rows, (sample, at), sums + 1.0 if linear else _exp(sums * -gamma))


@step(forceinline=True)
def need_row(gram: Gram, sample: int) -> None:
    if not gram.ready[sample]:
        _fill_row(gram.values, gram.size, gram.linear, gram.gamma, gram.rows, sample)
        gram.ready[sample] = True


@step
def fill_diagonal(gram: Gram, diagonal: Floats) -> None:
    for block in ones(len(gram.values)):
        sums = spread(1.0)
        for gene in ones(gram.size if gram.linear else 0):
            value = load(gram.values, (block, gene, 0))
            sums += value * value
        store(diagonal, block * LANES, sums)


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
