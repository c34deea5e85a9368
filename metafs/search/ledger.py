"""The one place that spends a search's budget, and remembers what it found."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints, Outcome, SearchSpace

_CURVE_POINTS = 100


class BudgetSpent(BaseException):
    """Ends an optimizer's own loop. Like Ctrl-C, it passes through a library's `except Exception`."""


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
class Tried:
    evaluation: int  # from 1
    mask: Bools
    fitness: float
    error: float
    size: int


@dataclass(frozen=True)
class Search:
    mask: Bools
    fitness: float
    evaluations: int
    convergence: Convergence
    improvements: list[Tried]  # each subset that was the best so far
    front: list[Tried]  # by rising size, the subsets that no smaller one matched in error

    def best_after(self, evaluations: int) -> Tried:
        earlier = [tried for tried in self.improvements if tried.evaluation <= evaluations]
        return earlier[-1] if earlier else self.improvements[0]


class Ledger:
    def __init__(
        self,
        space: SearchSpace,
        evaluate: Callable[[Bools], Outcome],
        advance: Callable[[int], None],
        keeps_front: bool = False,
    ) -> None:
        self.space, self._evaluate, self._advance, self._keeps_front = space, evaluate, advance, keeps_front
        self.spent = 0
        self._history = np.empty(space.budget)
        self._improvements: list[Tried] = []
        self._best = (-1.0, 0)  # the fitness, and minus the size
        self._least_error: dict[int, Tried] = {}  # by size

    @property
    def is_spent(self) -> bool:
        return self.spent == self.space.budget

    def score(self, asked: Bools) -> Outcome:
        """The outcome of as many of these subsets as the budget has room for."""
        space = self.space
        masks = space.cap(np.array(asked[: space.budget - self.spent], order="C"))
        is_last = self.spent + len(masks) == space.budget
        if is_last and not self._improvements and not masks.any():
            masks[-1, 0] = True  # an empty subset is never the answer
        outcome = self._evaluate(masks)
        self._history[self.spent : self.spent + len(masks)] = outcome.fitness
        self._note_improvements(outcome)
        if self._keeps_front:
            self._note_least_errors(outcome)
        self.spent += len(masks)
        self._advance(len(masks))
        return outcome

    def found(self) -> Search:
        front: list[Tried] = []
        for _, tried in sorted(self._least_error.items()):
            if not front or tried.error < front[-1].error:
                front.append(tried)
        best = self._improvements[-1]
        return Search(best.mask, best.fitness, self.spent, Convergence.of(self._history), self._improvements, front)

    def _note_improvements(self, outcome: Outcome) -> None:
        fitness, size = outcome.fitness, outcome.size
        if fitness.max() < self._best[0]:
            return
        is_better = (fitness > self._best[0]) | ((fitness == self._best[0]) & (-size > self._best[1]))
        leads_so_far = fitness == np.maximum.accumulate(fitness)
        for row in np.flatnonzero(is_better & leads_so_far & (size > 0)).tolist():
            if (fitness[row], -size[row]) > self._best:
                self._best = (float(fitness[row]), -int(size[row]))
                self._improvements.append(self._tried(outcome, row))

    def _note_least_errors(self, outcome: Outcome) -> None:
        order = np.lexsort((outcome.error, outcome.size))
        sizes, firsts = np.unique(outcome.size[order], return_index=True)
        for size, row in zip(sizes.tolist(), order[firsts].tolist(), strict=True):
            if size and (size not in self._least_error or outcome.error[row] < self._least_error[size].error):
                self._least_error[size] = self._tried(outcome, row)

    def _tried(self, outcome: Outcome, row: int) -> Tried:
        figures = float(outcome.fitness[row]), float(outcome.error[row]), int(outcome.size[row])
        return Tried(self.spent + row + 1, outcome.masks[row].copy(), *figures)
