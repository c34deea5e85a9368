from typing import ClassVar

import numpy as np

from metafs.api import Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import NO_SPREAD, f_statistic, scores_from_order


class Mrmr(Prefilter):
    """Minimum redundancy, maximum relevance: F over mean absolute correlation (Ding and Peng 2005)."""

    name: ClassVar[str] = "mrmr"
    citation = "Ding and Peng 2005"

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        relevance, genes = f_statistic(X, y), X.shape[1]
        unit = X - X.mean(axis=0)
        unit /= np.linalg.norm(unit, axis=0) + NO_SPREAD
        order, redundancy = [int(relevance.argmax())], np.zeros(genes)
        while len(order) < min(self.keep or genes, genes):
            relevance[order[-1]] = -np.inf
            # A correlation below sampling noise is luck, and dividing by it would promote any gene.
            redundancy += np.maximum(np.abs(unit[:, order[-1]] @ unit), len(X) ** -0.5)
            order.append(int((relevance / redundancy).argmax()))
        return scores_from_order(order, genes)
