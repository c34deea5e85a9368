from typing import ClassVar

import numpy as np

from metafs.api import Field, Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import scores_from_order


class ForwardSelection(Prefilter):
    """Adds the gene that most lowers the leave-one-out squared error of ridge regression on the classes."""

    name: ClassVar[str] = "forward"
    citation = "Pahikkala et al. 2010"

    alpha: float = Field(60.0, gt=0, description="the ridge penalty, for genes of about unit spread")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        """A new gene changes the hat matrix by rank one, so all are tried at once (Pahikkala et al. 2010)."""
        counts, genes = np.bincount(y), X.shape[1]
        weight = len(y) / (len(counts) * counts[y])
        root = np.sqrt(weight)[:, None]
        targets = np.eye(len(counts))[y]
        centred = root * (X - np.average(X, axis=0, weights=weight))
        residual = root * (targets - np.average(targets, axis=0, weights=weight))
        unexplained, slack = centred.copy(), 1 - weight / len(y)
        order: list[int] = []
        while len(order) < min(self.keep or genes, genes):
            step = unexplained / (self.alpha + np.einsum("ij,ij->j", centred, unexplained))
            gain = centred.T @ residual
            errors = np.square(residual).sum(axis=1, keepdims=True) - 2 * step * (residual @ gain.T)
            errors += step**2 * np.square(gain).sum(axis=1)
            loss = (errors / (slack[:, None] - step * unexplained) ** 2).sum(axis=0)
            loss[order] = np.inf
            order.append(best := int(loss.argmin()))
            residual -= np.outer(step[:, best], gain[best])
            slack -= step[:, best] * unexplained[:, best]
            unexplained -= np.outer(step[:, best], centred[:, best] @ unexplained)
        return scores_from_order(order, genes)
