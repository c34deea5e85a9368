"""One step of forward selection, for all genes in one pass."""

import numpy as np

from metafs.api import Floats
from metafs.api.jit import kernel


@kernel(fastmath=True)
def losses(unexplained: Floats, lengths: Floats, gains: Floats, residual: Floats, slack: Floats) -> Floats:
    """The leave-one-out squared error if each gene were added. Arrays have samples along their last axis."""
    found, samples = np.zeros(len(unexplained)), len(slack)
    errors = np.empty(samples)
    for gene in range(len(unexplained)):
        values, inverse = unexplained[gene], 1 / lengths[gene]
        errors[:] = 0
        for output in range(len(residual)):
            weight = gains[gene, output] * inverse
            for sample in range(samples):
                errors[sample] += (residual[output, sample] - weight * values[sample]) ** 2
        loss = 0.0
        for sample in range(samples):
            loss += errors[sample] / (slack[sample] - values[sample] ** 2 * inverse) ** 2
        found[gene] = loss
    return found


@kernel(fastmath=True)
def project_out(unexplained: Floats, chosen: Floats, step: Floats) -> Floats:
    """Take the `chosen` gene out of all genes, in place. Returns their inner products with it."""
    products = np.zeros(len(unexplained))
    for gene in range(len(unexplained)):
        values, product = unexplained[gene], 0.0
        for sample in range(len(step)):
            product += chosen[sample] * values[sample]
        for sample in range(len(step)):
            values[sample] -= product * step[sample]
        products[gene] = product
    return products
