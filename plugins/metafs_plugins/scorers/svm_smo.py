"""Sequential minimal optimisation with second-order selection (Fan, Chen and Lin, 2005).

It takes over where the active set gives up: with hundreds of samples on the margin, or after too much rounding.
"""

import numpy as np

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
    where,
)
from metafs_plugins.scorers._loops import eights, ones
from metafs_plugins.scorers.svm_dual import Dual, refresh, tidy
from metafs_plugins.scorers.svm_gram import Gram, need_row

_FLAT = 1e-12


@step
def _make_feasible(dual: Dual) -> None:
    """Clip beta to its bounds, then take what it sums to from the heavier side."""
    excess = 0.0
    for sample in ones(len(dual.beta)):
        if not dual.lower[sample] <= dual.beta[sample] <= dual.upper[sample]:
            dual.beta[sample] = dual.upper[sample] if dual.beta[sample] > 0 else dual.lower[sample]
        excess += dual.beta[sample]
    for sample in ones(len(dual.beta)):
        if dual.beta[sample] * excess > 0:
            taken = excess if abs(excess) < abs(dual.beta[sample]) else dual.beta[sample]
            dual.beta[sample] -= taken
            excess -= taken


@step
def solve_smo(dual: Dual, gram: Gram, tolerance: float, max_steps: int) -> bool:
    """Optimise from any beta. Returns False on giving up."""
    _make_feasible(dual)
    refresh(dual, gram)
    lower, upper, beta, gradient = dual.lower, dual.upper, dual.beta, dual.gradient
    rows, diagonal, riser, faller, distance = gram.rows, gram.diagonal, np.int64(0), 0, 0.0
    need_row(gram, riser)
    for _step in ones(max_steps):
        lowest = spread(HUGE)
        for at in eights(len(beta)):
            moved = load(gradient, at) + (load(rows, (riser, at)) - load(rows, (faller, at))) * distance
            store(gradient, at, moved)
            lowest = lesser(lowest, numbered(where(load(beta, at) < load(upper, at), moved, HUGE), at))
        riser = tag_of(least(lowest))
        need_row(gram, riser)
        gaps = losses = spread(0.0)
        own_gradient = gradient[riser]
        for at in eights(len(beta)):
            gap = where(load(beta, at) > load(lower, at), lesser(own_gradient - load(gradient, at), 0.0), 0.0)
            curvature = greater(2.0 * (diagonal - load(rows, (riser, at))), _FLAT)
            gaps = lesser(gaps, gap)
            losses = lesser(losses, numbered(0.0 - gap * gap / curvature, at))
        if -least(gaps) < tolerance:
            return tidy(dual)
        faller = tag_of(least(losses))
        need_row(gram, faller)
        bend = 2 * (diagonal - rows[riser, faller])
        rise, fall = upper[riser] - beta[riser], beta[faller] - lower[faller]
        distance = min((gradient[faller] - own_gradient) / max(bend, _FLAT), rise, fall)
        beta[riser] = upper[riser] if distance == rise else beta[riser] + distance
        beta[faller] = lower[faller] if distance == fall else beta[faller] - distance
    return False
