"""From subsets to fitness, with repeats served from a cache."""

import numpy as np

from metafs.api import Bools, Candidates, Fitness, Floats, Outcome
from metafs.core.contracts import call, checked_fitness
from metafs.core.scoring import SubsetScorer


class Evaluator:
    def __init__(self, scorer: SubsetScorer, fitness: Fitness, rank: Floats, budget: int) -> None:
        self._scorer, self._fitness, self._rank = scorer, fitness, rank
        # Row 0 is the empty subset.
        self._row_of = {bytes((len(rank) + 7) // 8): 0}
        self._values, self._errors = np.zeros(budget + 1), np.ones(budget + 1)

    def __call__(self, masks: Bools) -> Outcome:
        packed = np.packbits(masks, axis=1)
        size = np.bitwise_count(packed).sum(axis=1, dtype=np.int64)
        row_of, first_new = self._row_of, len(self._row_of)
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        rows = np.array([row_of.setdefault(key, len(row_of)) for key in keys])
        new = len(row_of) - first_new
        if new == len(masks):
            self._score(masks, size, first_new)
        elif new:
            fresh = np.unique(rows, return_index=True)[1][-new:]
            self._score(masks[fresh], size[fresh], first_new)
        return Outcome(masks, self._values[rows], self._errors[rows], size)

    def _score(self, masks: Bools, size: np.ndarray, first_row: int) -> None:
        scorer, fitness = self._scorer, self._fitness
        predicted, scores = scorer.predict(masks, fitness.needs_scores)
        candidates = Candidates(masks, size, self._rank, scorer.truth, predicted, scores, scorer.probabilities)
        rows = slice(first_row, first_row + len(masks))
        self._values[rows] = checked_fitness(fitness, call(fitness, fitness.evaluate, candidates), len(masks))
        self._errors[rows] = 1 - candidates.accuracy
