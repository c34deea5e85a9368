"""Training samples in a form that suits every kind of outcome, and that never needs the whole matrix at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metafs.api.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Samples:
    """The training samples, and the genes that a panel may have. Batches' offsets are out of all values."""

    y: np.ndarray  # class codes 0, 1, ..., or the outcome as an estimator is fitted to it
    response: Floats  # (samples, outputs): class indicators, or one column of what the covariates leave unexplained
    weights: Floats  # (samples,): they average 1, and give every class the same weight
    covariates: Floats  # (samples, columns): always in the model; often there are no columns
    effects: Floats  # (outputs, genes): each gene regressed on the response; for classes, their centred means
    noise: Floats  # (genes,): the variance that this regression leaves
    values: Callable[[Ints], Floats]  # these genes' preprocessed values, as (samples, genes)
    normal_scores: Callable[[Ints], Floats]  # the same with each gene bent to a Gaussian of the same spread

    @property
    def genes(self) -> int:
        return len(self.noise)

    def weighted(self, values: Floats) -> Floats:
        """Columns as weighted least squares needs them: less their mean and what the covariates explain."""
        from scipy.linalg.blas import dgemm

        scaled, basis = np.multiply(np.sqrt(self.weights)[:, None], values, order="C"), self._always_fitted
        # In place, as a second matrix of this size would take most of the time.
        return dgemm(-1.0, scaled.T @ basis, basis.T, 1.0, scaled.T, overwrite_c=True).T if scaled.size else scaled

    @cached_property
    def _always_fitted(self) -> Floats:
        """An orthonormal basis of the weighted constant and covariates, which may repeat one another."""
        design = np.sqrt(self.weights)[:, None] * np.column_stack([np.ones(len(self.weights)), self.covariates])
        basis, sizes, _ = np.linalg.svd(design, full_matrices=False)
        return basis[:, sizes > 1e-9 * sizes[0]]


def regress_genes(response: Floats, products: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """`Samples.effects` and `noise`, from a centred response, `response.T @ values` and the genes' centred squares."""
    varies = np.ptp(response, axis=0) > 0  # not the column of a class that these samples lack
    inner = response[:, varies].T @ response[:, varies]
    products = products if varies.all() else products[varies]
    effects = np.linalg.pinv(inner, 1e-10, hermitian=True) @ products
    left = squares - np.einsum("og,og->g", effects, products)
    freedom = max(len(response) - 1 - max(len(inner) - 1, 1), 1)
    left[left <= 1e-10 * squares] = 0
    left /= freedom
    return effects, left
