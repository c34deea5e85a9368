"""Distillation, or preconditioning (Paul et al. 2008): a panel learns from a larger model, and not from the labels.

A search can fit the luck in a few dozen labels. The larger model's scores hold much less of it.
"""

from typing import ClassVar

import numpy as np

from metafs.api import TARGETS, Candidates, Field, Floats
from metafs_plugins.fitness.margin import Margin

_TINY = 1e-12


class Distilled(Margin):
    """How closely the panel's scores follow those of a model on many more genes; without one, `margin`."""

    name: ClassVar[str] = "distilled"
    citation = "Paul et al. 2008"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    extra_genes: int = Field(50, ge=1, description="how many genes the teacher has beyond the allowance")

    def teacher_genes(self, classes: int) -> int:
        return int(self.genes_per_class * classes) + self.extra_genes

    def formula_genes(self, classes: int) -> int:
        return max(int(self.genes_per_class * classes), 1)

    def quality(self, candidates: Candidates) -> Floats:
        teacher, scores = candidates.teacher, candidates.scores
        # Probabilities from many genes are coarse or saturated, and following them loses clear markers.
        if teacher is None or scores is None or candidates.probabilities:
            return self._untaught(candidates)
        known = np.isfinite(teacher)
        by_class = self.balanced and candidates.pairs is None
        shares = 1 / np.bincount(candidates.truth)[candidates.truth] if by_class else np.ones(len(teacher))
        weights, target = known * shares[:, None], np.where(known, teacher, 0)
        centre = (weights * target).sum(axis=0) / np.maximum(weights.sum(axis=0), _TINY)
        target -= centre
        spread = (weights * target**2).sum()
        if spread < _TINY:
            return self._untaught(candidates)
        own = np.where(np.isfinite(scores), scores, 0) - centre
        shared, power = np.einsum("stc,tc->s", own, weights * target), np.einsum("stc,stc,tc->s", own, own, weights)
        # Scores that are surer than the teacher's are toned down first, or the strongest genes would count as errors.
        slope = (shared / np.maximum(power, _TINY)).clip(0, 1)
        return 1 / (2 - slope * (2 * shared - slope * power) / spread)

    def _untaught(self, candidates: Candidates) -> Floats:
        return super().quality(candidates) if candidates.pairs is None else candidates.accuracy
