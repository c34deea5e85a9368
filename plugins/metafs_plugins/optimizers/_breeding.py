"""What the genetic optimizers share."""

import numpy as np

from metafs.api import Bools, Floats


def breed(
    masks: Bools, standing: Floats, count: int, crossover: float, mutation: float, rng: np.random.Generator
) -> Bools:
    """`count` children by binary tournament (lower `standing` wins), one-point crossover and bit flips."""
    genes, pairs = masks.shape[1], (count + 1) // 2
    first, second = rng.integers(len(masks), size=(2, 2 * pairs))
    mothers, fathers = masks[np.where(standing[first] <= standing[second], first, second)].reshape(2, pairs, genes)
    cuts = np.where(rng.random(pairs) < crossover, rng.integers(1, max(genes, 2), pairs), genes)
    swapped = (mothers ^ fathers) & (np.arange(genes) >= cuts[:, None])
    children = np.concatenate([mothers ^ swapped, fathers ^ swapped])[:count]
    flips = rng.choice(children.size, rng.binomial(children.size, mutation), replace=False)
    children.reshape(-1)[flips] ^= True
    return children
