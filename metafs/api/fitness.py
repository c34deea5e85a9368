"""What a fitness plugin is given, and provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from pydantic import Field

from metafs.api.arrays import Bools, Floats, Ints
from metafs.api.pairs import Pairs
from metafs.api.plugin import Plugin


@dataclass(frozen=True)
class Candidates:
    """A batch of non-empty subsets with their out-of-fold results on the training samples."""

    masks: Bools  # (subsets, genes)
    size: Ints  # (subsets,)
    rank: Floats  # (genes,): the prefilter's, as in SearchSpace
    truth: Ints  # (tested,) class codes
    predicted: Ints  # (subsets, tested)
    scores: Floats | None  # (subsets, tested, classes), if the fitness asks for them
    probabilities: bool  # whether the scores are probabilities or decision values
    teacher: Floats | None = None  # (tested, classes): the scores that `Fitness.teacher_genes` asks for
    # For a continuous outcome or survival: the tested samples' pairs. `truth` is then the outcome, each sample has one
    # score, `predicted` is 0, and `accuracy` is the concordance.
    pairs: Pairs | None = None

    @property
    def genes(self) -> int:
        """How many genes the search chooses from."""
        return self.masks.shape[1]

    @cached_property
    def accuracy(self) -> Floats:
        if self.pairs is not None and self.scores is not None:
            return self.pairs.concordance(self.scores[..., 0])
        return self.mean(self.predicted == self.truth, balanced=False)

    def mean(self, per_sample: Floats | Bools, balanced: bool) -> Floats:
        """Each subset's mean over the tested samples; `balanced` gives every class the same weight."""
        if not balanced:
            return per_sample.sum(axis=1) / len(self.truth)
        # Summed class by class, so that subsets with the same errors in each class tie exactly.
        counts = np.bincount(self.truth)
        counts = counts[counts > 0]
        by_class = per_sample.take(np.argsort(self.truth, kind="stable"), axis=1)
        sums = np.add.reduceat(by_class, np.cumsum(counts) - counts, axis=1, dtype=np.float64)
        return (sums / counts).sum(axis=1) / len(counts)


class Fitness(Plugin, ABC):
    kind: ClassVar[str] = "fitness"
    needs_scores: ClassVar[bool] = False

    balanced: bool = Field(False, description="give every class the same weight")

    @abstractmethod
    def evaluate(self, candidates: Candidates) -> Floats:
        """A value in [0, 1] for each subset, higher for better, that does not depend on the rest of the batch."""

    def teacher_genes(self, classes: int) -> int:
        """How many of the best-ranked genes to score once for `Candidates.teacher`. Without a ranking there is none."""
        return 0

    def formula_genes(self, classes: int) -> int | None:
        """A number says that a formula is scored by how closely it follows its large model, and not by `evaluate`.

        It is the most genes that the formula then has, unless `max_genes` or `size` is given.
        """
        return None

    def accuracy(self, candidates: Candidates) -> Floats:
        """Plain or balanced accuracy, as `balanced` says."""
        if self.balanced and candidates.pairs is None:
            return candidates.mean(candidates.predicted == candidates.truth, balanced=True)
        return candidates.accuracy
