"""What an optimizer plugin is given, and provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from metafs.api.arrays import Bools, Floats, Ints
from metafs.api.plugin import TARGETS, Plugin

_LEAST_COST = 1e-6
_USUAL_GENES_A_CLASS = 5


@dataclass(frozen=True)
class SearchSpace:
    """All that an optimizer knows of its problem. The genes stand in the prefilter's order, best first."""

    rank: Floats  # from 1 for the worst gene to `genes` for the best; tied genes share their mean rank
    max_genes: int  # at most `genes`
    budget: int
    classes: int
    rng: np.random.Generator
    min_genes: int = 0  # equal to `max_genes` where the size is fixed
    required: int = 0  # every subset has the first so many genes
    common_sizes: bool = False  # whether to start from `draw_sizes`, and not as the optimizer's own paper does

    @property
    def genes(self) -> int:
        return len(self.rank)

    def draw_sizes(self, count: int) -> Ints:
        """The sizes that every optimizer starts from, so that none wins or loses by its start.

        Each size up to five genes a class is as likely, and larger ones fall off with the square of the size. Without
        `common_sizes`, every size up to the cap is as likely.
        """
        if not self.common_sizes:
            return self.rng.integers(1, self.max_genes + 1, count)
        return self.size_at(self.rng.random(count))

    def size_at(self, quantiles: Floats) -> Ints:
        """The size at each quantile of that distribution."""
        return self._fewest + np.searchsorted(self._size_quantiles, quantiles)

    @property
    def _fewest(self) -> int:
        return max(self.min_genes, self.required, 1)

    @cached_property
    def _size_quantiles(self) -> Floats:
        usual = _USUAL_GENES_A_CLASS * self.classes if self.common_sizes else self.max_genes
        chances = np.cumsum(np.maximum(np.arange(self._fewest, self.max_genes + 1), usual) ** -2.0)
        return chances / chances[-1]

    def random_subsets(self, count: int) -> Bools:
        """Random genes, at sizes from `draw_sizes`."""
        return self.most_wanted(1 + self.rng.random((count, self.genes)), self.draw_sizes(count))

    def most_wanted(self, wish: Floats, most: Ints) -> Bools:
        """For each row of `wish`, the genes above zero, highest first, up to `most` of them.

        A subset has the required genes, and is filled up where the space allows no smaller one.
        """
        if self.required:
            wish = np.where(np.arange(self.genes) < self.required, np.inf, wish)
        sizes = np.maximum(np.minimum((wish > 0).sum(axis=1), most), self._fewest)
        least_taken = np.sort(wish, axis=1)[np.arange(len(wish)), -sizes]
        return wish >= least_taken[:, None]

    def cap(self, masks: Bools, priority: Floats | None = None) -> Bools:
        """Give each subset the required genes, and cut or fill it to a size that is allowed.

        The genes of highest priority are kept and added, or else random ones.
        """
        if self.required:
            masks = masks | (np.arange(self.genes) < self.required)
        if self.max_genes == self.genes and not self.min_genes:
            return masks
        sizes = masks.sum(axis=1)
        for misfits, size in ((sizes > self.max_genes, self.max_genes), (sizes < self.min_genes, self.min_genes)):
            if misfits.any():
                masks = self._resized(masks, np.flatnonzero(misfits), size, priority)
        return masks

    def _resized(self, masks: Bools, rows: Ints, size: int, priority: Floats | None) -> Bools:
        keys = self.rng.random((len(rows), self.genes)) if priority is None else priority[rows]
        is_cut = masks[rows[0]].sum() > size
        places = np.where(masks[rows], -keys, np.inf) if is_cut else np.where(masks[rows], -np.inf, -keys)
        places[:, : self.required] = -np.inf
        kept = np.argpartition(places, min(size, self.genes - 1), axis=1)[:, :size]
        resized = masks.copy()
        resized[rows] = False
        resized[rows[:, None], kept] = True
        return resized


@dataclass(frozen=True)
class Outcome:
    """The subsets of one `ask`, as they were scored, and how each did."""

    masks: Bools
    fitness: Floats
    error: Floats
    size: Ints

    @property
    def cost(self) -> Floats:
        """1 - fitness, kept above zero so that it can divide."""
        return np.maximum(1 - self.fitness, _LEAST_COST)

    def best_first(self) -> Ints:
        """The subsets' positions by falling fitness; ties go to the smaller subset."""
        return np.lexsort((self.size, -self.fitness))

    def beats(self, other: "Outcome") -> Bools:
        """Row by row, whether this subset is at least as good as the other's."""
        return (self.fitness > other.fitness) | ((self.fitness == other.fitness) & (self.size <= other.size))

    def take(self, rows: Ints) -> "Outcome":
        return Outcome(self.masks[rows], self.fitness[rows], self.error[rows], self.size[rows])

    def join(self, other: "Outcome") -> "Outcome":
        return Outcome(*(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True)))


class BaseOptimizer(Plugin, ABC):
    """What `Optimizer` and `LoopOptimizer` share. Each search gets a fresh copy."""

    kind: ClassVar[str] = "optimizer"
    targets: ClassVar[tuple[str, ...]] = TARGETS
    searches: ClassVar[bool] = True  # False: the method proposes one subset, whatever the budget
    keeps_front: ClassVar[bool] = False  # True: the run saves the best subset that was tried at each size

    @classmethod
    def algorithms(cls) -> list[str]:
        """For a plugin that wraps a library: the values of `optimizer.algorithm`, which `metafs list` shows."""
        return []

    def evaluations_needed(self, space: SearchSpace) -> int | None:
        """For an exact method: the search ends after so many, and is refused if they are past the budget."""
        return None


class Optimizer(BaseOptimizer):
    """Proposes subsets and learns from their fitness."""

    @abstractmethod
    def start(self, space: SearchSpace) -> None:
        """Set up the state of one search. All randomness comes from `space.rng`."""

    @abstractmethod
    def ask(self) -> Bools:
        """A boolean (candidates, genes) matrix. metafs passes it through `space.cap`."""

    @abstractmethod
    def tell(self, outcome: Outcome) -> None:
        """Learn from the last `ask`. The batch that ends the budget is not told."""
