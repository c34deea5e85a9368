"""Statistics by class, and turning several rankings into one."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints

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


def by_class(X: Floats, y: Ints) -> list[Side]:
    return [Side.of(X[y == code]) for code in range(y.max() + 1)]


def pooled_variance(sides: list[Side]) -> Floats:
    return np.asarray(sum(side.squares for side in sides) / max(sum(side.count - 1 for side in sides), 1))


def one_against_rest(y: Ints) -> list[Bools]:
    """Each class's members. Two classes make one contrast."""
    return [y == code for code in range(y.max() + 1 if y.max() > 1 else 1)]


def share_places(contrasts: Iterable[Floats], keep: int | None) -> Floats:
    """One score a gene from several contrasts' scores: they take turns to pick their best free gene."""
    wishes = []
    for scores in contrasts:
        best = best_first(scores, keep)
        wishes.append(iter(best[scores[best] > -np.inf].tolist()))
    if len(wishes) == 1:
        return scores
    picked: dict[int, None] = {}
    turns = deque(wishes)
    while turns and len(picked) < (keep or len(scores)):
        wish = turns.popleft()
        gene = next((gene for gene in wish if gene not in picked), None)
        if gene is not None:
            picked[gene] = None
            turns.append(wish)
    return scores_from_order(list(picked), len(scores))


def best_first(scores: Floats, keep: int | None) -> Ints:
    """The genes of highest score; ties go to the earlier gene. Only those that are kept need sorting."""
    if keep is None or keep >= len(scores):
        return np.argsort(-scores, kind="stable")
    good = np.flatnonzero(scores >= np.partition(scores, -keep)[-keep])
    return good[np.argsort(-scores[good], kind="stable")[:keep]]


def f_statistic(X: Floats, y: Ints) -> Floats:
    sides = by_class(X, y)
    mean = X.mean(axis=0)
    between = sum(side.count * (side.mean - mean) ** 2 for side in sides) / (len(sides) - 1)
    return np.asarray(between / (pooled_variance(sides) + NO_SPREAD))


def scores_from_order(order: Ints | list[int], genes: int) -> Floats:
    """Scores that rank the genes of `order` as given, and leave the others out."""
    scores = np.full(genes, -np.inf)
    scores[order] = np.arange(len(order), 0, -1)
    return scores
