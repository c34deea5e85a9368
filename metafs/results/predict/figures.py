"""How well a cohort's predictions agree with what is known of its samples."""

from dataclasses import dataclass, replace

import numpy as np

from metafs.api import Bools, Ints
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.data.names import ABSENT, positions
from metafs.results.panel import Panel
from metafs.results.predict.prediction import WITHHELD, Prediction
from metafs.task.batches import can_compare_within, compared
from metafs.task.class_measures import auc, class_measures, share
from metafs.task.classes import Classes
from metafs.task.measure import Measure
from metafs.task.predictions import Predictions
from metafs.task.survival_curves import RiskGroups
from metafs.task.target import Target
from metafs.task.task import target_of
from metafs.wording import count


@dataclass(frozen=True)
class Figures:
    judged: Bools  # the samples that test the panel
    measures: dict[str, Measure]
    majority_rate: float | None
    remarks: list[str]
    risk_groups: RiskGroups | None = None


def judge(
    panel: Panel, cohort: Dataset, prediction: Prediction, positive: int | None, prevalence: float | None
) -> Figures:
    if not panel.classes:
        return _judge_by_target(panel, cohort, prediction)
    labels, label_of_sample = np.unique(cohort.y, return_inverse=True)
    truth = np.array([positions([label], panel.classes)[0] for label in labels.tolist()])[label_of_sample]
    strange = (cohort.y != "") & (truth == ABSENT)
    unknown = f"labelled {listing(np.unique(cohort.y[strange]), 5)}, not one of {listing(panel.classes)}"
    judged, remarks = _testing(prediction, cohort.y != "", {unknown: strange})
    if not judged.any():
        return Figures(judged, {}, None, remarks)
    predictions = _predictions(cohort, prediction, judged, Classes.of(truth[judged]), remarks)
    measures = _class_figures(panel.classes, truth[judged], predictions, positive, prevalence)
    majority = float(np.bincount(truth[judged]).max() / judged.sum())
    return Figures(judged, {measure.name: measure for measure in measures}, majority, remarks)


def _judge_by_target(panel: Panel, cohort: Dataset, prediction: Prediction) -> Figures:
    """The score is taken as it stands: it is never refitted or reversed in the cohort that tests it."""
    judged, remarks = _testing(prediction, (cohort.y != "") & (cohort.target == panel.outcome["kind"]), {})
    if not judged.any():
        return Figures(judged, {}, None, remarks)
    target = target_of(cohort).take(np.flatnonzero(judged))
    if reason := target.why_untestable():
        return Figures(judged, {}, None, [*remarks, f"No figures are given: {cohort.name} has {reason}."])
    predictions = _predictions(cohort, prediction, judged, target, remarks)
    measures = target.measured(predictions)
    if prediction.footing == "different":  # only the order of the scores holds
        measures = {name: measure for name, measure in measures.items() if name == target.headline}
        return Figures(judged, measures, None, remarks)
    curves = target.details(predictions).get("survival")
    return Figures(judged, measures, None, remarks, curves and curves.risk_groups)


def _predictions(
    cohort: Dataset, prediction: Prediction, judged: Bools, target: Target, remarks: list[str]
) -> Predictions:
    """Of the judged samples, whose rows are counted among themselves. `remarks` gains what their batches mean."""
    units = np.unique(cohort.samples if cohort.groups is None else cohort.groups, return_inverse=True)[1]
    rows = np.cumsum(judged) - 1
    predictions = Predictions(prediction.answers, rows, units, np.zeros_like(rows)).take(judged)
    if cohort.batches is None or len(np.unique(target.y)) == 1:
        return predictions
    batches = np.unique(cohort.batches[judged], return_inverse=True)[1]
    if not can_compare_within(target, batches):
        remarks.append("The outcome goes with the batch in this cohort, so the batch may have earned these figures.")
        return predictions
    sharing = count(int(compared(target, batches).sum()), "sample")
    remarks.append(f"The figures compare samples within batches, and so rest on {sharing} (batch=none pools them).")
    return replace(predictions, batches=batches)


def _testing(prediction: Prediction, known: Bools, unfit: dict[str, Bools]) -> tuple[Bools, list[str]]:
    """Of the samples whose outcome is `known`, those that test the panel, and why the others do not."""
    reasons = unfit | {
        "used as references": prediction.reference,
        "without a score": np.isnan(prediction.answers.scores).any(axis=1),
    }
    has_new_samples = (known & ~prediction.training & ~np.any(list(reasons.values()), axis=0)).any()
    if has_new_samples:
        reasons["that the panel was trained on"] = prediction.training
    judged, remarks = known, []
    for reason, rows in reasons.items():
        if (judged & rows).any():
            remarks.append(f"Left out of the figures: {count(int(np.sum(judged & rows)), 'sample')} {reason}.")
        judged = judged & ~rows
    if (judged & prediction.training).any():
        remarks.append("The panel was trained on these very samples, so the figures are not held-out and flatter it.")
    return judged, remarks


def _class_figures(
    classes: list[str], truth: Ints, predictions: Predictions, positive: int | None, prevalence: float | None
) -> list[Measure]:
    """Without `positive`, each class is also set against the rest."""
    calls, units = predictions.answers.calls, predictions.units
    assert calls is not None
    has_calls = (calls != WITHHELD).all()  # else none has: a sample with a score lacks a call only with its cohort
    measures = class_measures(truth, predictions, positive, prevalence)
    if not has_calls:
        measures = [measure for measure in measures if measure.name == "auc"]
    for code, name in enumerate(classes if positive is None else []):
        inside = truth == code
        for kind, rows in (("sensitivity", inside), ("specificity", ~inside)):
            if has_calls and rows.any():
                measures.append(Measure(f"{kind} of {name}", *share(((calls == code) == inside)[rows], units[rows])))
        if inside.any() and not inside.all():
            measures.append(replace(auc(truth, predictions, [code]), name=f"auc of {name}"))
    return measures
