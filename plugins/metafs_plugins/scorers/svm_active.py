"""A primal active-set solver for the dual problem, which ends at the exact optimum.

As in Cauwenberghs and Poggio (2000), one coefficient moves at a time while the free samples stay on the margin. A fold
starts from the solution on all training samples and drives the coefficients of the samples it lacks to 0. A duplicate
of a free sample has no curvature, so it meets a bound and the margin system never turns singular.
"""

from metafs.api import Floats
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import (
    HUGE,
    LANES,
    any_of,
    greater,
    least,
    lesser,
    load,
    numbered,
    spread,
    store,
    tag_of,
    where,
)
from metafs_plugins.scorers._loops import eights, ones
from metafs_plugins.scorers.svm_dual import Dual, copy
from metafs_plugins.scorers.svm_gram import Gram
from metafs_plugins.scorers.svm_tableau import (
    FREE,
    SINGULAR,
    UPDATES,
    Sweeps,
    Tableau,
    anchor,
    compact,
    sweep,
    tableau_row,
)

_TOLERANCE = 1e-7
_MAX_FREE = 256
_SPARE_UPDATES = 24


def updates_needed(samples: int) -> int:
    return 3 * min(samples, _MAX_FREE) + 2 * _SPARE_UPDATES


@step
def solve_active(tableau: Tableau, dual: Dual, gram: Gram, row: Floats) -> bool:
    """Optimise from a beta that sums to 0 but may lie outside the bounds. Returns False on giving up."""
    live = tableau.live
    for at in eights(len(row)):
        if any_of((load(live.free, at) > 0.0) & _outside(dual, at)):
            for sample in range(at, at + LANES):
                if live.free[sample] and _clipped(dual, sample) != dual.beta[sample]:
                    _bind(tableau, dual, gram, sample)
    at = 0
    for _ in ones(20 * len(row) + 200):
        if _suits_smo(live, len(row), gram.diagonal):
            return False
        if live.counts[UPDATES] > 2 * live.counts[FREE] + _SPARE_UPDATES and live.counts[FREE]:
            compact(tableau, dual, gram)
        while at < len(row) and not any_of(_outside(dual, at)):
            at += LANES
        if at < len(row):
            sample = at
            while _clipped(dual, sample) == dual.beta[sample]:
                sample += 1
            goal = _clipped(dual, sample)
        else:
            sample = _worst_violator(live.residual, dual)
            if sample < 0:
                return True
            goal = dual.upper[sample] if live.residual[sample] < 0 else dual.lower[sample]
        if live.counts[FREE]:
            _drive(tableau, dual, gram, row, sample, goal, at < len(row))
        elif not _anchor_against(live, dual, gram, goal > dual.beta[sample]):
            return False
    return False


@step(forceinline=True)
def _suits_smo(live: Sweeps, samples: int, diagonal: float) -> bool:
    """A step here costs the samples times the free samples, and one of SMO the samples alone.

    SMO needs few steps where the kernel is well conditioned, which shows as a large pivot with many samples free.
    """
    if samples <= _MAX_FREE or live.counts[FREE] < 32 or not live.counts[UPDATES]:
        return live.counts[FREE] > _MAX_FREE
    pivot = -1 / live.factors[live.counts[UPDATES] - 1]
    return live.counts[FREE] > _MAX_FREE or pivot > 0.2 * diagonal


@step(forceinline=True)
def _outside(dual: Dual, at: int) -> object:
    beta = load(dual.beta, at)
    return (beta < load(dual.lower, at)) | (beta > load(dual.upper, at))


@step(forceinline=True)
def _clipped(dual: Dual, sample: int) -> float:
    beta, lower, upper = dual.beta[sample], dual.lower[sample], dual.upper[sample]
    return lower if beta < lower else upper if beta > upper else beta


@step(forceinline=True)
def _worst_violator(residuals: Floats, dual: Dual) -> int:
    worst = spread(0.0)
    for at in eights(len(residuals)):
        beta, residual = load(dual.beta, at), load(residuals, at)
        rising = where(beta < load(dual.upper, at), residual, 1.0)
        falling = where(beta > load(dual.lower, at), 0.0 - residual, 1.0)
        worst = lesser(worst, numbered(lesser(rising, falling), at))
    violation = least(worst)
    return tag_of(violation) if violation < -_TOLERANCE else -1


