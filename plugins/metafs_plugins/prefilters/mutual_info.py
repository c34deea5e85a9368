from typing import ClassVar

import numpy as np

from metafs.api import Field, Floats, Ints, Prefilter


class MutualInformation(Prefilter):
    """Mutual information between the class and a gene cut into equally full bins."""

    name: ClassVar[str] = "mutual_info"

    bins: int = Field(4, ge=2, le=100, description="bins a gene")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        level = np.zeros(X.shape, dtype=np.int8)
        for edge in np.quantile(X, np.arange(1, self.bins) / self.bins, axis=0):
            level += edge < X
        members = np.eye(y.max() + 1)[y].T / len(y)
        information = np.zeros(X.shape[1])
        for value in range(self.bins):
            joint = members @ (level == value)
            independent = members.sum(axis=1, keepdims=True) * joint.sum(axis=0)
            ratio = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
            information += (joint * np.log(ratio)).sum(axis=0)
        return information
