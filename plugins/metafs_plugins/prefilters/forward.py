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
        from metafs_plugins.prefilters._forward import losses, project_out

        counts, genes = np.bincount(y), X.shape[1]
        weight = len(y) / (len(counts) * counts[y])
        root = np.sqrt(weight)[:, None]
        targets = np.eye(len(counts))[y]
        centred = root * (X - np.average(X, axis=0, weights=weight))
        residual = root * (targets - np.average(targets, axis=0, weights=weight))
        unexplained, slack = centred.T.copy(), 1 - weight / len(y)
        lengths, gains = self.alpha + np.einsum("ij,ij->j", centred, centred), centred.T @ residual
        residual = residual.T.copy()
        order: list[int] = []
        while len(order) < min(self.keep or genes, genes):
            loss = losses(unexplained, lengths, gains, residual, slack)
            loss[order] = np.inf
            order.append(best := int(loss.argmin()))
            length, gain = lengths[best], gains[best].copy()
            step = unexplained[best] / length
            residual -= np.outer(gain, step)
            slack -= step * unexplained[best]
            products = project_out(unexplained, centred[:, best].copy(), step)
            lengths -= products**2 / length
            gains -= np.outer(products / length, gain)
        return scores_from_order(order, genes)
