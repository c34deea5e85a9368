"""A cohort's predictions as a table, a summary and text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metafs.data import Dataset
from metafs.files import csv_text
from metafs.results.panel import Panel
from metafs.results.predict.figures import Figures
from metafs.results.predict.keys import PredictKeys
from metafs.results.predict.prediction import WITHHELD, Prediction
from metafs.task.measure import Measure, notation
from metafs.wording import aligned, count

FORMAT = 1


@dataclass(frozen=True)
class Applied:
    panel: Panel
    cohort: Dataset
    prediction: Prediction
    figures: Figures
    positive: int | None
    keys: PredictKeys

    def table(self) -> pd.DataFrame:
        """What cannot be given is missing."""
        columns: dict[str, Any] = {"sample": self.cohort.samples.tolist(), **self._answer_columns()}
        if (self.cohort.y != "").any():
            columns["label"] = [label or None for label in self.cohort.y.tolist()]
        return pd.DataFrame(columns | {"note": self.prediction.sample_notes})

    def _answer_columns(self) -> dict[str, Any]:
        answers, classes = self.prediction.answers, self.panel.classes
        assert answers.calls is not None
        kind = "probability" if answers.probabilities else "score"
        scores = {f"{kind}_{name}": column for name, column in zip(classes, answers.scores.T, strict=True)}
        return {"predicted": [None if code == WITHHELD else classes[code] for code in answers.calls], **scores}

    @cached_property
    def csv(self) -> str:
        table = self.table()
        return csv_text(list(table), ([_cell(value) for value in row] for row in table.itertuples(index=False)))

    def summary(self) -> dict[str, Any]:
        figures = self.figures
        return {
            "format": FORMAT,
            "dataset": self.cohort.name,
            "scale": self.prediction.footing,
            "positive": None if self.positive is None else self.panel.classes[self.positive],
            "judged": int(figures.judged.sum()),
            "held_out": not (figures.judged & self.prediction.training).any(),
            "majority_rate": figures.majority_rate,
            "figures": _stored(figures.measures),
            "run_figures": _stored(self.panel.heldout),
            "notes": [*self.cohort.notes, *self.prediction.notes],
            "warnings": [*self.prediction.warnings, *figures.remarks],
        }

    def lines(self) -> list[str]:
        panel, prediction = self.panel, self.prediction
        source = count(len(panel.cohorts), "cohort") if panel.cohorts else panel.dataset
        return [
            f"Panel: {count(len(panel.genes), 'gene')}, trained on {count(len(panel.samples), 'sample')} of {source}",
            f"Data: {count(len(self.cohort.samples), 'sample')} of {self.cohort.name}",
            *(f"  {note}" for note in (*self.cohort.notes, *prediction.notes)),
            *(f"Warning: {warning}" for warning in prediction.warnings),
            *self._footing_lines(),
            *self._call_lines(),
            *self.figures.remarks,
            *self._figure_lines(),
        ]

    def _footing_lines(self) -> list[str]:
        panel, footing = self.panel, self.prediction.footing
        if footing == "aligned":
            return [f"Aligned on {count(int(self.prediction.reference.sum()), 'reference sample')}."]
        lines = []
        if footing == "new platform":
            lines.append("The genes' levels differ from those in training, as they do on a new platform.")
        if panel.cohorts_left_out and footing != "different":
            figure = panel.heldout[panel.outcome["headline"]]
            lines.append(f"In cohorts that the run left out, {figure.title} was {figure}.")
        elif footing == "new platform":
            lines.append("The run never tested its cut-off on another cohort: expect less than its held-out figure.")
        return lines

    def _call_lines(self) -> list[str]:
        calls = self.prediction.answers.calls
        if calls is None or (calls == WITHHELD).all():
            return []
        counts = (f"{name} {np.sum(calls == code):,}" for code, name in enumerate(self.panel.classes))
        return [f"Predicted: {', '.join(counts)}"]

    def _figure_lines(self) -> list[str]:
        figures = self.figures
        if not figures.measures:
            return []
        about = "" if self.positive is None else f", with '{self.panel.classes[self.positive]}' as positive"
        rows = [_row(measure) for measure in figures.measures.values()]
        if "accuracy" in figures.measures:
            rows.append(("majority rate", f"{figures.majority_rate:.1%}"))
        return [f"On {count(int(figures.judged.sum()), 'labelled sample')}{about} (95% intervals):", *aligned(rows)]


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return ""
    return float(f"{value:.10g}") if isinstance(value, float) else value


def _stored(measures: dict[str, Measure]) -> dict[str, dict[str, float]]:
    return {name: {"value": each.value, "low": each.low, "high": each.high} for name, each in measures.items()}


def _row(measure: Measure) -> tuple[str, str]:
    """A measure of one class among several is named as in "auc of CLASS"."""
    kind, of, name = measure.name.partition(" of ")
    return notation(kind).title + of + name, str(Measure(kind, measure.value, measure.low, measure.high))
