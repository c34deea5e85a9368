"""The search loop: the one place that spends the budget and keeps the best subset."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints, Optimizer, Outcome, SearchSpace
from metafs.search.contracts import call, checked_masks

_CURVE_POINTS = 100


@dataclass(frozen=True)
class Convergence:
    evaluations: Ints
    best: Floats  # so far
    mean: Floats  # of the evaluations since the previous point

    @classmethod
    def of(cls, fitness: Floats) -> "Convergence":
        starts = np.arange(0, len(fitness), -(-len(fitness) // _CURVE_POINTS))
        ends = np.append(starts[1:], len(fitness))
        return cls(ends, np.maximum.accumulate(fitness)[ends - 1], np.add.reduceat(fitness, starts) / (ends - starts))


@dataclass(frozen=True)
class Search:
    mask: Bools
    fitness: float
    evaluations: int
    convergence: Convergence


def search(
    optimizer: Optimizer, space: SearchSpace, evaluate: Callable[[Bools], Outcome], advance: Callable[[int], None]
) -> Search:
    optimizer = deepcopy(optimizer)
    call(optimizer, optimizer.start, space)
    history = np.empty(space.budget)
    spent = 0
    best_key, best_mask = (-1.0, 0), np.zeros(space.genes, dtype=bool)
    while spent < space.budget:
        asked = checked_masks(optimizer, call(optimizer, optimizer.ask), space.genes)
        masks = space.cap(np.array(asked[: space.budget - spent], order="C"))
        last = spent + len(masks) == space.budget
        if last and best_key[0] < 0 and not masks.any():
            masks[-1, 0] = True  # an empty subset is never the answer
        outcome = evaluate(masks)
        history[spent : spent + len(masks)] = outcome.fitness
        spent += len(masks)
        if outcome.fitness.max() >= best_key[0]:
            row = np.lexsort((outcome.size, -outcome.fitness, outcome.size == 0))[0]
            key = (float(outcome.fitness[row]), -int(outcome.size[row]))
            if outcome.size[row] and key > best_key:
                best_key, best_mask = key, masks[row].copy()
        advance(len(masks))
        if not last:
            call(optimizer, optimizer.tell, outcome)
    return Search(best_mask, best_key[0], spent, Convergence.of(history))
