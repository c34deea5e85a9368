"""Squared Euclidean distances between samples, in tiles of eight by eight."""

from typing import Any

from metafs.api import Floats
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import LANES, aligned, load, padded, spread, store
from metafs_plugins.scorers._loops import ones

_KEEP_ALL = 320


def make_distances(samples: int) -> Floats:
    """(block, place, lane): room for every block where that fits the processor's cache, else for one at a time."""
    return aligned(padded(samples) // LANES if samples <= _KEEP_ALL else 1, padded(samples), LANES)


@step(forceinline=True)
def mirrors(values: Floats, size: int, distances: Floats) -> bool:
    """Whether all distances are kept, and there are genes enough that copying a tile beats computing it again."""
    return len(distances) == len(values) and size >= 16


@step(forceinline=True)
def add_square(sums: Any, difference: Any) -> Any:
    return sums + difference * difference


@step
def measure(values: Floats, size: int, block: int, distances: Floats) -> None:
    """From a block to every sample; blocks must come in order. Eight sums at once fill the pipeline."""
    mirrored = mirrors(values, size, distances)
    own = distances[block % len(distances)]
    for other in range(block if mirrored else 0, len(values)):
        a = b = c = d = e = f = g = h = spread(0.0)
        theirs = values[other]
        for gene in ones(size):
            ours = load(values, (block, gene, 0))
            a = add_square(a, ours - theirs[gene, 0])
            b = add_square(b, ours - theirs[gene, 1])
            c = add_square(c, ours - theirs[gene, 2])
            d = add_square(d, ours - theirs[gene, 3])
            e = add_square(e, ours - theirs[gene, 4])
            f = add_square(f, ours - theirs[gene, 5])
            g = add_square(g, ours - theirs[gene, 6])
            h = add_square(h, ours - theirs[gene, 7])
        place = other * LANES
        for sums in (a, b, c, d, e, f, g, h):
            store(own, (place, 0), sums)
            place += 1
        if mirrored and other != block:
            tile, mirror = own[other * LANES :], distances[other, block * LANES :]
            for row in ones(LANES):
                for lane in range(LANES):
                    mirror[row, lane] = tile[lane, row]
