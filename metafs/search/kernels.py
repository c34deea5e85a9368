"""The compiled loops of preprocessing. They read the shared matrix in place, a tile at a time."""

import math

import numpy as np

from metafs.api import Floats, Ints
from metafs.api.jit import kernel, step

_FUSED = {"contract"}
_MANTISSA = 52
_BITS_OF_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@step(fastmath=_FUSED, forceinline=True)
def _log2(value: float) -> float:
    """For a positive value, within 1e-10. Unlike the library's, it vectorises."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _BITS_OF_ROOT_HALF) >> _MANTISSA
    mantissa = np.int64(bits - (exponent << _MANTISSA)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    series = 1 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square * (1 / 9 + square * (1 / 11)))))
    return np.float64(np.int32(exponent)) + 2 / math.log(2) * ratio * series


@kernel(fastmath=_FUSED)
def fill_tile(tile: Floats, X: Floats, rows: Ints, start: int, levels: Floats, unlogged: bool, floor: float) -> int:
    """The logs of `rows` from column `start` on, less their levels and floored. Returns how many are missing."""
    missing = 0
    for place in range(len(rows)):
        source, out, level = X[rows[place], start : start + tile.shape[1]], tile[place], levels[place]
        if unlogged:
            for gene in range(len(out)):
                value = np.float64(source[gene])
                log = _log2(value) - level
                log = log if (value > 0) & (log > floor) else floor
                out[gene] = log if value == value else value
                missing += value != value
        else:
            for gene in range(len(out)):
                value = source[gene] - level
                out[gene] = floor if value < floor else value
                missing += value != value
    return missing


@kernel(fastmath=_FUSED)
def add_tile(tile: Floats, codes: Ints, start: int, sums: Floats, squares: Floats) -> None:
    """Add each row to the sums of its group, and its square to those of all."""
    stop = start + tile.shape[1]
    for place in range(len(tile)):
        row, own_sums, all_squares = tile[place], sums[codes[place], start:stop], squares[start:stop]
        for gene in range(len(row)):
            own_sums[gene] += row[gene]
            all_squares[gene] += row[gene] * row[gene]


@kernel
def bent(values: Floats, inputs: Floats, slopes: Floats, lowest: Floats) -> Floats:
    """Each gene's values through its curve, which starts at `lowest` and has `slopes` between its `inputs`."""
    outputs = np.empty_like(values)
    for sample in range(len(values)):
        row, out = values[sample], outputs[sample]
        for gene in range(len(out)):
            out[gene] = lowest[gene]
        for point in range(len(slopes)):
            starts, ends, own_slopes = inputs[point], inputs[point + 1], slopes[point]
            for gene in range(len(out)):
                value = starts[gene] if row[gene] < starts[gene] else row[gene]
                value = ends[gene] if value > ends[gene] else value
                out[gene] += (value - starts[gene]) * own_slopes[gene]
    return outputs


@kernel
def uniforms(rows: Ints, columns: Ints, seed: int) -> Floats:
    """A number strictly between 0 and 1 for each cell, from its place and the seed, by the SplitMix64 mixer."""
    draws = np.empty((len(rows), len(columns)))
    for row in range(len(rows)):
        for column in range(len(columns)):
            bits = np.uint64((rows[row] << 32) + columns[column] + 1) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
            bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            draws[row, column] = (np.float64(bits >> np.uint64(12)) + 0.5) / 2**52
    return draws


@kernel
def thinned(counts: Floats, shares: Floats, draws: Floats) -> Floats:
    """The counts after each read of a row is kept with that row's chance. Estimated counts keep their fraction."""
    kept = counts.copy()
    for row in range(len(counts)):
        if shares[row] < 1:
            for column in range(counts.shape[1]):
                count = counts[row, column]
                if count > 0:
                    reads = max(np.rint(count), 1.0)
                    kept[row, column] = _binomial(reads, shares[row], draws[row, column]) * count / reads
    return kept


@step
def _binomial(trials: float, chance: float, draw: float) -> float:
    """A quantile of the binomial distribution: exact for few successes or failures, else close to the normal one."""
    rarer = min(chance, 1 - chance)
    if trials * rarer > 15:
        deviate = 4.91 * (draw**0.14 - (1 - draw) ** 0.14)  # Tukey's lambda distribution
        return min(max(np.rint(trials * chance + deviate * math.sqrt(trials * chance * (1 - chance))), 0.0), trials)
    count, mass = 0.0, (1 - rarer) ** trials
    while draw > mass and count < min(trials, 100):
        draw -= mass
        mass *= (trials - count) / (count + 1) * rarer / (1 - rarer)
        count += 1
    return count if rarer == chance else trials - count
