"""Every subset in turn: the ground truth that other optimizers are measured against."""

from collections.abc import Iterator
from math import comb
from typing import ClassVar

import numpy as np

from metafs.api import Bools, Optimizer, Outcome, SearchSpace

_CELLS_A_BATCH = 2**17


class Exhaustive(Optimizer):
    """Scores every subset of up to `max_genes` genes, and so finds the exact optimum."""

    name: ClassVar[str] = "exhaustive"

    def evaluations_needed(self, space: SearchSpace) -> int:
        return sum(comb(space.genes - space.required, size) for size in _free_sizes(space))

    def start(self, space: SearchSpace) -> None:
        self.batches = _batches(space)

    def ask(self) -> Bools:
        return next(self.batches)

    def tell(self, outcome: Outcome) -> None:
        """Nothing is learnt."""


def _free_sizes(space: SearchSpace) -> range:
    """How many genes a subset may have beside the required ones."""
    return range(max(space.min_genes, space.required, 1) - space.required, space.max_genes - space.required + 1)


def _batches(space: SearchSpace) -> Iterator[Bools]:
    """Subset number n has the genes g1 < g2 < ... for which C(g1, 1) + C(g2, 2) + ... = n."""
    free, rows = space.genes - space.required, min(max(_CELLS_A_BATCH // space.genes, 1), 1024)
    for size in _free_sizes(space):
        total = comb(free, size)
        binomials = [np.array([min(comb(gene, place), total) for gene in range(free)]) for place in range(size + 1)]
        for first in range(0, total, rows):
            rest = np.arange(first, min(first + rows, total))
            masks = np.zeros((len(rest), space.genes), dtype=bool)
            masks[:, : space.required] = True
            for place in range(size, 0, -1):
                genes = np.searchsorted(binomials[place], rest, side="right") - 1
                masks[np.arange(len(rest)), space.required + genes] = True
                rest = rest - binomials[place][genes]
            yield masks
