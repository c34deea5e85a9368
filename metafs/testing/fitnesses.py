"""What every fitness must do."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import fields, replace
from itertools import product

import numpy as np

from metafs.api import Candidates, Fitness, Floats
from metafs.search.contracts import call, checked_fitness
from metafs.testing.support import require

_SUBSETS, _GENES, _SAMPLES = 8, 20, 18


def _batches(fitness: Fitness) -> Iterator[Candidates]:
    """Rows 0 and 1 hold the same genes, all right and all wrong. Row 2 holds every gene, and row 3 extreme scores."""
    rng = np.random.default_rng(0)
    for classes, probabilities in product((2, 3), (True, False)):
        truth = np.arange(_SAMPLES) % classes
        masks = np.arange(_GENES) < np.array([3, 3, _GENES, 1, 2, 5, 8, 13])[:, None]
        predicted = rng.integers(classes, size=(_SUBSETS, _SAMPLES))
        predicted[0], predicted[1] = truth, (truth + 1) % classes
        chosen = np.eye(classes)[predicted]
        strength = rng.uniform(0.5, 2, size=(_SUBSETS, _SAMPLES, 1))
        scores = (
            (chosen * strength + 0.1) / (strength + 0.1 * classes) if probabilities else (2 * chosen - 1) * strength
        )
        # What a class scores when a training fold lacks it.
        scores[3] = chosen[3] if probabilities else np.where(chosen[3], 1.0, -np.inf)
        rank = np.arange(_GENES, 0.0, -1)
        given = scores if fitness.needs_scores else None
        for teacher in (None, scores[0]) if fitness.teacher_genes(classes) else (None,):
            yield Candidates(masks, masks.sum(axis=1), rank, truth, predicted, given, probabilities, teacher)


def _values(fitness: Fitness, batch: Candidates) -> Floats:
    return checked_fitness(fitness, call(fitness, fitness.evaluate, batch), len(batch.masks))


def prefers_right_answers(fitness: Fitness) -> None:
    for batch in _batches(fitness):
        right, wrong = _values(fitness, batch)[:2]
        require(right > wrong, fitness, "does not score right predictions above wrong ones; higher must be better")


def judges_each_subset_alone(fitness: Fitness) -> None:
    """Values are cached, so they may not depend on the batch or on earlier calls."""
    for batch in _batches(fitness):
        for row, together in enumerate(_values(fitness, batch)):
            own = slice(row, row + 1)
            scores = None if batch.scores is None else batch.scores[own]
            alone = replace(
                batch, masks=batch.masks[own], size=batch.size[own], predicted=batch.predicted[own], scores=scores
            )
            same = abs(_values(fitness, alone)[0] - together) <= 1e-12
            require(same, fitness, "gives a subset a value that depends on the rest of the batch")


def leaves_the_candidates_alone(fitness: Fitness) -> None:
    for batch in _batches(fitness):
        before = deepcopy(batch)
        _values(fitness, batch)
        for name in ("accuracy", *(field.name for field in fields(batch))):
            require(np.array_equal(getattr(batch, name), getattr(before, name)), fitness, f"changed candidates.{name}")


CHECKS = (prefers_right_answers, judges_each_subset_alone, leaves_the_candidates_alone)
