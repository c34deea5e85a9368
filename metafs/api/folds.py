"""Cross-validation splits as arrays, the form in which compiled scorers take them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from metafs.api.arrays import Bools, Ints


@dataclass(frozen=True)
class Folds:
    """Fold `f` trains on the samples in `train[f]` and predicts `tested[bounds[f]:bounds[f + 1]]`.

    Predictions are laid out like `tested`: a sample appears once for each fold that tests it, which may be never.
    """

    train: Bools
    tested: Ints
    bounds: Ints

    @classmethod
    def from_splits(cls, splits: Iterable[tuple[ArrayLike, ArrayLike]], samples: int) -> Self:
        everyone = np.arange(samples, dtype=np.int64)
        train, tests = [], []
        for training, testing in splits:
            train.append(np.bincount(everyone[np.asarray(training)], minlength=samples) > 0)
            tests.append(everyone[np.asarray(testing)])
        bounds = np.cumsum([0, *map(len, tests)], dtype=np.int64)
        return cls(np.array(train), np.concatenate(tests), bounds)

    def __len__(self) -> int:
        return len(self.train)

    def split(self, fold: int) -> tuple[Ints, Ints]:
        """The fold's training and test samples."""
        return np.flatnonzero(self.train[fold]), self.tested[self.bounds[fold] : self.bounds[fold + 1]]