@step
def _anchor_against(live: Sweeps, dual: Dual, gram: Gram, rising: bool) -> bool:
    """With no free sample left, free the one that gains most by moving against a coefficient that is `rising`."""
    best = spread(HUGE)
    for at in eights(len(dual.beta)):
        beta, residual = load(dual.beta, at), load(live.residual, at)
        movable = beta > load(dual.lower, at) if rising else beta < load(dual.upper, at)
        cost = where(movable, 0.0 - residual if rising else residual, HUGE)
        best = lesser(best, numbered(where(_outside(dual, at), HUGE, cost), at))
    if not least(best) < HUGE / 2:
        return False
    anchor(live, gram, tag_of(least(best)))
    return True


@step
def _bind(tableau: Tableau, dual: Dual, gram: Gram, sample: int) -> None:
    live = tableau.live
    if live.counts[FREE] == 1:
        live.free[sample] = live.counts[FREE] = 0
    else:
        tableau_row(tableau, dual, gram, sample, live.updates[live.counts[UPDATES]])
        sweep(live, sample)


@step(forceinline=True)
def _first_blocker(free: Floats, dual: Dual, row: Floats, direction: float) -> float:
    """How far the driven coefficient can move until a free one meets its bound, tagged with that sample."""
    nearest = spread(HUGE)
    for at in eights(len(row)):
        rate, beta = load(row, at) * load(free, at) * -direction, load(dual.beta, at)
        room = where(rate > 0.0, load(dual.upper, at) - beta, beta - load(dual.lower, at))
        speed = greater(rate, 0.0 - rate)
        nearest = lesser(nearest, numbered(where(speed > 1e-11, greater(room, 1e-200) / speed, HUGE), at))
    return least(nearest)


@step(forceinline=True)
def _drive(tableau: Tableau, dual: Dual, gram: Gram, row: Floats, sample: int, goal: float, forced: bool) -> None:
    """Move a bound sample's beta to `goal` or, unless `forced`, until the sample reaches the margin."""
    live, betas, lower, upper = tableau.live, dual.beta, dual.lower, dual.upper
    residuals, is_free = live.residual, live.free
    direction = 1.0 if goal > betas[sample] else -1.0
    tableau_row(tableau, dual, gram, sample, row)
    while True:
        distance, curvature = abs(goal - betas[sample]), row[sample]
        slope = -direction * residuals[sample]
        frees = not forced and curvature > SINGULAR * gram.diagonal and slope < curvature * distance
        if frees:
            distance = slope / curvature
        limit = _first_blocker(is_free, dual, row, direction)
        blocked, blocker = limit < distance, tag_of(limit)
        if blocked:
            bound = lower[blocker] if row[blocker] * direction > 0 else upper[blocker]
            distance = abs((bound - betas[blocker]) / row[blocker])
        for at in eights(len(row)):
            change, free, beta = load(row, at) * (direction * distance), load(is_free, at), load(betas, at)
            moved = lesser(greater(beta - change, load(lower, at)), load(upper, at))
            store(betas, at, where(free > 0.0, moved, beta))
            store(residuals, at, where(free > 0.0, 0.0, load(residuals, at) + change))
        betas[sample] += direction * distance
        update = live.counts[UPDATES]
        if not blocked:
            if frees:
                betas[sample] = _clipped(dual, sample)
                copy(row, live.updates[update])
                sweep(live, sample)
            else:
                betas[sample] = goal
            return
        if (goal - betas[sample]) * direction < 0:
            betas[sample] = goal
        betas[blocker] = bound
        _bind(tableau, dual, gram, blocker)
        if not live.counts[FREE]:
            return
        row[blocker] = 0.0
        weight = live.updates[update, sample] * live.factors[update]
        for at in eights(len(row)):
            store(row, at, load(row, at) + weight * load(live.updates, (update, at)))
