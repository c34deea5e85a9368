"""Classes as the target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from metafs.api import Floats, Ints
from metafs.data.names import find
from metafs.errors import MetafsError
from metafs.task.class_link import ClassLink, fit_class_link
from metafs.task.class_measures import class_measures
from metafs.task.keys import TaskKeys
from metafs.task.measure import Measure
from metafs.task.predictions import Answers, Predictions
from metafs.task.reliability import calibration
from metafs.task.shortfall import beyond, class_shortfall
from metafs.task.target import Target, stored_score

# Words for the class that the other is compared with, by how surely they say so.
_REFERENCE_WORDS = (
    "normal control controls ctrl ctl healthy hc benign adjacent nat untreated vehicle placebo mock sham dmso",
    "no non not without negative neg false absent never nontumor nontumour nonresponder unaffected uninfected",
    "baseline wt wild wildtype alive living low early latent ltbi mss",
)


def reference_class(names: Sequence[str]) -> int | None:
    """Of two classes, the one whose name means healthy or unchanged, if just one does."""
    if len(names) != 2:
        return None
    first, second = (set(re.findall(r"[a-z]+", name.casefold())) for name in names)
    for line in _REFERENCE_WORDS:
        words = set(line.split())
        in_first, in_second = bool(words & (first - second)), bool(words & (second - first))
        if in_first != in_second:
            return 0 if in_first else 1
    signs = [name.strip()[-1:] for name in names]  # ER+ and ER-
    return signs.index("-") if sorted(signs) == ["+", "-"] else None


def positive_class(names: Sequence[str]) -> int | None:
    """Of two classes, the one that sensitivity is about: the second, unless that is the reference."""
    if len(names) != 2:
        return None
    return 0 if reference_class(names) == 1 else 1


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """`y` holds positions in `names`. Some samples taken from a larger target may lack a class."""

    kind: ClassVar[str] = "classes"
    headline: ClassVar[str] = "balanced_accuracy"

    names: tuple[str, ...]
    positive: int | None = None
    prevalence: float | None = None  # of the positive class among future patients
    sensitivity: float | None = None  # that the cut-off should reach
    specificity: float | None = None

    @classmethod
    def of(cls, labels: ArrayLike) -> Self:
        distinct, codes = np.unique(labels, return_inverse=True)
        names = tuple(map(str, distinct.tolist()))
        return cls(codes, names, positive_class(names))

    def with_keys(self, keys: TaskKeys) -> Self:
        if len(self.names) != 2:
            return super().with_keys(keys)
        named = self.positive if keys.positive is None else self.names.index(find(keys.positive, self.names, "class"))
        aims: dict[str, Any] = {"sensitivity": keys.sensitivity, "specificity": keys.specificity}
        return replace(self, positive=named, prevalence=keys.prevalence, **aims)

    def for_search(self) -> Self:
        present, codes = np.unique(self.y, return_inverse=True)
        if len(present) == len(self.names):
            return self
        return type(self)(codes, tuple(self.names[code] for code in present))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.y, minlength=len(self.names))

    @property
    def outputs(self) -> int:
        return len(self.names)

    @property
    def strata(self) -> Ints:
        return self.y

    @property
    def strata_names(self) -> Sequence[str]:
        return self.names

    @property
    def response(self) -> Floats:
        return np.eye(len(self.names))[self.y]

    @property
    def weights(self) -> Floats:
        """Every class weighs the same."""
        return len(self.y) / (np.count_nonzero(self.sizes) * self.sizes[self.y])

    @property
    def baseline(self) -> float:
        return float(self.sizes.max() / len(self.y))

    @property
    def sets_cutoff(self) -> bool:
        return self.sensitivity is not None or self.specificity is not None

    def link(self, gene_scores: Floats, covariates: Floats) -> ClassLink:
        link = fit_class_link(self.y, list(self.names), self.positive, gene_scores, covariates)
        return link.with_cutoff(self.sensitivity, self.specificity)

    def agreement(self, scores: Floats) -> float:
        return float(np.mean(np.where(self.sizes > 0, scores, -np.inf).argmax(axis=1) == self.y))

    def shortfall(self, scores: Floats, large: Floats, covariates: Floats) -> float:
        return class_shortfall(beyond(scores, covariates), beyond(large, covariates), self.y)

    def check_learnable(self) -> None:
        if np.count_nonzero(self.sizes) < 2:
            raise MetafsError(f"Only one class ('{self.names[self.y[0]]}'): there is nothing to tell apart.")

    def measures(self, predictions: Predictions) -> list[Measure]:
        return class_measures(self.y[predictions.rows], predictions, self.positive, self.prevalence)

    def details(self, predictions: Predictions) -> dict[str, Any]:
        return {
            "prevalence": self.prevalence,
            "calibration": calibration(self.y[predictions.rows], predictions.answers, self.positive),
        }

    def answers(self, fitted: Floats) -> Answers:
        return Answers(fitted, fitted.argmax(axis=1), False)

    def notes_on_folds(self, folds: int) -> list[str]:
        small = [f"{name} ({size})" for name, size in zip(self.names, self.sizes, strict=True) if size < folds]
        if not small:
            return []
        return [
            f"Splits were adapted to classes with fewer samples than the {folds} folds, "
            f"so some folds test none of: {', '.join(small)}."
        ]

    def description(self) -> dict[str, Any]:
        return {
            "classes": dict(zip(self.names, self.sizes.tolist(), strict=True)),
            "positive": None if self.positive is None else self.names[self.positive],
        }

    def truth(self) -> list[str]:
        return [self.names[code] for code in self.y]

    def stored(self, answers: Answers) -> tuple[list[Any], list[Any]]:
        assert answers.calls is not None
        scores = [[stored_score(score) for score in row] for row in answers.scores.tolist()]
        return [self.names[code] for code in answers.calls], scores
