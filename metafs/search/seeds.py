"""Random streams named by purpose, so that every method meets the same splits at any number of workers."""

from zlib import crc32

import numpy as np


def generator(seed: int, purpose: str, *place: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(crc32(purpose.encode()), *place)))
