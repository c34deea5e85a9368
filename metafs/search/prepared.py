"""Preprocessed training samples that are never held whole: sums over all genes, and the values of a few."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.matrix import cells
from metafs.data.scale import UNLOGGED, to_log2
from metafs.search.coarsening import Coarsening
from metafs.search.dimming import Dimming
from metafs.search.steps import FittedPreprocess

_TILE_ROWS, _TILE_COLUMNS = 8, 8192  # a tile stays in the processor's cache
# A gene that hardly varies is mostly measuring noise. Adding this share of the typical spread stops scaling from
# making it as loud as the rest.
_MODERATION = 0.5


@dataclass(frozen=True)
class Source:
    """The `rows` of a shared matrix as log values, each less its sample's level."""

    X: Floats
    rows: Ints
    scale: str
    sample_levels: Floats
    floor: float = -np.inf
    dimming: Coarsening | Dimming | None = None

    def levels(self, columns: Ints, samples: Ints | None = None) -> Floats:
        samples = np.arange(len(self.rows)) if samples is None else samples
        return self._levelled(cells(self.X, self.rows[samples], columns), samples, columns)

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
    """The genes' statistics come with the first pass over the matrix, unless `steps` already has them."""

    def __init__(self, source: Source, steps: FittedPreprocess, genes: str) -> None:
        self.source, self._steps, self._genes = source, steps, genes
        self._deviations = np.zeros(0)

    @property
    def steps(self) -> FittedPreprocess:
        if not len(self._steps.fill):
            self.products(np.zeros((0, len(self.source.rows))))
        return self._steps

    @property
    def squares(self) -> Floats:
        """Each gene's summed squared deviations from its mean, after all steps."""
        if not len(self._deviations):
            self.products(np.zeros((0, len(self.source.rows))))
        return self._deviations / self._steps.spread**2

    def values(self, columns: Ints) -> Floats:
        """The training samples' values of these genes, after all steps."""
        steps, values = self.steps, self.source.levels(columns)
        np.copyto(values, steps.fill[columns], where=np.isnan(values))
        values -= steps.center[columns]
        values /= steps.spread[columns]
        return values

    def products(self, weights: Floats) -> Floats:
        """`weights @ values` for all genes. Ask for it first, and `steps` and `squares` cost no pass of their own."""
        from metafs.search.kernels import add_tile

        # Samples with the same weights, as those of one class and fold have, are added up before they are weighted.
        patterns, codes = np.unique(weights.T, axis=0, return_inverse=True)
        in_groups = len(patterns) <= 4 * len(weights) + 1
        if not in_groups:
            codes = np.zeros(len(codes), dtype=np.int64)
        genes = self.source.X.shape[1]
        sums, squares, gaps = np.zeros((codes.max() + 1, genes)), np.zeros(genes), np.zeros(genes)
        products, gap_weights = np.zeros((len(weights), genes)), np.zeros((len(weights), genes))
        for samples, start, tile, has_gaps in self.source.tiles(np.argsort(codes, kind="stable")):
            columns = slice(start, start + tile.shape[1])
            if has_gaps:
                missing = np.isnan(tile)
                gaps[columns] += missing.sum(axis=0)
                gap_weights[:, columns] += weights[:, samples] @ missing
                tile[missing] = 0
            add_tile(tile, codes[samples], start, sums, squares)
            if not in_groups:
                products[:, columns] += weights[:, samples] @ tile
        if not len(self._deviations):
            self._fit_genes(sums.sum(axis=0), squares, gaps)
        steps, totals = self._steps, weights.sum(axis=1, keepdims=True)
        for start in range(0, genes, _TILE_COLUMNS):
            columns = slice(start, start + _TILE_COLUMNS)
            tile = patterns.T @ sums[:, columns] if in_groups else products[:, columns]
            if gaps[columns].any():
                tile += gap_weights[:, columns] * steps.fill[columns]
            tile -= totals * steps.center[columns]
            np.divide(tile, steps.spread[columns], out=products[:, columns])
        return products

    def _fit_genes(self, sums: Floats, squares: Floats, gaps: Floats) -> None:
        samples = len(self.source.rows)
        mean = sums / np.maximum(samples - gaps, 1)
        deviations = squares - sums * mean
        constant = np.flatnonzero(deviations <= 1e-11 * squares)
        deviations[constant] = 0
        if not len(self._steps.fill):
            # A constant gene's mean is its value, without the rounding of a sum.
            first = self.source.levels(constant, np.array([0]))[0]
            mean[constant] = np.where(np.isnan(first), mean[constant], first)
            center, spread = gene_scaling(self._genes, mean, np.sqrt(deviations / samples))
            self._steps = replace(self._steps, fill=mean, center=center, spread=spread)
        self._deviations = deviations


def gene_scaling(genes: str, center: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """What is subtracted from each gene, and what it is divided by. A constant gene has a `spread` of zero."""
    if genes == "none":
        return np.zeros(len(center)), np.ones(len(center))
    varies = spread > 0
    if genes == "moderated" and varies.any():
        spread = spread + _MODERATION * np.median(spread[varies])
    return center, np.where(varies, spread, 1.0)
