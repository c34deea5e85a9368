"""How soon searches get near the best fitness that is known for their samples."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metafs.api import Floats
from metafs.results.contest import Trace

# Each target lies this share of the way from a typical first subset's fitness to the best that is known.
TARGETS = np.arange(1, 11) / 10
NEARLY = 0.8  # the target whose expected evaluations are given
SAME_FITNESS = 1e-9


@dataclass(frozen=True)
class Anytime:
    reached_at: Floats  # (searches, optimizers, targets): the evaluation, or infinity
    budget: int

    @classmethod
    def of(cls, traces: list[list[Trace]], best_known: Floats, budget: int) -> Self:
        """`traces` has, for each search, every optimizer's trace."""
        reached_at = []
        for rivals, best in zip(traces, best_known, strict=True):
            start = np.median([trace[0][1] for trace in rivals])
            targets = start + TARGETS * (best - start) - SAME_FITNESS
            reached_at.append([_first_reaching(trace, targets) for trace in rivals])
        return cls(np.array(reached_at), budget)

    def shares(self, evaluations: Floats) -> Floats:
        """(optimizers, evaluations): the share of all targets that was reached by then."""
        times = np.sort(self.reached_at.transpose(1, 0, 2).reshape(self.reached_at.shape[1], -1))
        return np.array([np.searchsorted(own, evaluations, side="right") for own in times]) / times.shape[1]

    @property
    def areas(self) -> Floats:
        """(searches, optimizers): the area under that share, over the logarithm of the evaluations. At most 1."""
        return (1 - np.log(self.reached_at) / np.log(self.budget + 1)).clip(0).mean(axis=2)

    @property
    def expected_evaluations(self) -> Floats:
        """To the target NEARLY, for an optimizer that starts again whenever its budget is spent."""
        times = self.reached_at[:, :, TARGETS.tolist().index(NEARLY)]
        with np.errstate(divide="ignore"):
            return np.minimum(times, self.budget).sum(axis=0) / np.isfinite(times).sum(axis=0)


def _first_reaching(trace: Trace, targets: Floats) -> Floats:
    evaluations, fitness = np.transpose(trace)
    return np.append(evaluations, np.inf)[np.searchsorted(fitness, targets)]
