"""From subsets to fitness, with repeats served from a cache."""

import numpy as np

from metafs.api import Bools, Candidates, Fitness, Floats, Outcome
from metafs.search.contracts import call, checked_fitness
from metafs.search.scoring import SubsetScorer
from metafs.search.seen import SeenSubsets


def is_ranking(rank: Floats) -> bool:
    """Whether the prefilter preferred any gene to another."""
    return bool(rank[0] > rank[-1])


class Evaluator:
    def __init__(self, scorer: SubsetScorer, fitness: Fitness, rank: Floats, budget: int) -> None:
        self._scorer, self._fitness, self._rank = scorer, fitness, rank
        self._teacher = None
        genes = call(fitness, fitness.teacher_genes, scorer.classes)
        if genes and is_ranking(rank):
            _, scores = scorer.predict(np.arange(len(rank))[None] < genes, True)
            self._teacher = None if scores is None else scores[0]
        self._seen = SeenSubsets(len(rank), budget + 1)  # with room for `accuracy` to look one up
        # By each subset's number. The empty subset keeps these values.
        self._values, self._errors, self._accuracies = np.zeros(budget + 1), np.ones(budget + 1), np.zeros(budget + 1)

    def __call__(self, masks: Bools) -> Outcome:
        first_new = self._seen.count
        rows, size, fresh = self._seen.number(masks)
        if len(fresh) == len(masks):
            self._score(masks, size, first_new)
        elif len(fresh):
            self._score(masks.take(fresh, axis=0), size[fresh], first_new)
        return Outcome(masks, self._values[rows], self._errors[rows], size)

    def accuracy(self, mask: Bools) -> float:
        """The plain out-of-fold accuracy of a subset that has been scored."""
        return float(self._accuracies[self._seen.number(mask[None])[0][0]])

    def _score(self, masks: Bools, size: np.ndarray, first_row: int) -> None:
        scorer, fitness = self._scorer, self._fitness
        predicted, scores = scorer.predict(masks, fitness.needs_scores)
        candidates = Candidates(
            masks, size, self._rank, scorer.truth, predicted, scores, scorer.probabilities, self._teacher, scorer.pairs
        )
        rows = slice(first_row, first_row + len(masks))
        self._values[rows] = checked_fitness(fitness, call(fitness, fitness.evaluate, candidates), len(masks))
        self._errors[rows] = 1 - fitness.accuracy(candidates)
        self._accuracies[rows] = candidates.accuracy
