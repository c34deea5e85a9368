"""Preprocessed training samples that are never held whole: sums over all genes, and the values of a few."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.scale import UNLOGGED, to_log2
from metafs.search.dimming import Dimming
from metafs.search.steps import FittedPreprocess

_TILE_ROWS, _TILE_COLUMNS = 16, 2048  # a tile stays in the processor's cache
_VALUES_IN_A_BLOCK = 2_000_000
# A gene that hardly varies is mostly measuring noise. Adding this share of the typical spread stops scaling from
# making it as loud as the rest.
_MODERATION = 0.5


@dataclass(frozen=True)
class Moments:
    counts: Ints  # samples in each group
    means: Floats  # (groups, genes)
    squares: Floats  # (groups, genes): summed squared deviations from the group's mean


@dataclass(frozen=True)
class Source:
    """The `rows` of a shared matrix as log values, each less its sample's level."""

    X: Floats
    rows: Ints
    scale: str
    sample_levels: Floats
    floor: float = -np.inf
    dimming: Dimming | None = None

    def levels(self, columns: Ints, samples: Ints | None = None) -> Floats:
        samples = np.arange(len(self.rows)) if samples is None else samples
        return self._levelled(self.X[np.ix_(self.rows[samples], columns)], samples, columns)

    def tiles(self, order: Ints) -> Iterator[tuple[Ints, int, Floats, bool]]:
        """The samples, first column and levels of each tile, and whether any is missing. Tiles share their memory."""
        from metafs.search.kernels import fill_tile

        genes, buffer = self.X.shape[1], np.empty(_TILE_ROWS * _TILE_COLUMNS)
        compiled = self.dimming is None and self.scale not in ("ct", "lfq", "log10")
        in_place = isinstance(self.X, np.ndarray) and self.X.flags.c_contiguous
        for first in range(0, len(order), _TILE_ROWS):
            samples = order[first : first + _TILE_ROWS]
            block, rows, levels = self.X, self.rows[samples], self.sample_levels[samples]
            if not in_place:
                block, rows = np.ascontiguousarray(self.X[rows]), np.arange(len(rows))
            for start in range(0, genes, _TILE_COLUMNS):
                stop = min(start + _TILE_COLUMNS, genes)
                if compiled:
                    tile = buffer[: len(rows) * (stop - start)].reshape(len(rows), -1)
                    missing = fill_tile(tile, block, rows, start, levels, self.scale in UNLOGGED, self.floor) > 0
                else:
                    tile = self._levelled(block[rows, start:stop], samples, np.arange(start, stop))
                    missing = np.isnan(tile).any()
                yield samples, start, tile, missing

    def _levelled(self, values: Floats, samples: Ints, columns: Ints) -> Floats:
        logs = self.dimming.logs(values, samples, columns) if self.dimming else to_log2(values, self.scale)
        logs -= self.sample_levels[samples, None]
        return np.maximum(logs, self.floor, out=logs)


class Prepared:
    """`steps` lacks its genes' statistics unless `genes` is None: they come with the first pass over the matrix."""

    def __init__(self, source: Source, steps: FittedPreprocess, genes: str | None) -> None:
        self.source, self.sample_levels = source, source.sample_levels
        self._steps, self._unfitted_scaling = steps, genes

    @property
    def steps(self) -> FittedPreprocess:
        if self._unfitted_scaling:
            self._sums(np.zeros(len(self.source.rows), dtype=np.int64))
        return self._steps

    def levels(self, columns: Ints) -> Floats:
        """Before genes are centred and scaled."""
        levels = self.source.levels(columns)
        np.copyto(levels, self.steps.fill[columns], where=np.isnan(levels))
        return levels

    def values(self, columns: Ints) -> Floats:
        """After all steps."""
        values = self.levels(columns)
        values -= self.steps.center[columns]
        values /= self.steps.spread[columns]
        return values

    def blocks(self) -> Iterator[tuple[Ints, Floats]]:
        """All genes' columns and values, some at a time."""
        genes, width = self.source.X.shape[1], max(_VALUES_IN_A_BLOCK // len(self.source.rows), 1)
        for start in range(0, genes, width):
            columns = np.arange(start, min(start + width, genes))
            yield columns, self.values(columns)

    def moments(self, codes: Ints) -> Moments:
        """Of all genes' values in each group of samples. Ask for these first, and the steps cost no pass."""
        counts, (sums, squares) = np.bincount(codes), self._sums(codes)
        means = sums / np.maximum(counts, 1)[:, None]
        squares -= np.multiply(sums, means, out=sums)
        squares /= self.steps.spread**2
        means -= self.steps.center
        means /= self.steps.spread
        means[counts == 0] = 0
        return Moments(counts, means, np.maximum(squares, 0, out=squares))

    def products(self, weights: Floats) -> Floats:
        """`weights @ values` for all genes; `weights` has a column for each training sample."""
        steps, matrix = self.steps, np.atleast_2d(weights)
        products = np.zeros((len(matrix), len(steps.fill)))
        for samples, start, tile, missing in self.source.tiles(np.arange(matrix.shape[1])):
            columns = slice(start, start + tile.shape[1])
            if missing:
                np.copyto(tile, steps.fill[columns], where=np.isnan(tile))
            products[:, columns] += matrix[:, samples] @ tile
        products -= matrix.sum(axis=1, keepdims=True) * steps.center
        products /= steps.spread
        return products if weights.ndim == 2 else products[0]

    def _sums(self, codes: Ints) -> tuple[Floats, Floats]:
        """Of each group's levels and of their squares, with missing values filled."""
        from metafs.search.kernels import add_tile

        shape = (codes.max() + 1, self.source.X.shape[1])
        sums, squares, gaps = np.zeros(shape), np.zeros(shape), None
        for samples, start, tile, missing in self.source.tiles(np.argsort(codes, kind="stable")):
            add_tile(tile, codes[samples], start, sums, squares)
            if missing:
                gaps = np.zeros(shape) if gaps is None else gaps
                for code, row in zip(codes[samples], np.isnan(tile), strict=True):
                    gaps[code, start : start + len(row)] += row
        if self._unfitted_scaling:
            self._fit_genes(sums.sum(axis=0), squares.sum(axis=0), 0 if gaps is None else gaps.sum(axis=0))
        if gaps is not None:
            sums += gaps * self._steps.fill
            squares += gaps * self._steps.fill**2
        return sums, squares

    def _fit_genes(self, sums: Floats, squares: Floats, gaps: Floats | int) -> None:
        samples = len(self.source.rows)
        mean = sums / np.maximum(samples - gaps, 1)
        deviations = squares - sums * mean
        spread = np.sqrt(np.where(deviations > 1e-11 * squares, deviations, 0) / samples)
        # A constant gene's mean is its value, without the rounding of a sum.
        constant = np.flatnonzero(spread == 0)
        first = self.source.levels(constant, np.array([0]))[0]
        mean[constant] = np.where(np.isnan(first), mean[constant], first)
        center, spread = gene_scaling(self._unfitted_scaling, mean, spread)
        self._steps, self._unfitted_scaling = replace(self._steps, fill=mean, center=center, spread=spread), None


def gene_scaling(genes: str | None, center: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """What is subtracted from each gene, and what it is divided by. A constant gene has a `spread` of zero."""
    if genes == "none":
        return np.zeros(len(center)), np.ones(len(center))
    varies = spread > 0
    if genes == "moderated" and varies.any():
        spread = spread + _MODERATION * np.median(spread[varies])
    return center, np.where(varies, spread, 1.0)
