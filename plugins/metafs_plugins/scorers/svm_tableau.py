"""The kernel matrix, swept on the intercept and on the free samples (those on the margin).

Raising a bound sample's beta by t, with the free samples kept on the margin, changes their beta by -t times its row of
the tableau, and every other sample's residual by +t times it. The tableau is never formed: a sweep is a rank-one
update, and a row is the kernel's row plus the updates so far. Once `freeze` has fixed a trained solution, its rows are
kept as they are needed, and each fold stacks only its own few updates on them.
"""

from typing import NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import aligned, load, store
from metafs_plugins.scorers._loops import eights, ones
from metafs_plugins.scorers.svm_dual import Dual, add_rows, copy, fill, refresh
from metafs_plugins.scorers.svm_gram import Gram, need_row

UPDATES, FREE, STACKED = range(3)
SINGULAR = 1e-13


class Sweeps(NamedTuple):
    updates: Floats
    factors: Floats
    counts: Ints  # Of UPDATES and FREE samples; and whether the updates are STACKED on the frozen ones.
    free: Floats  # 1 or 0 for each sample, like the next.
    unswept: Floats
    residual: Floats  # The gradient plus the intercept, which is 0 for free samples.


class Tableau(NamedTuple):
    live: Sweeps
    frozen: Sweeps
    frozen_rows: Floats
    frozen_ready: Bools
    order: Ints


def make_tableau(updates: int, width: int) -> Tableau:
    live, frozen = (
        Sweeps(aligned(updates, width), aligned(updates), np.zeros(3, np.int64), *aligned(3, width)) for _ in range(2)
    )
    return Tableau(live, frozen, aligned(width, width), np.zeros(width, np.bool_), np.zeros(width + 1, np.int64))


@step(forceinline=True)
def _swept_row(sweeps: Sweeps, dual: Dual, source: Floats, sample: int, row: Floats) -> None:
    updates, factors, unswept, picked, weights = (
        sweeps.updates,
        sweeps.factors,
        sweeps.unswept,
        dual.picked,
        dual.weights,
    )
    own = unswept[sample]
    for at in eights(len(row)):
        store(row, at, load(source, (sample, at)) * load(unswept, at) * own)
    used = np.uint64(0)
    for update in ones(sweeps.counts[UPDATES]):
        weight = updates[update, np.uint64(sample)] * factors[update]
        picked[used], weights[used] = update, weight
        used += np.uint64(weight != 0)
    add_rows(row, updates, picked, weights, np.int64(used))


@step
def tableau_row(tableau: Tableau, dual: Dual, gram: Gram, sample: int, row: Floats) -> None:
    need_row(gram, sample)
    stacked = tableau.live.counts[STACKED]
    if stacked and not tableau.frozen_ready[sample]:
        _swept_row(tableau.frozen, dual, gram.rows, sample, tableau.frozen_rows[sample])
        tableau.frozen_ready[sample] = True
    _swept_row(tableau.live, dual, tableau.frozen_rows if stacked else gram.rows, sample, row)


@step
def sweep(live: Sweeps, sample: int) -> None:
    """Make a bound sample free, or a free one bound. Its row must be in the next place of `updates`."""
    updates, count, column = live.updates, np.uint64(live.counts[UPDATES]), np.uint64(sample)
    # The new update holds all of the sample's row and column.
    for update in ones(count):
        updates[update, column] = 0.0
    live.unswept[column] = live.residual[column] = 0.0
    live.factors[count] = -1 / updates[count, column]
    change = -1 if live.free[column] else 1
    updates[count, column] = -change
    live.free[column] += change
    live.counts[FREE] += change
    live.counts[UPDATES] += 1


@step
def restart(live: Sweeps, dual: Dual, gram: Gram) -> None:
    """Take up a beta from another kernel or none, with no sample free."""
    refresh(dual, gram)
    copy(dual.gradient, live.residual)
    fill(live.free, 0.0)
    live.counts[FREE] = live.counts[UPDATES] = 0


@step
def anchor(live: Sweeps, gram: Gram, sample: int) -> None:
    """Start again from the kernel with one free sample, which sets the intercept."""
    need_row(gram, sample)
    diagonal, shift = gram.diagonal, live.residual[sample]
    fill(live.free, 0.0)
    fill(live.unswept, 1.0)
    live.counts[UPDATES] = live.counts[FREE] = live.counts[STACKED] = 0
    for at in eights(len(live.free)):
        store(live.residual, at, load(live.residual, at) - shift)
        store(live.updates, (0, at), load(gram.rows, (sample, at)))
        store(live.updates, (1, at), 1.0 - load(gram.rows, (sample, at)) * (1 / diagonal))
    sweep(live, sample)
    live.updates[1, sample], live.factors[1] = 1 / diagonal, diagonal
    live.counts[UPDATES] = 2


@step
def compact(tableau: Tableau, dual: Dual, gram: Gram) -> None:
    """Sweep the free samples afresh, which drops the updates of those that came and went."""
    live, count = tableau.live, 0
    for sample in ones(len(live.free)):
        tableau.order[count] = sample
        count += live.free[sample] != 0
    anchor(live, gram, tableau.order[0])
    for position in ones(count - 1):
        sample, row = tableau.order[position + 1], live.updates[live.counts[UPDATES]]
        tableau_row(tableau, dual, gram, sample, row)
        if row[sample] > SINGULAR * gram.diagonal:
            sweep(live, sample)


@step
def freeze(tableau: Tableau) -> None:
    live, frozen = tableau.live, tableau.frozen
    for update in ones(live.counts[UPDATES]):
        copy(live.updates[update], frozen.updates[update])
        frozen.factors[update] = live.factors[update]
    copy(live.free, frozen.free)
    copy(live.unswept, frozen.unswept)
    copy(live.residual, frozen.residual)
    frozen.counts[UPDATES], frozen.counts[FREE] = live.counts[UPDATES], live.counts[FREE]
    for sample in ones(len(live.free)):
        tableau.frozen_ready[sample] = False


@step
def thaw(tableau: Tableau) -> None:
    """Go back to the frozen solution."""
    live, frozen = tableau.live, tableau.frozen
    copy(frozen.free, live.free)
    copy(frozen.residual, live.residual)
    fill(live.unswept, 1.0)
    live.counts[UPDATES], live.counts[FREE], live.counts[STACKED] = 0, frozen.counts[FREE], 1
