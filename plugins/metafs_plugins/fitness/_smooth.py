"""What the fitness functions on class scores share.

Counting errors on sixty samples gives a coarse signal that a search soon saturates and overfits. Scores keep telling
subsets apart, but also keep rewarding every further gene, so size is held by an allowance instead.
"""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from metafs.api import Candidates, Field, Fitness, Floats


class SmoothFitness(Fitness):
    needs_scores: ClassVar[bool] = True

    balanced: bool = Field(True, description="give every class the same weight")
    genes_per_class: float = Field(
        6.0, gt=0, description="the allowance; fitness falls as sqrt(allowance / size) past it"
    )
    rank_prior: float = Field(0.04, ge=0, description="the price of genes that the prefilter ranks low")
    sharpness: float = Field(2.0, gt=0, le=100, description="factor on decision values before their softmax")

    @abstractmethod
    def quality(self, candidates: Candidates) -> Floats:
        """How well each subset's class scores fit, in [0, 1]."""

    def evaluate(self, candidates: Candidates) -> Floats:
        assert candidates.scores is not None
        allowance = self.genes_per_class * max(candidates.scores.shape[2], 2)
        charged = np.maximum(candidates.size, allowance)
        surprise = np.log1p((candidates.rank[0] - candidates.rank) / allowance)
        prior = 1 + self.rank_prior * np.einsum("sg,g->s", candidates.masks, surprise) / charged
        return (self.quality(candidates) * np.sqrt(allowance / charged) / prior).clip(0, 1)

    def chances(self, candidates: Candidates) -> Floats:
        """Class probabilities, laid out as (classes, subsets, tested)."""
        assert candidates.scores is not None
        # NumPy reduces a short last axis slowly.
        scores = np.ascontiguousarray(candidates.scores.transpose(2, 0, 1))
        if candidates.probabilities:
            return scores
        odds = np.exp(self.sharpness * (scores - scores.max(axis=0)))
        return odds / odds.sum(axis=0)

    def chance_of_truth(self, candidates: Candidates) -> Floats:
        truth, scores = candidates.truth, candidates.scores
        if candidates.probabilities and scores is not None:
            return scores.reshape(len(scores), -1).take(np.arange(len(truth)) * scores.shape[2] + truth, axis=1)
        return np.ascontiguousarray(self.chances(candidates)[truth, :, np.arange(len(truth))].T)
