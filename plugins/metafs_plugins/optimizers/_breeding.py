"""What the genetic optimizers share."""

import numpy as np

from metafs.api import Bools


def breed(parents: Bools, count: int, crossover: float, mutation: float, rng: np.random.Generator) -> Bools:
    """`count` children of `parents`, which stand best first: binary tournament, one-point crossover and bit flips."""
    genes, pairs = parents.shape[1], (count + 1) // 2
    mothers, fathers = parents[rng.integers(len(parents), size=(2, 2, pairs)).min(axis=0)]
    cuts = np.where(rng.random(pairs) < crossover, rng.integers(1, max(genes, 2), pairs), genes)
    swapped = (mothers ^ fathers) & (np.arange(genes) >= cuts[:, None])
    children = np.concatenate([mothers ^ swapped, fathers ^ swapped])[:count]
    flips = rng.choice(children.size, rng.binomial(children.size, mutation), replace=False)
    children.reshape(-1)[flips] ^= True
    return children
