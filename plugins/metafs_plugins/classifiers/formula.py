from typing import Any, ClassVar

import numpy as np

from metafs.api import TARGETS, Field, Floats, FormulaClassifier, LargeModel, Samples
from metafs_plugins.classifiers.cox import Cox
from metafs_plugins.classifiers.ridge import Ridge
from metafs_plugins.prefilters._classwise import best_first
from metafs_plugins.prefilters.contrast import Contrast

_MANY_VALUES = 200_000


class Formula(FormulaClassifier):
    """A weighted sum of the panel's genes, fitted to the scores of a ridge model on many more."""

    name: ClassVar[str] = "formula"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    large_genes: int = Field(1000, ge=1, le=20_000, description="genes in the large model")
    large_penalty: float = Field(30.0, gt=0, description="its ridge penalty, for 12 genes of 50 samples")

    def build(self, classes: int, seed: int) -> Any:
        return Ridge().build(classes, seed)

    def build_for(self, target: str, seed: int) -> Any:
        return (Cox() if target in Cox.targets else Ridge()).build_for(target, seed)

    def teach(self, samples: Samples) -> LargeModel:
        """Ridge regression that expects more of a gene the stronger it is alone, so a lone marker is not drowned."""
        ranking = Contrast(keep=self.large_genes)
        moderated = ranking.moderated(samples.effects, samples.noise)
        genes = best_first(ranking.ranked(moderated), self.large_genes)
        strength = np.square(moderated[:, genes]).sum(axis=0)
        expected = np.square(strength / max(strength.max(), 1e-300)) + 1e-12
        # Where all genes are as strong, each is expected to count as one.
        expected *= expected.sum() / np.square(expected).sum()
        penalty = self.large_penalty * np.sqrt(expected.sum() / 12 * len(samples.weights) / 50)
        values = samples.weighted(samples.normal_scores(genes))
        values *= np.sqrt(expected)
        return LargeModel(
            genes, np.sqrt(expected)[:, None] * _ridge(values, samples.weighted(samples.response), penalty)
        )


def _ridge(values: Floats, response: Floats, penalty: float) -> Floats:
    """By whichever of the two equivalent systems is smaller."""
    samples, genes = values.shape
    if genes < samples:
        return _solve(values.T, penalty, values.T @ response)
    return values.T @ _solve(values, penalty, response)


def _solve(rows: Floats, penalty: float, sides: Floats) -> Floats:
    """(rows @ rows.T + penalty)^-1 @ sides. The penalty keeps single precision, which is twice as fast, good enough."""
    from scipy.linalg import cho_factor, cho_solve

    is_well_posed = penalty > 1e-5 * np.einsum("ij,ij->", rows, rows)
    rows = rows.astype(np.float32 if rows.size > _MANY_VALUES and is_well_posed else np.float64)
    gram = rows @ rows.T
    gram.flat[:: len(gram) + 1] += penalty
    factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, sides.astype(gram.dtype), check_finite=False).astype(np.float64)
