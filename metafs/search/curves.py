"""Normal scores as a short table for each gene, so that heavy tails and outliers count for little."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metafs.api import Floats

# Each point lies midway between two quantiles. One at the very edge of a gap between classes would close that gap.
_QUANTILES = np.array([[0, 0.05, 0.17, 0.42, 0.67, 0.95, 1], [0, 0.05, 0.33, 0.58, 0.83, 0.95, 1]])
_NORMAL_SCORES = np.array([-2.5, -1.645, -0.674, 0, 0.674, 1.645, 2.5])
_ENOUGH_SAMPLES = 500  # to place the points


@dataclass(frozen=True, eq=False)
class Curves:
    """Straight lines join each gene's points, and the curve is flat beyond them."""

    inputs: Floats  # (points, genes), rising
    outputs: Floats  # (points, genes)

    @classmethod
    def fit(cls, values: Floats, spread: float | None = None) -> Self:
        """Without a `spread` for all, each gene keeps its own, so that a quiet gene stays quiet."""
        some = values[:: len(values) // _ENOUGH_SAMPLES + 1]
        below, above = np.sort(some, axis=0)[np.rint(_QUANTILES * (len(some) - 1)).astype(int)]
        inputs = (below + above) / 2
        tied = inputs[:, None] == inputs
        scores = np.einsum("pqg,q->pg", tied, _NORMAL_SCORES) / tied.sum(axis=1)
        bent = cls(inputs, scores).apply(some).std(axis=0)
        wanted = some.std(axis=0) if spread is None else spread
        return cls(inputs, scores * np.divide(wanted, bent, out=np.zeros_like(bent), where=bent > 1e-9))

    def apply(self, values: Floats) -> Floats:
        from metafs.search.kernels import bent

        widths = np.diff(self.inputs, axis=0)
        slopes = np.divide(np.diff(self.outputs, axis=0), widths, out=np.zeros_like(widths), where=widths > 0)
        arrays = (values, self.inputs, slopes, self.outputs[0])
        return bent(*(np.ascontiguousarray(array, dtype=np.float64) for array in arrays))
