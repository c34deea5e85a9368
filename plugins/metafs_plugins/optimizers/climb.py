"""A (1 + lambda) local search that trusts the prefilter's ranking until the fitness shows better."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace

_ADD_ONLY = _DROP_ONLY = 0.15


class Climb(Optimizer):
    """Starts from the best-ranked genes, then adds, drops or swaps one at a time."""

    name: ClassVar[str] = "climb"

    neighbours: int = Field(25, ge=1, le=10_000, description="changes tried a step")
    start_per_class: int = Field(5, ge=1, description="best-ranked genes for each class that it expects to need")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.current: Outcome | None = None
        self.start_size = min(max(self.start_per_class * space.classes, space.min_genes), space.max_genes)
        self.appeal = 1 / (self.start_size + space.rank[0] - space.rank)

    def ask(self) -> Bools:
        space, rng = self.space, self.space.rng
        if self.current is None:
            sizes = space.draw_sizes(self.neighbours) if space.common_sizes else [self.start_size]
            place = np.lexsort((rng.random(space.genes), -space.rank)).argsort()
            return place < np.unique(sizes)[:, None]
        mask = self.current.masks[0]
        size, appeal = mask.sum(), np.cumsum(self.appeal * ~mask)
        droppable = np.flatnonzero(mask)[space.required :]
        move, incoming, outgoing = rng.random((3, self.neighbours))
        adding = np.flatnonzero(((move > _DROP_ONLY) | (size == space.min_genes)) & (size < space.genes))
        dropping = np.flatnonzero(((move < 1 - _ADD_ONLY) | (size == space.max_genes)) & (len(droppable) > 0))
        trials = np.tile(mask, (self.neighbours, 1))
        trials[adding, np.searchsorted(appeal, incoming[adding] * appeal[-1], side="right")] = True
        trials[dropping, droppable[(outgoing[dropping] * len(droppable)).astype(int)]] = False
        return trials

    def tell(self, outcome: Outcome) -> None:
        best = outcome.take(outcome.best_first()[:1])
        if self.current is None or (best.size[0] and best.beats(self.current)[0]):
            self.current = best
