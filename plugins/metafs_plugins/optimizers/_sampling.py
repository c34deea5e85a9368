"""Random draws, which are most of what an optimizer costs."""

import numpy as np

from metafs.api import Bools, Floats, Ints

# With random bits as its mantissa, this is uniform in [1, 2).
_ONE = np.float32(1).view(np.uint32)


def uniform(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Single-precision values in [0, 1), cut from raw random bits in half the time of `rng.random`."""
    bits = random_bits(rng, rows, columns)
    bits >>= 9
    bits |= _ONE
    return bits.view(np.float32) - 1


def random_bits(rng: np.random.Generator, rows: int, columns: int, kind: type = np.uint32) -> np.ndarray:
    """Uniform values of an unsigned integer `kind`."""
    words = -(-rows * columns * np.dtype(kind).itemsize // 8)
    return rng.bit_generator.random_raw(words).view(kind)[: rows * columns].reshape(rows, columns)


def coarse_uniform(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Values in [0, 1) in 65,536 steps, for factors and odds that need no more."""
    return random_bits(rng, rows, columns, np.uint16) * np.float32(2**-16)


def draw_subsets(weights: Floats, sizes: Ints, rng: np.random.Generator) -> Bools:
    """A subset of each size, drawn gene by gene without repeats, with chance proportional to `weights`.

    That is the same as racing exponential clocks and taking the first to ring (Efraimidis and Spirakis, 2006).
    """
    clocks = uniform(rng, len(sizes), len(weights))
    np.log(np.subtract(1, clocks, out=clocks), out=clocks)
    clocks *= (-weights.max() / np.maximum(weights, weights.max() * 1e-30)).astype(np.float32)
    masks = clocks <= np.sort(clocks, axis=1)[np.arange(len(sizes)), sizes - 1, None]
    if np.count_nonzero(masks) > sizes.sum():  # two clocks rang together
        masks = clocks.argsort(axis=1, kind="stable").argsort(axis=1) < sizes[:, None]
    return masks
