"""A few genes whose weighted sum follows a large model's scores (preconditioning: Paul et al. 2008).

A search can fit the luck in a few dozen labels. The large model's scores hold much less of it. The weights are those of
ridge regression, so a subset's fit needs only the genes' inner products, whatever the number of samples.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.api.jit import kernel

_MOST_GENES_IN_A_GRAM_MATRIX = 2000
_MANY_GENES = 30
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Student:
    """Minimises |scores - values @ w|² + sum(penalties * (w - taught)²), with `balance @ w = 0` if there is one."""

    values: Floats  # (rows, genes), weighted and centred
    scores: Floats  # (rows, outputs): the large model's, likewise
    taught: Floats  # (genes, outputs): its weights for these genes
    penalties: Floats  # (genes,)
    balance: Floats | None  # (genes,): what a common factor adds to each value

    def weights(self, places: Ints) -> Floats:
        """(places, outputs). One gene has nothing to be balanced against."""
        if self.balance is None or len(places) == 1:
            return self._solve(places, self._pulls[places])
        balance = self.balance[places]
        solved = self._solve(places, np.column_stack([balance, self._pulls[places]]))
        direction, free = solved[:, 0], solved[:, 1:]
        return free - np.outer(direction, balance @ free) / (balance @ direction)

    def explained(self, masks: Bools) -> Floats:
        """The share of the loss that each subset removes: 0 for no genes, and 1 for the large model itself."""
        if len(self.penalties) > _MOST_GENES_IN_A_GRAM_MATRIX:
            subsets = map(np.flatnonzero, masks)
            removed = np.array([np.sum(self.weights(places) * self._pulls[places]) for places in subsets])
        elif np.count_nonzero(masks.all(axis=0)) > _MANY_GENES:
            removed = self._removed_beyond_shared(masks)
        else:
            removed = _removed_loss(masks, self._gram, self._right_sides, np.zeros((self._right_sides.shape[1], 0)))
        return (removed / self._loss_without_genes).clip(0, 1)

    def _removed_beyond_shared(self, masks: Bools) -> Floats:
        """The genes that all subsets share are factored once, and projected out of the others."""
        from scipy.linalg import cholesky, solve_triangular

        in_all = masks.all(axis=0)
        shared, others = np.flatnonzero(in_all), np.flatnonzero(masks.any(axis=0) & ~in_all)
        rows = self._gram[shared]
        factor = cholesky(rows[:, shared], lower=True, check_finite=False)
        solved = solve_triangular(factor, np.hstack([rows[:, others], self._right_sides[shared]]), lower=True)
        genes, sides = solved[:, : len(others)], solved[:, len(others) :]
        gram, right_sides = self._gram[np.ix_(others, others)] - genes.T @ genes, self._right_sides[others]
        arrays = (masks[:, others], gram, right_sides - genes.T @ sides, sides.T)
        return _removed_loss(*map(np.ascontiguousarray, arrays))

    def forward(self, size: int, first: Ints, among: Bools | None = None) -> Ints:
        """Forward selection: the genes `first`, then each time the one that helps most, while `among` has any."""
        genes = len(self.penalties)
        size = min(size, genes)
        # What is left of each gene's inner products, once the chosen genes are projected out.
        lengths, sides = np.einsum("ij,ij->j", self.values, self.values) + self.penalties, self._right_sides.copy()
        basis, imbalance, balance_length = np.zeros((size, genes)), np.zeros(sides.shape[1] - 1), 0.0
        has_gram = size > _MANY_GENES and genes <= _MOST_GENES_IN_A_GRAM_MATRIX
        order: list[int] = []
        free = np.ones(genes, dtype=bool)
        for step in range(size):
            balance, pulls = sides[:, 0], sides[:, 1:]
            gains = np.einsum("ij,ij->i", pulls, pulls) / lengths
            if balance_length:
                after = imbalance + pulls * (balance / lengths)[:, None]
                gains -= np.einsum("ij,ij->i", after, after) / (balance_length + balance**2 / lengths)
            choices = free & among if among is not None and (free & among).any() else free
            best = int(first[step]) if step < len(first) else int(np.where(choices, gains, -np.inf).argmax())
            order.append(best)
            free[best] = False
            root = np.sqrt(lengths[best])
            products = self._gram[best] if has_gram else self.values[:, best] @ self.values
            basis[step] = (products - basis[:step, best] @ basis[:step]) / root
            part = sides[best] / root
            imbalance, balance_length = imbalance + part[0] * part[1:], balance_length + part[0] ** 2
            sides -= np.outer(basis[step], part)
            lengths = np.maximum(lengths - basis[step] ** 2, self.penalties)
        return np.array(order, dtype=np.int64)

    def _solve(self, places: Ints, right_sides: Floats) -> Floats:
        values, penalties = self.values[:, places], self.penalties[places]
        if len(places) <= len(values):
            return np.asarray(np.linalg.solve(values.T @ values + np.diag(penalties), right_sides))
        # With more genes than samples, Woodbury's identity gives a smaller system.
        shrunk, sides = values / penalties, right_sides / penalties[:, None]
        return sides - shrunk.T @ np.linalg.solve(shrunk @ values.T + np.eye(len(values)), values @ sides)

    @cached_property
    def _pulls(self) -> Floats:
        return self.values.T @ self.scores + self.penalties[:, None] * self.taught

    @cached_property
    def _right_sides(self) -> Floats:
        """(genes, 1 + outputs): the balance, or zeros, and then the pulls."""
        return np.column_stack([np.zeros(len(self.penalties)) if self.balance is None else self.balance, self._pulls])

    @cached_property
    def _gram(self) -> Floats:
        return self.values.T @ self.values + np.diag(self.penalties)

    @cached_property
    def _loss_without_genes(self) -> float:
        return float(np.square(self.scores).sum() + self.penalties @ np.square(self.taught).sum(axis=1)) + _TINY


@kernel(fastmath=True)
def _removed_loss(masks: Bools, gram: Floats, right_sides: Floats, before: Floats) -> Floats:
    """By a Cholesky factor of each subset's Gram matrix. The first of the right sides is the balance.

    `before` holds the solved sides of any genes that every subset has besides.
    """
    shared = before.shape[1]
    genes, sides = right_sides.shape
    largest = 0
    for mask in masks:
        largest = max(largest, mask.sum())
    places, factor, solved = np.empty(genes, np.int64), np.empty((largest, largest)), np.empty((sides, largest))
    removed = np.zeros(len(masks))
    for subset in range(len(masks)):
        size = 0
        for gene in range(genes):
            if masks[subset, gene]:
                places[size] = gene
                size += 1
        for i in range(size):
            for j in range(i + 1):
                left = gram[places[i], places[j]] - _dot(factor[i], factor[j], j)
                factor[i, j] = left / factor[j, j] if j < i else np.sqrt(left)
            for side in range(sides):
                solved[side, i] = (right_sides[places[i], side] - _dot(factor[i], solved[side], i)) / factor[i, i]
        balance_length = _dot(solved[0], solved[0], size) + _dot(before[0], before[0], shared)
        for side in range(1, sides):
            removed[subset] += _dot(solved[side], solved[side], size) + _dot(before[side], before[side], shared)
            if balance_length > 0 and size + shared > 1:
                imbalance = _dot(solved[0], solved[side], size) + _dot(before[0], before[side], shared)
                removed[subset] -= imbalance**2 / balance_length
    return removed


@kernel(fastmath=True, inline="always")
def _dot(first: Floats, second: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += first[i] * second[i]
    return total
