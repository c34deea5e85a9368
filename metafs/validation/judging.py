"""From the outer folds' answers to the held-out figures."""

from collections import Counter
from hashlib import sha256

import numpy as np

from metafs.api import Pairs
from metafs.errors import MetafsError
from metafs.results.heldout import RIVALS, AtEvaluations, AtSize, CohortFigures, Gain, HeldOut, RandomGenes, Rival
from metafs.task.batches import compared
from metafs.task.intervals import corrected_t
from metafs.task.measure import Measure
from metafs.task.predictions import Answers, Predictions
from metafs.task.task import Task
from metafs.validation.controls import controls
from metafs.validation.nested import FoldResult, pooled
from metafs.validation.permutations import permutation_test
from metafs.validation.resampling import folds_in_a_repeat

Measures = dict[str, Measure]


def judge(task: Task, folds: list[FoldResult], shuffled: list[float]) -> HeldOut:
    """`shuffled` has the headline measure of each rerun on shuffled outcomes."""
    target, splits = task.target, [fold.split for fold in folds]

    def measured(answers: list[Answers]) -> Measures:
        return target.measured(pooled(task, splits, answers))

    predictions = pooled(task, splits, [fold.answers for fold in folds])
    own = target.measured(predictions)
    if target.headline not in own:
        raise MetafsError("No held-out samples can be compared: no batch or cohort holds two outcomes.")
    rivals = {}
    for name in sorted(_in_every([fold.rivals for fold in folds]), key=list(RIVALS).index):
        their_predictions = pooled(task, splits, [fold.rivals[name] for fold in folds])
        theirs = target.measured(their_predictions)
        gains = _gains(own, theirs, target.headline, folds_in_a_repeat(splits))
        if tested := target.gain(predictions, their_predictions):
            gains[target.headline] = Gain(lead=Measure(target.headline, *tested[0]), p=tested[1])
        rivals[name] = Rival(measures=theirs, gains=gains)
    by_size = [
        AtSize(size=size, measures=measured([fold.by_size[size] for fold in folds]))
        for size in _in_every([fold.by_size for fold in folds])
    ]
    along_search = [
        AtEvaluations(
            evaluations=spent,
            fitness=float(np.mean([fold.selection.search.best_after(spent).fitness for fold in folds])),
            measures=measured([fold.along_search[spent] for fold in folds]),
        )
        for spent in folds[0].along_search
    ]
    return HeldOut(
        measures=own,
        ranked_by=target.headline,
        size=float(np.mean([len(fold.selection.columns) for fold in folds])),
        majority_rate=target.baseline,
        scores="probability" if folds[0].answers.probabilities else "decision",
        splits=sha256(repr([split.test.tolist() for split in splits]).encode()).hexdigest()[:16],
        rivals=rivals,
        by_size=by_size,
        along_search=along_search,
        permutation=permutation_test(shuffled, own[target.headline].value),
        controls=controls(task, splits),
        compared_within_batches=None if task.batches is None else int(compared(target, task.batches).sum()),
        cohorts=_each_cohort(task, predictions),
        random_genes=_random_genes(task, folds, rivals["genes_only"].measures if "genes_only" in rivals else own),
        **target.details(predictions),
    )


def _random_genes(task: Task, folds: list[FoldResult], panel: Measures) -> RandomGenes | None:
    if folds[0].random_scores is None:
        return None
    scored = [(Pairs(task.target.y[fold.split.test]), fold.random_scores) for fold in folds]
    by_fold = [pairs.concordance(scores.T) for pairs, scores in scored if scores is not None and pairs.count]
    values = np.mean(by_fold, axis=0)
    share = float(np.mean(values >= panel[task.target.headline].value - 1e-12))
    return RandomGenes(share=share, values=values.round(4).tolist())


def _each_cohort(task: Task, predictions: Predictions) -> dict[str, CohortFigures]:
    if task.data.cohorts is None:
        return {}
    names = task.data.cohorts[task.rows]
    return {
        name: CohortFigures(
            samples=size, measures=task.target.measured(predictions.take(names[predictions.rows] == name))
        )
        for name, size in sorted(Counter(names.tolist()).items())
    }


def _in_every(answers_by_fold: list[dict]) -> list:
    return [key for key in answers_by_fold[0] if all(key in answers for answers in answers_by_fold)]


def _gains(own: Measures, theirs: Measures, headline: str, folds: int) -> dict[str, Gain]:
    gains = {}
    for name in dict.fromkeys([headline, *own]):
        if name in theirs and own[name].by_fold:
            lead, p = corrected_t(np.subtract(own[name].by_fold, theirs[name].by_fold), folds)
            gains[name] = Gain(lead=Measure(name, *lead), p=p)
    return gains
