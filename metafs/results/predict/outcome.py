"""A cohort's predictions as a table, a summary and text."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from metafs.api import Bools
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.files import csv_text
from metafs.results.panel import Panel
from metafs.results.predict.classify import WITHHELD, Prediction
from metafs.results.predict.matching import ABSENT, positions
from metafs.results.predict.performance import performance, usual_positive
from metafs.task.intervals import Estimate

FORMAT = 1


@dataclass(frozen=True)
class Outcome:
    panel: Panel
    cohort: Dataset
    prediction: Prediction
    positive: int | None
    judged: Bools
    figures: dict[str, Estimate]
    majority_rate: float | None
    remarks: list[str]

    @classmethod
    def of(cls, panel: Panel, cohort: Dataset, prediction: Prediction, positive: int | None = None) -> Self:
        if positive is None and len(panel.classes) == 2:
            positive = usual_positive(panel.classes)
        truth = np.array([positions([label], panel.classes)[0] for label in cohort.y.tolist()])
        judged, remarks = _judged(panel, cohort, prediction, truth)
        units = cohort.samples if cohort.groups is None else cohort.groups
        columns: Any = (column[judged] for column in (truth, prediction.codes, prediction.scores, units))
        figures = performance(panel.classes, positive, *columns)
        majority = float(np.bincount(truth[judged]).max() / judged.sum()) if judged.any() else None
        return cls(panel, cohort, prediction, positive, judged, figures, majority, remarks)

    def csv(self) -> str:
        found, classes = self.prediction, self.panel.classes
        kind = "probability" if found.probabilities else "score"
        columns: dict[str, Any] = {
            "sample": self.cohort.samples.tolist(),
            "predicted": ["" if code == WITHHELD else classes[code] for code in found.codes],
        }
        for name, scores in zip(classes, found.scores.T, strict=True):
            columns[f"{kind}_{name}"] = ["" if np.isnan(score) else float(f"{score:.10g}") for score in scores]
        if (self.cohort.y != "").any():
            columns["label"] = self.cohort.y.tolist()
        columns["note"] = found.notes
        return csv_text(list(columns), zip(*columns.values(), strict=True))

    def summary(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "dataset": self.cohort.name,
            "scale": self.prediction.scale,
            "positive": None if self.positive is None else self.panel.classes[self.positive],
            "judged": int(self.judged.sum()),
            "held_out": not (self.judged & self.prediction.training).any(),
            "majority_rate": self.majority_rate,
            "figures": {name: asdict(figure) for name, figure in self.figures.items()},
            "warnings": [*self.prediction.warnings, *self.remarks],
        }

    def lines(self) -> list[str]:
        panel, found = self.panel, self.prediction
        counts = [f"{name} {np.sum(found.codes == code)}" for code, name in enumerate(panel.classes)]
        lines = [
            f"Panel: {len(panel.genes):,} gene(s), {panel.classifier['name']}, trained on {len(panel.y):,} samples "
            f"of {panel.dataset}",
            f"Data: {len(found.codes):,} sample(s) of {self.cohort.name}",
            *(f"  {note}" for note in self.cohort.notes),
            *(f"Warning: {warning}" for warning in found.warnings),
        ]
        if found.scale == "aligned":
            lines.append(f"Aligned on {found.reference.sum()} reference sample(s).")
        if (found.codes != WITHHELD).any():
            lines.append(f"Predicted: {', '.join(counts)}")
        lines += self.remarks
        if self.figures:
            about = "" if self.positive is None else f", with '{panel.classes[self.positive]}' as positive"
            lines.append(f"On {self.judged.sum():,} labelled sample(s){about} (95% intervals):")
            width = max(map(len, [*self.figures, "majority rate"])) + 2
            for name, figure in self.figures.items():
                spec = ".3f" if name.startswith("auc") else ".1%"
                title = "AUC" + name[3:] if name.startswith("auc") else name.replace("balanced_", "balanced ", 1)
                lines.append(f"  {title:{width}}{figure.value:6{spec}}  ({figure.low:{spec}} to {figure.high:{spec}})")
            if "accuracy" in self.figures:
                lines.append(f"  {'majority rate':{width}}{self.majority_rate:6.1%}")
        return lines


def _judged(panel: Panel, cohort: Dataset, found: Prediction, truth: np.ndarray) -> tuple[Bools, list[str]]:
    """The samples that test the panel, and why other labelled ones do not."""
    judged, remarks = cohort.y != "", []
    strange = listing(np.unique(cohort.y[judged & (truth == ABSENT)]).tolist(), 5)
    reasons = {
        f"labelled {strange}, which is not among the panel's classes ({listing(panel.classes)})": truth == ABSENT,
        "used as references": found.reference,
        "without a score": np.isnan(found.scores).any(axis=1),
    }
    if (judged & ~found.training & ~np.any(list(reasons.values()), axis=0)).any():
        reasons["that the panel was trained on"] = found.training
    for reason, rows in reasons.items():
        if (judged & rows).any():
            remarks.append(f"Left out of the figures: {np.sum(judged & rows):,} sample(s) {reason}.")
        judged = judged & ~rows
    if (judged & found.training).any():
        remarks.append("The panel was trained on these very samples, so the figures are not held-out and flatter it.")
    return judged, remarks
