"""The panel's score for each sample of a cohort. No sample is scored by a model that was trained on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats
from metafs.data.messages import listing
from metafs.explain.cohort import Cohort
from metafs.results.predict.profile import known_mean, z_scores
from metafs.results.result import Result
from metafs.task.classes import positive_class
from metafs.task.ordered_measures import OUT_OF_FOLD_INFLATION
from metafs.wording import count

_NAME = "panel score"


@dataclass(frozen=True)
class Scores:
    by_name: dict[str, Floats]  # NaN for a sample that has none
    meaning: str
    is_out_of_fold: bool = False

    @property
    def inflation(self) -> float:
        """Of the variance of a statistic of these scores."""
        return OUT_OF_FOLD_INFLATION if self.is_out_of_fold else 1.0


def panel_scores(cohort: Cohort, result: Result | None, chosen_on: Bools) -> Scores:
    """`chosen_on` marks the samples that took part in choosing the genes."""
    if result is None:
        mean = known_mean(z_scores(cohort.panel_values).T)
        return Scores({_NAME: mean}, "The panel's score is the mean z-score of the genes.")
    if chosen_on.mean() >= 0.5:
        return _out_of_fold(cohort, result, chosen_on)
    panel = result.panel
    scores = np.where(chosen_on[:, None], np.nan, panel.relative_scores(cohort.values_of(panel.genes, panel.symbols)))
    meaning = "The panel's score is that of the run's final model, with each gene standardised within this cohort."
    if cohort.absent:
        meaning += f" It rests on the {len(cohort.genes)} of its {len(cohort.asked)} genes that are measured here."
    if chosen_on.any():
        meaning += f" It is not given for {count(int(chosen_on.sum()), 'sample')} that the model was trained on."
    return Scores(_named(scores, result), meaning)


def _out_of_fold(cohort: Cohort, result: Result, chosen_on: Bools) -> Scores:
    none = "The panel has no score here, as its model was trained on these samples and"
    if not result.folds:
        return Scores({}, f"{none} the run held none out. Run it with validation=nested, or give survival=FILE.")
    samples = [sample for fold in result.folds for sample in fold.samples]
    stored = np.array([score for fold in result.folds for score in fold.scores], dtype=float)
    by_sample = pd.DataFrame(stored).groupby(np.array(samples)).mean()
    scores = np.where(chosen_on[:, None], by_sample.reindex(cohort.data.samples).to_numpy(), np.nan)
    if np.isnan(scores).all():
        return Scores({}, f"{none} the run knew them by other names.")
    meaning = (
        "The panel's score is out of fold: each sample's comes from the genes and the model that were chosen without "
        "it, averaged over the run's repeats. Its intervals and p-values allow for the training that the folds share."
    )
    if result.dataset.covariates:
        meaning += f" It includes the covariates {listing(result.dataset.covariates)}."
    return Scores(_named(scores, result), meaning, is_out_of_fold=True)


def _named(scores: Floats, result: Result) -> dict[str, Floats]:
    """Two classes need one score only."""
    classes = list(result.dataset.classes)
    if scores.shape[1] == 1:
        return {_NAME: scores[:, 0]}
    positive = result.dataset.positive or (classes[positive_class(classes) or 0] if len(classes) == 2 else None)
    return {f"{_NAME} for {name}": scores[:, code] for code, name in enumerate(classes) if positive in (None, name)}
