"""What the genetic optimizers share."""

import numpy as np

from metafs.api import Bools


def breed(parents: Bools, count: int, crossover: float, mutation: float, rng: np.random.Generator) -> Bools:
    """`count` children of `parents`, which stand best first: binary tournament, one-point crossover and bit flips."""
    genes, pairs = parents.shape[1], (count + 1) // 2
    draws = rng.random((6, pairs))
    mothers, fathers = parents[(np.minimum(draws[:2], draws[2:4]) * len(parents)).astype(int)]
    cuts = np.where(draws[4] < crossover, 1 + (draws[5] * (genes - 1)).astype(int), genes)
    swapped = (mothers ^ fathers) & (np.arange(genes) >= cuts[:, None])
    children = np.concatenate([mothers ^ swapped, fathers ^ swapped])[:count]
    flips = rng.choice(children.size, rng.binomial(children.size, mutation), replace=False, shuffle=False)
    children.reshape(-1)[flips] ^= True
    return children
