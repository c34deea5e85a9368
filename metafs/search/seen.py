"""Numbers the distinct subsets of a search, so that a repeat is known for one.

A subset is known by the exclusive or of its genes' random 128-bit codes (Zobrist hashing), whatever its size. Among ten
million subsets, the chance that any two share a key is under 1e-24.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafs.api import Bools, Ints
from metafs.api.jit import kernel

Words = NDArray[np.uint64]


class SeenSubsets:
    """Number 0 is the empty subset; the others count up in the order that they first come."""

    def __init__(self, genes: int, most: int) -> None:
        self._codes = np.random.PCG64(0).random_raw((2, genes))
        self._keys = np.zeros((most + 1, 2), np.uint64)
        self._slots = np.zeros(2 << most.bit_length(), np.int32)
        self.count = 1

    def number(self, masks: Bools) -> tuple[Ints, Ints, Ints]:
        """Each subset's number and size, and the places in `masks` of those that are new."""
        if self.count + len(masks) > len(self._keys):
            raise ValueError("more subsets than there is room for")
        numbers, sizes, places = answer = np.empty((3, len(masks)), np.int64)
        new = _number(masks, self._codes, self._keys, self._slots, self.count, answer)
        self.count += new
        return numbers, sizes, places[:new]


@kernel(_nrt=False)
def _number(masks: Bools, codes: Words, keys: Words, slots: NDArray[np.int32], known: int, answer: Ints) -> int:
    new = 0
    for place in range(len(masks)):
        low: Any = np.uint64(0)
        high, size = low, low
        for gene in range(masks.shape[1]):
            on = np.uint64(masks[place, gene])
            low, high, size = low ^ (codes[0, gene] & -on), high ^ (codes[1, gene] & -on), size + on
        slot = np.int64(low) & (len(slots) - 1)
        while slots[slot] and (keys[slots[slot], 0] != low or keys[slots[slot], 1] != high):
            slot = (slot + 1) & (len(slots) - 1)
        if size and not slots[slot]:
            slots[slot], keys[known + new, 0], keys[known + new, 1] = known + new, low, high
            answer[2, new] = place
            new += 1
        answer[0, place], answer[1, place] = slots[slot], size
    return new
