"""What ridge and LDA share: scatter matrices, their solution for eight folds at once, and linear class scores.

A system is (rows, genes, LANES): a symmetric matrix, of which the lower triangle counts, then a right-hand side a row.
"""

from typing import Any, NamedTuple

import numpy as np

from metafs.api import Floats, Ints
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import LANES, aligned, load, spread, store
from metafs_plugins.scorers._loops import ones

# With more unknowns than this the arithmetic outweighs scikit-learn's overhead, and there is little left to gain.
LARGEST = 512


class Workspace(NamedTuple):
    genes: Ints
    system: Floats
    inverse_pivots: Floats
    unscaled: Floats  # the four rows being factored, before division by the pivots
    centred: Floats  # (genes, LANES) for eight test samples
    block: Floats  # (classes, LANES): their scores
    intercepts: Floats

    @classmethod
    def create(cls, genes: int, classes: int) -> "Workspace":
        # An odd row length spreads a column over the cache.
        size = max(min(genes, LARGEST), classes) | 1
        return cls(
            genes=np.empty(genes + 1, dtype=np.int64),
            system=aligned(size + classes, size, LANES),
            inverse_pivots=aligned(size, LANES),
            unscaled=aligned(4, size, LANES),
            centred=aligned(genes, LANES),
            block=aligned(classes, LANES),
            intercepts=np.empty(classes),
        )


def scatter_systems(X: Floats, y: Ints, centres: Floats, weights: Floats, sides: Floats, diagonal: Floats) -> Floats:
    """Systems (groups, rows, genes, LANES) of each model's weighted scatter about its class `centres`, plus `diagonal`.

    `weights` is (models, samples) and `sides` (models, right-hand sides, genes).
    """
    models, genes = len(weights), X.shape[1]
    systems = aligned(-(-models // LANES), genes + sides.shape[1], genes, LANES)
    along = np.arange(genes)
    # Spare lanes hold the identity.
    systems[-1, along, along] = 1.0
    stride = LANES if X.size < 2**15 else 1
    for first in range(0, models, stride):
        part = slice(first, min(first + stride, models))
        residuals = centres[part].take(y, axis=1)
        residuals -= X
        residuals *= np.sqrt(weights[part, :, None])
        scatter = residuals.transpose(0, 2, 1) @ residuals
        scatter[:, along, along] += diagonal[part]
        group, lane = divmod(first, LANES)
        lanes = systems[group, :, :, lane : lane + len(scatter)].transpose(2, 0, 1)
        lanes[:, :genes], lanes[:, genes:] = scatter, sides[part]
    return systems


@step
def gather(systems: Floats, group: int, genes: Ints, size: int, system: Floats) -> None:
    """Copy the rows and columns of the first `size` genes."""
    for row in ones(size):
        gene = genes[row]
        for column in ones(row + 1):
            store(system, (row, column, 0), load(systems, (group, gene, genes[column], 0)))
    for side in ones(systems.shape[1] - systems.shape[2]):
        for column in ones(size):
            store(system, (size + side, column, 0), load(systems, (group, systems.shape[2] + side, genes[column], 0)))


@step
def factor(system: Floats, size: int, sides: int, inverse_pivots: Floats, unscaled: Floats) -> None:
    """Cholesky without roots, L D L', in place and four rows at a time. A right-hand side b becomes (L D)^-1 b."""
    last = size + sides - 1
    for top in range(0, last + 1, 4):
        r0, r1, r2, r3 = top, min(top + 1, last), min(top + 2, last), min(top + 3, last)
        for column in ones(min(top + 4, size)):
            a, b = load(system, (r0, column, 0)), load(system, (r1, column, 0))
            c, d = load(system, (r2, column, 0)), load(system, (r3, column, 0))
            for earlier in ones(column):
                multiplier = load(system, (column, earlier, 0))
                a -= load(unscaled, (0, earlier, 0)) * multiplier
                b -= load(unscaled, (1, earlier, 0)) * multiplier
                c -= load(unscaled, (2, earlier, 0)) * multiplier
                d -= load(unscaled, (3, earlier, 0)) * multiplier
            store(unscaled, (0, column, 0), a)
            store(unscaled, (1, column, 0), b)
            store(unscaled, (2, column, 0), c)
            store(unscaled, (3, column, 0), d)
            if column >= top:
                store(inverse_pivots, (column, 0), 1.0 / load(unscaled, (column - top, column, 0)))
            inverse = load(inverse_pivots, (column, 0))
            store(system, (r0, column, 0), a * inverse)
            store(system, (r1, column, 0), b * inverse)
            store(system, (r2, column, 0), c * inverse)
            store(system, (r3, column, 0), d * inverse)


@step
def substitute(system: Floats, size: int, sides: int) -> None:
    """After `factor`, turn each right-hand side into its solution."""
    for row in range(size - 1, 0, -1):
        for side in range(size, size + sides):
            known = load(system, (side, row, 0))
            for column in ones(row):
                store(
                    system, (side, column, 0), load(system, (side, column, 0)) - known * load(system, (row, column, 0))
                )


@step(forceinline=True)
def centre(values: Floats, start: int, centres: Floats, model: int, genes: Ints, size: int, centred: Floats) -> None:
    """The eight test samples from `start` on, less the model's centre."""
    for position in ones(size):
        gene = genes[position]
        store(centred, (position, 0), load(values, (gene, start)) - centres[model, gene])


@step(forceinline=True)
def project(centred: Floats, size: int, solutions: Floats, row: int, lane: int) -> Any:
    """Eight centred samples times one lane's solution."""
    total = spread(0.0)
    for position in ones(size):
        total += load(centred, (position, 0)) * solutions[row, position, lane]
    return total
