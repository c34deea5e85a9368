"""Tests every gene for a difference between classes, in the way that the design calls for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from metafs.api import Floats, Ints
from metafs.results.predict.profile import known_mean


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


def differences(values: Floats, y: Ints, groups: np.ndarray | None) -> Differences:
    """`y` holds every code from 0 up. A group's samples of one class are averaged, as they are not independent."""
    classes, detail = int(y.max()) + 1, ""
    with np.errstate(invalid="ignore", divide="ignore"):
        if groups is not None and len(np.unique(groups)) < len(groups):
            means = pd.DataFrame(values).groupby([np.unique(groups, return_inverse=True)[1], y]).mean()
            block, y = (means.index.get_level_values(level).to_numpy() for level in (0, 1))
            values, linked = means.to_numpy(), np.bincount(block)[block] > 1
            sizes = np.bincount(y)
            if len(np.unique(block[linked])) >= 2 and (np.bincount(y[linked], minlength=classes) >= sizes / 2).any():
                blocked = _blocked(values[linked], y[linked], block[linked], classes, int((~linked).sum()))
                if blocked:
                    return blocked
            # Too few pairs to use: each group stays in its rarest class only.
            rarest_first = np.argsort(sizes[y], kind="stable")
            kept = rarest_first[np.unique(block[rarest_first], return_index=True)[1]]
            values, y, detail = values[kept], y[kept], f" on {len(kept):,} groups, each counted once"
        return _independent(values, y, classes, detail)


def _moments(values: Floats) -> tuple[Ints, Floats, Floats]:
    """Each column's count, mean and sum of squared deviations."""
    mean = known_mean(values)
    return (~np.isnan(values)).sum(axis=0), mean, np.nansum((values - mean) ** 2, axis=0)


def _independent(values: Floats, y: Ints, classes: int, detail: str) -> Differences:
    n, mean, squares = map(np.array, zip(*(_moments(values[y == code]) for code in range(classes)), strict=True))
    sums, total = np.nan_to_num(mean) * n, n.sum(axis=0)
    changes = mean - (sums.sum(axis=0) - sums) / (total - n)
    if classes == 2:
        sd = np.sqrt(squares / (n - 1))
        test, p = "Welch's t-test", stats.ttest_ind_from_stats(mean[0], sd[0], n[0], mean[1], sd[1], n[1], False).pvalue
        p = np.where((n > 1).all(axis=0), p, np.nan)
    else:
        present = (n > 0).sum(axis=0)
        between = np.nansum(n * (mean - sums.sum(axis=0) / total) ** 2, axis=0) / (present - 1)
        test, p = (
            "one-way ANOVA",
            stats.f.sf(between * (total - present) / squares.sum(0), present - 1, total - present),
        )
    return Differences(test + detail, changes, np.where(squares.sum(axis=0) > 1e-20, p, np.nan))


def _blocked(values: Floats, y: Ints, block: Ints, classes: int, unlinked: int) -> Differences | None:
    """Classes compared within groups; None where the groups do not connect all classes."""
    detail = f"{len(np.unique(block)):,}"
    left_out = f", leaving out {unlinked:,} without a partner" if unlinked else ""
    if classes == 2:
        n, mean, squares = _moments(values[y == 1] - values[y == 0])
        p = 2 * stats.t.sf(np.abs(mean) / np.sqrt(squares / (n - 1) / n), n - 1)
        test = f"paired t-test on {detail} pairs{left_out}"
        return Differences(test, np.array([-mean, mean]), np.where(squares > 1e-20, p, np.nan))
    design = np.eye(classes)[y]
    if np.linalg.matrix_rank(_within(design, block)) < classes - 1:
        return None
    changes, p = np.full((classes, values.shape[1]), np.nan), np.full(values.shape[1], np.nan)
    patterns, pattern_of = np.unique(~np.isnan(values), axis=1, return_inverse=True)
    for number, rows in enumerate(patterns.T):
        genes, freedom = pattern_of.ravel() == number, rows.sum() - len(np.unique(block[rows])) - (classes - 1)
        if freedom < 1:
            continue
        terms, response = _within(design[rows], block[rows]), _within(values[np.ix_(rows, genes)], block[rows])
        effects, _, rank, _ = np.linalg.lstsq(terms, response, rcond=1e-10)
        if rank == classes - 1:
            explained, left = (np.square(part).sum(axis=0) for part in (terms @ effects, response - terms @ effects))
            p[genes] = np.where(left > 1e-20, stats.f.sf(explained / rank / (left / freedom), rank, freedom), np.nan)
            changes[:, genes] = effects - (effects.sum(axis=0) - effects) / (classes - 1)
    return Differences(f"ANOVA within {detail} groups{left_out}", changes, p)


def _within(values: Floats, block: Ints) -> Floats:
    _, code, sizes = np.unique(block, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, code, values)
    return values - (sums / sizes[:, None])[code]
