"""What every optimizer must do. Each check drives it through the real search loop."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from metafs.api import BaseOptimizer, Bools, Floats, Outcome, SearchSpace
from metafs.search.loop import search
from metafs.testing.support import require

_BUDGET = 400


def _closeness(masks: Bools) -> Floats:
    return (masks == (np.arange(masks.shape[1]) % 5 == 0)).mean(axis=1)


def _proposals(
    optimizer: BaseOptimizer, rank: Floats, cap: int, objective: Callable[[Bools], Floats] = _closeness, **limits: int
) -> Bools:
    asked = []

    def evaluate(masks: Bools) -> Outcome:
        asked.append(masks.copy())
        size = masks.sum(axis=1)
        fitness = np.where(size > 0, objective(masks), 0.0)
        return Outcome(masks, fitness, 1 - fitness, size)

    budget = _BUDGET if optimizer.searches else 1
    space = SearchSpace(rank, cap, budget, 2, np.random.default_rng(0), common_sizes=True, **limits)
    while (optimizer.evaluations_needed(space) or 0) > space.budget:  # an exact method must be able to finish
        space = replace(space, max_genes=space.max_genes - 1, min_genes=min(space.min_genes, space.max_genes - 1))
    search(optimizer, space, evaluate, lambda _: None)
    return np.concatenate(asked)


def _ranks(genes: int) -> Floats:
    return np.arange(genes, 0.0, -1)


def searches_any_space(optimizer: BaseOptimizer) -> None:
    """One gene, a cap of one, and genes that the prefilter ties."""
    for rank, cap in (_ranks(1), 1), (_ranks(2), 2), (_ranks(40), 1), (_ranks(40), 6), (np.full(40, 20.5), 40):
        # The loop itself fills in the last subset if all others were empty.
        proposed = _proposals(optimizer, rank, cap)[: _BUDGET - 1]
        require(proposed.any(), optimizer, f"proposed only empty subsets of {len(rank)} gene(s)")


def takes_a_fixed_size_and_required_genes(optimizer: BaseOptimizer) -> None:
    """metafs changes the subsets to fit, so it may be told of others than it proposed, or always of the same one."""
    for genes, size, required in (40, 6, 0), (40, 6, 2), (40, 3, 3), (5, 5, 1):
        _proposals(optimizer, _ranks(genes), size, min_genes=size, required=required)
    _proposals(optimizer, _ranks(40), 40, required=2)


def survives_flat_fitness(optimizer: BaseOptimizer) -> None:
    """Easy data makes every subset perfect, which has a cost of zero."""
    for objective in (lambda masks: np.zeros(len(masks))), (lambda masks: np.ones(len(masks))):
        with np.errstate(divide="raise", invalid="raise"):
            _proposals(optimizer, _ranks(20), 20, objective)


def repeats_its_search(optimizer: BaseOptimizer) -> None:
    first, second = (_proposals(optimizer, _ranks(40), 40) for _ in range(2))
    cause = "gave two searches for one seed: draw only from space.rng, and set up all state in start()"
    require(np.array_equal(first, second), optimizer, cause)


def leaves_the_ranking_alone(optimizer: BaseOptimizer) -> None:
    rank = _ranks(40)
    _proposals(optimizer, rank, 40)
    require(np.array_equal(rank, _ranks(40)), optimizer, "changed space.rank, which other searches share")


CHECKS = (
    searches_any_space,
    takes_a_fixed_size_and_required_genes,
    survives_flat_fitness,
    repeats_its_search,
    leaves_the_ranking_alone,
)
