"""What the genetic optimizers share."""

import numpy as np

from metafs.api import Bools, SearchSpace


def breed(parents: Bools, count: int, crossover: float, mutation: float, space: SearchSpace) -> Bools:
    """`count` children of `parents`, which stand best first: binary tournament, one-point crossover and bit flips."""
    rng, genes, pairs = space.rng, space.genes, (count + 1) // 2
    draws = rng.random((6, pairs))
    mothers, fathers = parents[(np.minimum(draws[:2], draws[2:4]) * len(parents)).astype(int)]
    cuts = np.where(draws[4] < crossover, 1 + (draws[5] * (genes - 1)).astype(int), genes)
    swapped = (mothers ^ fathers) & (np.arange(genes) >= cuts[:, None])
    children = np.concatenate([mothers ^ swapped, fathers ^ swapped])[:count]
    flips = rng.choice(children.size, rng.binomial(children.size, mutation), replace=False, shuffle=False)
    children.reshape(-1)[flips] ^= True
    if space.common_sizes:
        # In a small subset nearly every flip adds a gene. As many chances to lose one stop it from only growing.
        loss = np.minimum(mutation * genes / np.maximum(children.sum(axis=1), 1), 0.5)
        children &= rng.random(children.shape) >= loss[:, None]
    return children
