"""The kernel matrix, swept on the intercept and on the free samples (those on the margin).

Raising a bound sample's beta by t, with the free samples kept on the margin, changes their beta by -t times its row of
the tableau, and every other sample's residual by +t times it. The tableau is never formed: a sweep is a rank-one
update, and a row is the kernel's row less the updates so far.
"""

from typing import NamedTuple

from metafs.api import Floats, Ints
from metafs_plugins.scorers._jit import step
from metafs_plugins.scorers._lanes import LANES, load, store
from metafs_plugins.scorers.svm_dual import Dual, add_rows, copy, fill
from metafs_plugins.scorers.svm_gram import Gram, need_row

UPDATES, FREE, INTACT = range(3)
SINGULAR = 1e-13


class Tableau(NamedTuple):
    updates: Floats
    factors: Floats
    swept: Ints  # The sample of each update.
    counts: Ints  # Of UPDATES, of FREE samples, and of updates that are INTACT since `save`.
    free: Floats  # 1 or 0 for each sample, like the next.
    unswept: Floats
    residual: Floats  # The gradient plus the intercept, which is 0 for free samples.


@step
def tableau_row(tableau: Tableau, dual: Dual, gram: Gram, sample: int, row: Floats) -> None:
    need_row(gram, sample)
    unswept, count = tableau.unswept[sample], tableau.counts[UPDATES]
    for at in range(0, len(row), LANES):
        store(row, at, load(gram.rows, (sample, at)) * load(tableau.unswept, at) * unswept)
    used = 0
    for update in range(count):
        weight = tableau.updates[update, sample] * tableau.factors[update]
        dual.picked[used], dual.weights[used] = update, weight
        used += weight != 0
    add_rows(row, tableau.updates, dual.picked, dual.weights, used)


@step
def sweep(tableau: Tableau, sample: int) -> None:
    """Make a bound sample free, or a free one bound. Its row must be in the next place of `updates`."""
    count = tableau.counts[UPDATES]
    # The new update holds all of the sample's row and column.
    for update in range(count):
        tableau.updates[update, sample] = 0.0
    tableau.unswept[sample] = tableau.residual[sample] = 0.0
    tableau.factors[count], tableau.swept[count] = -1 / tableau.updates[count, sample], sample
    change = -1 if tableau.free[sample] else 1
    tableau.updates[count, sample] = -change
    tableau.free[sample] += change
    tableau.counts[FREE] += change
    tableau.counts[UPDATES] += 1


@step
def anchor(tableau: Tableau, gram: Gram, sample: int) -> None:
    """Start again with one free sample, which sets the intercept."""
    need_row(gram, sample)
    diagonal, shift = gram.rows[sample, sample], tableau.residual[sample]
    fill(tableau.free, 0.0)
    fill(tableau.unswept, 1.0)
    tableau.counts[UPDATES] = tableau.counts[FREE] = tableau.counts[INTACT] = 0
    for at in range(0, len(tableau.free), LANES):
        store(tableau.residual, at, load(tableau.residual, at) - shift)
        store(tableau.updates, (0, at), load(gram.rows, (sample, at)))
        store(tableau.updates, (1, at), 1.0 - load(gram.rows, (sample, at)) * (1 / diagonal))
    sweep(tableau, sample)
    tableau.updates[1, sample], tableau.factors[1] = 1 / diagonal, diagonal
    tableau.counts[UPDATES] = 2


@step
def compact(tableau: Tableau, dual: Dual, gram: Gram) -> None:
    """Sweep the free samples afresh, which drops the updates of those that came and went."""
    count = 0
    for sample in range(len(tableau.free)):
        tableau.swept[count + 1] = sample
        count += tableau.free[sample] != 0
    anchor(tableau, gram, tableau.swept[1])
    for position in range(2, count + 1):
        sample, row = tableau.swept[position], tableau.updates[tableau.counts[UPDATES]]
        tableau_row(tableau, dual, gram, sample, row)
        if row[sample] > SINGULAR * gram.rows[sample, sample]:
            sweep(tableau, sample)


@step(forceinline=True)
def _copy_summary(source: Tableau, destination: Tableau, first_update: int) -> None:
    for update in range(first_update, source.counts[UPDATES]):
        copy(source.updates[update], destination.updates[update])
        destination.factors[update] = source.factors[update]
    copy(source.free, destination.free)
    copy(source.unswept, destination.unswept)
    copy(source.residual, destination.residual)
    destination.counts[UPDATES], destination.counts[FREE] = source.counts[UPDATES], source.counts[FREE]


@step
def save(tableau: Tableau, saved: Tableau) -> None:
    _copy_summary(tableau, saved, 0)
    tableau.counts[INTACT] = tableau.counts[UPDATES]


@step
def restore(tableau: Tableau, saved: Tableau) -> None:
    """Undo everything since `save`. In the intact updates, only the columns of samples swept since then differ."""
    intact = tableau.counts[INTACT]
    for later in range(intact, tableau.counts[UPDATES]):
        sample = tableau.swept[later]
        for update in range(intact):
            tableau.updates[update, sample] = saved.updates[update, sample]
    _copy_summary(saved, tableau, intact)
    tableau.counts[INTACT] = tableau.counts[UPDATES]
