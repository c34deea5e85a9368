"""Spearman's correlation of chosen genes with all others, over the samples where both have a value."""

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats, Ints
from metafs.explain.columns import by_known_rows

_FEWEST_SAMPLES = 4


def spearman(values: Floats, columns: Ints) -> Floats:
    """(columns, genes); NaN where a gene is constant, or has a value in under half of the chosen gene's samples."""
    found = np.full((len(columns), values.shape[1]), np.nan)
    for rows, alike in by_known_rows(values[:, columns]):
        if rows.sum() >= _FEWEST_SAMPLES:
            found[alike] = _of_complete_columns(values if rows.all() else values[rows], columns[alike])
    return found


def closest(correlations: Floats, own: int, count: int, absolute: bool) -> Ints:
    # Rounded, so that equal correlations fall in file order on any machine.
    strength = (np.abs(correlations) if absolute else correlations).round(12)
    order = np.argsort(-strength, kind="stable")
    return order[(order != own) & ~np.isnan(strength[order])][:count]


def _of_complete_columns(values: Floats, columns: Ints) -> Floats:
    known = ~np.isnan(values)
    counts = known.sum(axis=0)
    ranks = np.where(known, pd.DataFrame(values).rank().to_numpy() - (counts + 1) / 2, 0.0)
    norms = np.linalg.norm(ranks, axis=0)
    usable = (norms > 0) & (counts >= max(_FEWEST_SAMPLES, len(values) / 2))
    ranks /= np.where(usable, norms, np.nan)
    found = ranks[:, columns].T @ ranks
    gapped = np.flatnonzero(usable & (counts < len(values)))
    if len(gapped):
        for row, column in enumerate(columns):
            own = _centred_ranks_among(values[:, column], known[:, gapped])
            with np.errstate(invalid="ignore", divide="ignore"):
                found[row, gapped] = np.einsum("ij,ij->j", own, ranks[:, gapped]) / np.linalg.norm(own, axis=0)
    return np.clip(found, -1, 1)


def _centred_ranks_among(x: Floats, known: Bools) -> Floats:
    """For each column of `known`, the ranks of x among those samples alone; 0 for the others."""
    order = np.argsort(x)
    upto = np.vstack([np.zeros((1, known.shape[1]), np.int32), np.cumsum(known[order], axis=0, dtype=np.int32)])
    below, through = (upto[np.searchsorted(x[order], x, side)] for side in ("left", "right"))
    return (below + through - upto[-1]) / 2 * known
