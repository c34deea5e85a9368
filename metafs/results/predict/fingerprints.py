"""Recognises the samples that a panel was trained on, without keeping their values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from metafs.api import Bools, Floats
from metafs.results.predict.profile import TrainingProfile, filled

_MOST_GENES, _FEWEST_GENES = 8, 3
_DIGITS = 4
_ROUNDING = 0.03  # how far a rounded copy may lie from its sample, in standard deviations
_FALSE_MATCHES = 1e-4  # for each new sample


@dataclass(frozen=True)
class Fingerprints:
    """A phase is what follows the decimal point in a gene's z-score. It does not tell a high value from a low one."""

    samples: list[str]
    phases: Floats  # (samples, a few genes)

    @classmethod
    def of(cls, samples: list[str], levels: Floats, training: TrainingProfile) -> Self:
        return cls(samples, _phases(levels, training))

    def recognise(self, samples: Sequence[str], levels: Floats, training: TrainingProfile) -> Bools:
        """Which samples equal a training sample in name and phases, or in phases that chance would not give.

        Names alone prove nothing, as many files number their samples.
        """
        phases, genes = _phases(levels, training), self.phases.shape[1]
        row_of = {name: row for row, name in enumerate(self.samples)}
        namesakes = np.array([row_of.get(name, -1) for name in samples])
        gaps = np.abs(phases - self.phases[namesakes])
        found = (namesakes >= 0) & (np.minimum(gaps, 1 - gaps) < _ROUNDING).all(axis=1)
        # Levels that are relative to their own mean have one free value fewer than they have genes.
        if genes - 1 < _FEWEST_GENES:
            return found
        reach = min(_ROUNDING, (_FALSE_MATCHES / len(self.samples)) ** (1 / (genes - 1)) / 2)
        tree = _tree(self.phases)
        # Codes, small counts and values at a detection floor are equal in unrelated samples too.
        has_twin = tree.query(self.phases, k=2, p=np.inf, distance_upper_bound=reach)[0][:, 1] < reach
        if has_twin.mean() > 0.2:
            return found
        distances, nearest = tree.query(phases, p=np.inf, distance_upper_bound=reach)
        near = distances < reach
        found[near] |= ~has_twin[nearest[near]]
        return found


def _phases(levels: Floats, training: TrainingProfile) -> Floats:
    z = (filled(levels, training.mean) - training.mean) / np.where(training.spread > 1e-9, training.spread, 1)
    return np.round(np.nan_to_num(z[:, :_MOST_GENES], posinf=0, neginf=0) % 1, _DIGITS) % 1


def _tree(phases: Floats) -> Any:
    from scipy.spatial import KDTree

    return KDTree(phases, boxsize=1)  # 0.99 and 0.01 are neighbours
