"""Batches: whether samples can be compared within them, and taking their offsets out of training values."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from metafs.api import Bools, Floats, Ints
from metafs.data.dataset import FEWEST_IN_CLASS
from metafs.errors import MetafsError
from metafs.task.target import Target
from metafs.task.within_batches import sizes_by_batch

_FEWEST_TO_SPLIT, _MANY_BATCHES = 15, 5


def compared(target: Target, batches: Ints) -> Bools:
    """The samples whose batch holds another outcome than theirs."""
    _, first_sample, batch = np.unique(batches, return_index=True, return_inverse=True)
    differs = target.y != target.y[first_sample[batch]]
    return np.isin(batches, batches[differs])


def can_compare_within(target: Target, batches: Ints) -> bool:
    """Most samples must be compared, and every class must be linked to the others through shared batches."""
    if compared(target, batches).mean() <= 0.5:
        return False
    if target.outputs == 1:
        # A risk or a value is compared within folds too, where a small batch has no two samples.
        sizes = np.bincount(batches)
        return bool(np.median(sizes[batches]) >= _FEWEST_TO_SPLIT or len(sizes) < _MANY_BATCHES)
    held = sizes_by_batch(target.strata, batches) > 0
    return bool(connected_components(held.T.astype(int) @ held, directed=False)[0] == 1)


def check_enough_to_hold_out(target: Target, groups: Ints, batch_names: np.ndarray) -> None:
    """`groups` are the batches, merged wherever a patient is in several."""
    groups_with = np.count_nonzero(sizes_by_batch(target.strata, groups), axis=0)
    if groups_with.min() >= 2 and np.count_nonzero(groups_with >= FEWEST_IN_CLASS) >= 2:
        return
    names, batches = np.unique(batch_names, return_inverse=True)
    rows = [
        f"{name}: " + ", ".join(f"{size} {outcome}" for size, outcome in zip(sizes, target.strata_names, strict=True))
        for name, sizes in zip(names, sizes_by_batch(target.strata, batches), strict=True)
    ]
    more = f"; and {len(rows) - 30} more" if len(rows) > 30 else ""
    raise MetafsError(
        "The outcome cannot be told from the batch: too few samples share a batch with another class, and there are "
        f"too few batches to hold whole ones out. Class by batch: {'; '.join(rows[:30])}{more}. "
        "If the column is no technical batch, give batch=none."
    )


def merged(first: Ints, second: Ints) -> Ints:
    """Groups in which samples are together wherever either grouping has them together."""
    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    return np.unique(connected_components(links, directed=False)[1][first], return_inverse=True)[1]


def crossed(first: Ints, second: Ints) -> Ints:
    """A code for each combination that occurs."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def without_offsets(values: Floats, response: Floats, batches: Ints) -> tuple[Floats, Floats]:
    """The values less each batch's offset, and each gene's variance between batches. Genes are treated one by one.

    The outcome's own effect is measured within batches and stays in the values. An offset is shrunk as far as it may be
    noise, as in a random-effects model: a hospital with three patients would otherwise lose what they say of the gene.
    """
    _, batch, sizes = np.unique(batches, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        return values, np.zeros(values.shape[1])
    averaging = (batch == np.arange(len(sizes))[:, None]) / sizes[:, None]
    mean_values, mean_response = averaging @ values, averaging @ response
    values_within, response_within = values - mean_values[batch], response - mean_response[batch]
    effect = np.linalg.pinv(response_within, 1e-9) @ values_within
    freedom = max(len(values) - len(sizes) - response.shape[1], 1)
    noise = np.square(values_within - response_within @ effect).sum(axis=0) / freedom
    offsets = mean_values - mean_response @ effect
    between = _variance_between(offsets, sizes, noise)
    # A few batches say little of that variance, so one imagined batch with a large offset is counted in.
    assumed = (between * (len(sizes) - 1) + noise) / len(sizes)
    precision = 1 / np.maximum(assumed + noise / sizes[:, None], 1e-300)
    precision /= precision.sum(axis=0)
    offsets -= (precision * offsets).sum(axis=0)
    trust = assumed / np.maximum(assumed + noise / sizes[:, None], 1e-300)
    return values - (trust * offsets)[batch], between


def _variance_between(offsets: Floats, sizes: Ints, noise: Floats) -> Floats:
    """DerSimonian and Laird's estimate, by the method of moments."""
    shares = sizes / sizes.sum()
    scatter = sizes @ np.square(offsets - shares @ offsets)
    return np.maximum(scatter - (len(sizes) - 1) * noise, 0) / (sizes.sum() - sizes @ shares)
