"""From gene scores and covariates to the classes' probabilities, and from those to a call."""

from dataclasses import asdict, dataclass, replace
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np

from metafs.api import Floats, Ints
from metafs.errors import MetafsError
from metafs.task.predictions import Answers
from metafs.task.reading import Reading

_NEVER = -1000.0  # the score of a class that training lacked
_LEAST_SLOPE = 0.01  # for scores of unit spread: genes that fail out of fold still order the samples
_SLOPE_PENALTY, _COVARIATE_PENALTY = 0.05, 4.0
_NEWTON_STEPS = 50


@dataclass(frozen=True)
class ClassLink:
    """Each class's score is intercept + slope * gene score + weights . covariates, and their softmax its probability.

    The call is the class whose score is furthest above its cut-off.
    """

    kind: ClassVar[str] = "classes"

    names: list[str]
    positive: int | None
    slope: float
    weights: list[list[float]]  # (covariates, classes)
    intercept: list[float]
    cutoffs: list[float]
    shares: list[float]  # the prevalences that the probabilities assume
    # With two classes: the positive class's log odds, out of fold, in the other class's samples and then in its own.
    log_odds: list[list[float]]
    aim: str = "weighs every class the same"  # what the cut-off does

    def linear(self, gene_scores: Floats, covariates: Floats) -> Floats:
        weights = np.reshape(self.weights, (-1, len(self.names)))
        return self.intercept + self.slope * gene_scores + covariates @ weights

    def answers(self, gene_scores: Floats, covariates: Floats) -> Answers:
        scores = self.linear(gene_scores, covariates)
        return Answers(_softmax(scores), (scores - self.cutoffs).argmax(axis=1), True)

    def with_cutoff(self, sensitivity: float | None, specificity: float | None) -> Self:
        if sensitivity is None and specificity is None:
            return self
        if self.positive is None:
            raise MetafsError("sensitivity= and specificity= need an outcome with two classes.")
        if sensitivity is not None and specificity is not None:
            raise MetafsError("One cut-off cannot set both: give sensitivity= or specificity=.")
        negatives, positives = self.log_odds
        if sensitivity is not None:
            name, wanted, log_odds, below = "sensitivity", sensitivity, positives, 1 - sensitivity
        else:
            assert specificity is not None
            name, wanted, log_odds, below = "specificity", specificity, negatives, specificity
        cutoffs = [0.0, 0.0]
        cutoffs[self.positive] = _quantile_for_new_samples(np.array(log_odds), below)
        return replace(self, cutoffs=cutoffs, aim=f"aims at a {name} of {wanted * 100:g}%")

    def reading(self) -> Reading:
        if self.positive is None:
            shares = ", ".join(f"{name} {share:.1%}" for name, share in zip(self.names, self.shares, strict=True))
            sentences = [
                f"The call is the class whose score is furthest above its cutoff, which {self.aim}.",
                f"A class's probability is exp(score) over the sum of them all, at these prevalences: {shares}.",
            ]
            return Reading(self.names, np.eye(len(self.names)), self.cutoffs, sentences)
        positive, other = self.names[self.positive], self.names[1 - self.positive]
        signs = np.where(np.arange(2) == self.positive, 1.0, -1.0)
        sentences = [
            f"The call is {positive} if the score is above the cutoff, and else {other}. The cutoff {self.aim}.",
            f"The probability of {positive} is 1 / (1 + exp(-score)). "
            f"It assumes a prevalence of {self.shares[self.positive]:.1%}, as in training.",
        ]
        return Reading([positive], signs[:, None], [float(signs @ self.cutoffs)], sentences)

    def stored(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}


