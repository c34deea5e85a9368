"""Samples that are far noisier than their like, as a failed array is. A few such would decide a least-squares fit."""

import numpy as np

from metafs.api import Bools
from metafs.data.scale import to_log2
from metafs.task.task import Task

NOISIER = 2.5
_GENES_LOOKED_AT, _FEWEST_GENES = 150, 25
_FEWEST_PEERS = 5
_MOST_OUTLYING = 0.15  # a larger share of the samples is a kind of sample


def outlying(task: Task) -> Bools:
    """Each sample is compared with those of its own outcome and batch, so that a rare class is never lost."""
    found = np.zeros(len(task), dtype=bool)
    genes = np.arange(0, len(task.genes), max(len(task.genes) // _GENES_LOOKED_AT, 1))
    logs = to_log2(task.values(genes), task.data.scale)
    logs = logs[:, np.isfinite(logs).all(axis=0)]
    if logs.shape[1] < _FEWEST_GENES:
        return found
    deviations = logs - np.median(logs, axis=0)
    distances = np.abs(deviations - np.median(deviations, axis=1, keepdims=True))
    usual = np.median(distances, axis=0)
    # A gene that mostly sits at a floor has no usual distance.
    varies = (usual > 0) & (np.mean(deviations == 0, axis=0) < 0.4)
    if varies.sum() < _FEWEST_GENES:
        return found
    noise = np.median(distances[:, varies] / usual[varies], axis=1)
    strata = task.strata
    for stratum in np.unique(strata):
        peers = np.flatnonzero(strata == stratum)
        if len(peers) >= _FEWEST_PEERS:
            found[peers] = noise[peers] > NOISIER * max(np.median(noise[peers]), np.median(noise))
    return found if found.mean() <= _MOST_OUTLYING else np.zeros(len(task), dtype=bool)
