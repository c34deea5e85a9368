"""Tests every gene for a difference between classes, in the way that the design calls for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from metafs.api import Floats, Ints
from metafs.explain.columns import by_known_rows, centred_within
from metafs.results.predict.profile import known_mean

SIGNIFICANT = 0.05
_NO_SPREAD = 1e-20


@dataclass(frozen=True)
class Differences:
    test: str
    changes: Floats  # (classes, genes): each class less the others
    p: Floats


def adjusted(p: Floats) -> Floats:
    """Benjamini-Hochberg values over the tests that could be made."""
    q, made = np.full(len(p), np.nan), ~np.isnan(p)
    if made.any():
        q[made] = stats.false_discovery_control(p[made])
    return q


def differences(values: Floats, y: Ints, groups: np.ndarray | None, batches: Ints | None = None) -> Differences:
    """`y` holds every code from 0 up. A group's samples of one class are averaged, as they are not independent."""
    classes, detail = int(y.max()) + 1, ""
    with np.errstate(invalid="ignore", divide="ignore"):
        if groups is not None and len(np.unique(groups)) < len(groups):
            block = np.unique(groups, return_inverse=True)[1]
            _, firsts, cell = np.unique(block * classes + y, return_index=True, return_inverse=True)
            values, y, block = pd.DataFrame(values).groupby(cell).mean().to_numpy(), y[firsts], block[firsts]
            if paired := _within_groups(values, y, block, classes):
                return paired
            kept = _one_class_for_each_group(y, block)
            values, y, detail = values[kept], y[kept], f" on {len(kept):,} groups, each counted once"
            batches = None if batches is None else batches[firsts][kept]
        if batches is not None:
            if within := _anova_within(values, y, batches, f"ANOVA within {len(np.unique(batches)):,} batches{detail}"):
                return within
            detail += ", across batches, as the classes do not meet within them"
        return _independent(values, y, classes, detail)


def _one_class_for_each_group(y: Ints, block: Ints) -> Ints:
    """The rows to keep where pairs cannot be used. A group stays in whichever of its classes has the fewest so far."""
    is_alone = np.bincount(block)[block] == 1
    kept = np.flatnonzero(is_alone).tolist()
    sizes = np.bincount(y[is_alone], minlength=y.max() + 1)
    for group in np.unique(block[~is_alone]):
        rows = np.flatnonzero(block == group)
        row = rows[sizes[y[rows]].argmin()]
        sizes[y[row]] += 1
        kept.append(row)
    return np.sort(kept)


def _moments(values: Floats) -> tuple[Ints, Floats, Floats]:
    """Each column's count, mean and sum of squared deviations."""
    mean = known_mean(values)
    return (~np.isnan(values)).sum(axis=0), mean, np.nansum((values - mean) ** 2, axis=0)


def _independent(values: Floats, y: Ints, classes: int, detail: str) -> Differences:
    by_class = [_moments(values[y == code]) for code in range(classes)]
    n, mean, squares = (np.array(part) for part in zip(*by_class, strict=True))
    sums, total, within = np.nan_to_num(mean) * n, n.sum(axis=0), squares.sum(axis=0)
    changes = mean - (sums.sum(axis=0) - sums) / (total - n)
    if classes == 2:
        test, sd = "Welch's t-test", np.sqrt(squares / (n - 1))
        p = stats.ttest_ind_from_stats(mean[0], sd[0], n[0], mean[1], sd[1], n[1], equal_var=False).pvalue
        p = np.where((n > 1).all(axis=0), p, np.nan)
    else:
        test, present = "one-way ANOVA", (n > 0).sum(axis=0)
        between = np.nansum(n * (mean - sums.sum(axis=0) / total) ** 2, axis=0)
        p = stats.f.sf((between / (present - 1)) / (within / (total - present)), present - 1, total - present)
    return Differences(test + detail, changes, np.where(within > _NO_SPREAD, p, np.nan))


def _within_groups(values: Floats, y: Ints, block: Ints, classes: int) -> Differences | None:
    """Classes compared within groups; None where too few groups span classes, or they do not connect all classes."""
    has_partner = np.bincount(block)[block] > 1
    groups, alone = len(np.unique(block[has_partner])), int(np.sum(~has_partner))
    share_with_partner = np.bincount(y[has_partner], minlength=classes) / np.bincount(y)
    if groups < 2 or share_with_partner.min() == 0 or share_with_partner.max() < 0.5:
        return None
    values, y, block = values[has_partner], y[has_partner], block[has_partner]
    left_out = f", leaving out {alone:,} without a partner" if alone else ""
    if classes > 2:
        return _anova_within(values, y, block, f"ANOVA within {groups:,} groups{left_out}")
    n, mean, squares = _moments(values[y == 1] - values[y == 0])
    p = 2 * stats.t.sf(np.abs(mean) / np.sqrt(squares / (n - 1) / n), n - 1)
    test = f"paired t-test on {groups:,} pairs{left_out}"
    return Differences(test, np.array([-mean, mean]), np.where(squares > _NO_SPREAD, p, np.nan))


def _anova_within(values: Floats, y: Ints, block: Ints, test: str) -> Differences | None:
    """The test of class after block in a linear model; None where the blocks do not connect all classes."""
    classes = int(y.max()) + 1
    design = np.eye(classes)[y]
    if np.linalg.matrix_rank(centred_within(design, block), tol=1e-8) < classes - 1:
        return None
    changes, p = np.full((classes, values.shape[1]), np.nan), np.full(values.shape[1], np.nan)
    for rows, genes in by_known_rows(values):
        freedom = rows.sum() - len(np.unique(block[rows])) - (classes - 1)
        if freedom < 1:
            continue
        terms, response = (
            centred_within(design[rows], block[rows]),
            centred_within(values[np.ix_(rows, genes)], block[rows]),
        )
        effects, _, rank, _ = np.linalg.lstsq(terms, response, rcond=1e-10)
        if rank == classes - 1:
            fitted = terms @ effects
            explained, left = np.sum(fitted**2, axis=0), np.sum((response - fitted) ** 2, axis=0)
            ratio = (explained / rank) / (left / freedom)
            p[genes] = np.where(left > _NO_SPREAD, stats.f.sf(ratio, rank, freedom), np.nan)
            changes[:, genes] = effects - (effects.sum(axis=0) - effects) / (classes - 1)
    return Differences(test, changes, p)
