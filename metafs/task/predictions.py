"""What a model says of samples, and the same with all that is needed to judge it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.task.intervals import independent_samples

# Each fold's samples train the other folds' models, so their errors go together. With no signal, where that is
# strongest, a cross-validated accuracy varies about this many times as much as independent errors would make it.
_SHARED_TRAINING = 1.4


@dataclass(frozen=True)
class Answers:
    scores: Floats  # (samples, outputs): one for each class, or one in all
    calls: Ints | None  # class codes or risk groups; None where the target has neither
    probabilities: bool  # whether the scores are probabilities


@dataclass(frozen=True)
class Predictions:
    """Answers for samples whose outcome is known. A sample appears once for each fold that held it out."""

    answers: Answers
    rows: Ints  # each prediction's sample in the target
    units: np.ndarray  # its sample or group; a unit counts once in an interval
    folds: Ints  # its fold, from 0; scores of different folds come from different models
    batches: Ints | None = None  # samples are compared within these only

    def take(self, kept: Bools) -> Self:
        answers = self.answers
        calls = None if answers.calls is None else answers.calls[kept]
        return replace(
            self,
            answers=Answers(answers.scores[kept], calls, answers.probabilities),
            rows=self.rows[kept],
            units=self.units[kept],
            folds=np.unique(self.folds[kept], return_inverse=True)[1],
            batches=None if self.batches is None else self.batches[kept],
        )

    def independent(self, kept: Bools | slice = slice(None), weights: Floats | None = None) -> float:
        """How many independent samples these of the predictions are worth."""
        samples = independent_samples(self.units[kept], None if weights is None else weights[kept])
        return samples / _SHARED_TRAINING if self.folds.any() else samples

    def each_fold(self) -> list[Bools]:
        return [self.folds == fold for fold in range(self.folds.max() + 1)]


def joined(parts: list[Answers]) -> Answers:
    calls = [part.calls for part in parts if part.calls is not None]
    scores = np.concatenate([part.scores for part in parts])
    return Answers(scores, np.concatenate(calls) if calls else None, parts[0].probabilities)
