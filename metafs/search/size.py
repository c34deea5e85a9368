"""How many genes a formula needs."""

from collections.abc import Callable

import numpy as np

from metafs.api import Floats

_NEAR = 0.015


def fewest_genes_near(
    large: Floats, scores_at: Callable[[int], Floats], response: Floats, weights: Floats, fewest: int, most: int
) -> int:
    size = fewest
    while size < most:
        if _correlation(large, response, weights) * (1 - _correlation(scores_at(size), large, weights)) <= _NEAR:
            return size
        size += 1 + size // 6
    return most


def _correlation(first: Floats, second: Floats, weights: Floats) -> float:
    first, second = (np.sqrt(weights)[:, None] * (x - np.average(x, 0, weights)) for x in (first, second))
    return float(np.sum(first * second) / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-300))
