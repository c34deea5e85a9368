"""One-against-rest statistics, and sharing the top places among classes."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Floats, Ints

# Keeps a gene with no spread from dividing by zero; it is far below any real spread.
NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Side:
    count: int
    mean: Floats
    squares: Floats  # summed squared deviations from the mean

    @classmethod
    def of(cls, X: Floats) -> "Side":
        return cls(len(X), X.mean(axis=0), X.var(axis=0) * len(X))

    @property
    def deviation(self) -> Floats:
        return np.sqrt(self.squares / max(self.count - 1, 1))


def one_against_rest(X: Floats, y: Ints) -> list[tuple[Side, Side]]:
    """Each class beside the rest. Two classes make one pair."""
    codes = range(y.max() + 1) if y.max() > 1 else [0]
    return [(Side.of(X[y == code]), Side.of(X[y != code])) for code in codes]


def share_places(scores: Floats) -> Floats:
    """One score a gene from (contrasts, genes) scores: the contrasts take turns to pick their best free gene."""
    if len(scores) == 1:
        return scores[0]
    wishes = [iter(order) for order in np.argsort(-scores, axis=1, kind="stable").tolist()]
    genes = scores.shape[1]
    merged = [0] * genes
    for place in range(genes):
        merged[next(gene for gene in wishes[place % len(wishes)] if not merged[gene])] = genes - place
    return np.array(merged, dtype=float)
