"""Labels for many subsets from a scorer that holds class scores while it works."""

import numpy as np

from metafs.api import Bools, Ints, Scorer

BATCH = 128


def labels_in_batches(scorer: Scorer, masks: Bools) -> tuple[Ints, None]:
    batches = np.array_split(masks, -(-len(masks) // BATCH))
    return np.concatenate([scorer.predict(batch, False)[0] for batch in batches]), None
