"""Drawing subsets of given sizes."""

import numpy as np

from metafs.api import Bools, Floats, Ints


def draw_subsets(weights: Floats, sizes: Ints, rng: np.random.Generator) -> Bools:
    """A subset of each size, drawn gene by gene without repeats, with chance proportional to `weights`.

    That is the same as racing exponential clocks and taking the first to ring (Efraimidis and Spirakis, 2006).
    """
    clocks = rng.random((len(sizes), len(weights)), dtype=np.float32)
    np.log(np.subtract(1, clocks, out=clocks), out=clocks)
    clocks *= (-weights.max() / np.maximum(weights, weights.max() * 1e-30)).astype(np.float32)
    masks = clocks <= np.sort(clocks, axis=1)[np.arange(len(sizes)), sizes - 1, None]
    if np.count_nonzero(masks) > sizes.sum():  # two clocks rang together
        masks = clocks.argsort(axis=1, kind="stable").argsort(axis=1) < sizes[:, None]
    return masks