def fit_class_link(
    y: Ints, names: list[str], positive: int | None, gene_scores: Floats, covariates: Floats
) -> ClassLink:
    """Logistic regression on out-of-fold `gene_scores`, which are level where every class is as likely."""
    shares = np.bincount(y, minlength=len(names)) / len(y)
    present = shares > 0
    indicators = np.eye(len(names))[y][:, present]
    center = (indicators.T @ covariates / indicators.sum(axis=0)[:, None]).mean(axis=0)
    # The last covariate is a constant, which gives each class a level of its own.
    design = np.column_stack([covariates - center, np.ones(len(y))])
    fitted, cutoffs = np.zeros((design.shape[1], len(names))), np.zeros(len(names))
    slope, fitted[:, present] = _slope_and_weights(gene_scores[:, present], design, indicators)
    weights, levels = fitted[:-1], fitted[-1]
    cutoffs[present] = np.log(shares[present])
    intercept = np.where(present, cutoffs + levels - center @ weights, _NEVER)
    link = ClassLink(
        names, positive, slope, weights.tolist(), intercept.tolist(), cutoffs.tolist(), shares.tolist(), []
    )
    if positive is None:
        return link
    scores = link.linear(gene_scores, covariates)
    log_odds = (scores[:, positive] - scores[:, 1 - positive]).round(6)
    return replace(link, log_odds=[np.sort(log_odds[y == code]).tolist() for code in (1 - positive, positive)])


def _slope_and_weights(scores: Floats, covariates: Floats, indicators: Floats) -> tuple[float, Floats]:
    (samples, classes), count = indicators.shape, covariates.shape[1]
    scores = scores - scores.mean(axis=1, keepdims=True)
    spread = float(scores.std()) if scores.std() > 1e-12 else 1.0
    # Each covariate has a weight for each class.
    by_class = np.einsum("sc,kl->skcl", covariates, np.eye(classes)).reshape(samples, classes, count * classes)
    design = np.concatenate([scores[:, :, None] / spread, by_class], axis=2)
    penalties = np.append(_SLOPE_PENALTY, np.full(count * classes, _COVARIATE_PENALTY))
    fitted = _logistic(design, indicators, penalties)
    if fitted[0] < _LEAST_SLOPE:
        fitted = np.append(_LEAST_SLOPE, _logistic(by_class, indicators, penalties[1:]))
    return float(fitted[0] / spread), fitted[1:].reshape(count, classes)


def _logistic(design: Floats, indicators: Floats, penalties: Floats) -> Floats:
    """The penalised fit of scores `design @ fitted` by Newton's method, with every class weighing the same."""
    samples, classes = indicators.shape
    sizes = indicators @ indicators.sum(axis=0)
    weights = samples / (classes * sizes)
    # Platt's targets: n samples that are all called rightly support a probability of (n + 1) / (n + 2), and no more.
    doubt = 1 / (sizes[:, None] + 2)
    targets = indicators * (1 - doubt) + (1 - indicators) * doubt / max(classes - 1, 1)

    def loss(fitted: Floats) -> float:
        chances = np.maximum(_softmax(design @ fitted), 1e-300)
        return float(penalties @ fitted**2 / 2 - weights @ (targets * np.log(chances)).sum(axis=1))

    fitted = np.zeros(len(penalties))
    for _ in range(_NEWTON_STEPS):
        chances = _softmax(design @ fitted)
        gradient = np.einsum("sk,skp->p", weights[:, None] * (chances - targets), design) + penalties * fitted
        centred = design - np.einsum("sk,skp->sp", chances, design)[:, None]
        rows = (centred * np.sqrt(weights[:, None] * chances)[:, :, None]).reshape(samples * classes, len(fitted))
        step = np.linalg.solve(rows.T @ rows + np.diag(penalties), gradient)
        if gradient @ step < 1e-9:
            break
        before = loss(fitted)
        while loss(fitted - step) > before:
            step /= 2
        fitted = fitted - step
    return fitted


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _quantile_for_new_samples(values: Floats, below: float) -> float:
    """A new sample falls below the k-th of n values with chance k / (n + 1). Beyond them a Gaussian tail takes over."""
    if not len(values):
        raise MetafsError("Too few samples to set a cut-off: a class has no out-of-fold score.")
    reached = float(np.clip(below, 1 / (len(values) + 1), len(values) / (len(values) + 1)))
    beyond = NormalDist().inv_cdf(below) - NormalDist().inv_cdf(reached)
    return float(np.quantile(values, reached, method="weibull") + beyond * values.std())
