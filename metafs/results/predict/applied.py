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
from metafs.search.formula import Formula
from metafs.search.model import Refitted
from metafs.task.class_link import ClassLink
from metafs.task.class_measures import predictive_values
from metafs.task.intervals import Estimate
from metafs.task.link import ValueLink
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
        answers = self._class_columns() if self.panel.classes else self._other_columns()
        columns = {"sample": self.cohort.samples.tolist(), **answers, **self._known_columns()}
        return pd.DataFrame(columns | {"note": self.prediction.sample_notes})

    def _class_columns(self) -> dict[str, Any]:
        answers, classes = self.prediction.answers, self.panel.classes
        assert answers.calls is not None
        scores, kind = answers.scores, "probability" if answers.probabilities else "score"
        if self._shares is not None:  # Bayes' rule, where the user gives another prevalence
            scores = scores * np.divide(self._shares, self._training_shares)
            scores /= scores.sum(axis=1, keepdims=True)
        by_class = {f"{kind}_{name}": column for name, column in zip(classes, scores.T, strict=True)}
        return {"predicted": [None if code == WITHHELD else classes[code] for code in answers.calls], **by_class}

    def _other_columns(self) -> dict[str, Any]:
        answers = self.prediction.answers
        if self.prediction.footing == "different":
            return {"score": answers.scores[:, 0]}
        model = self.panel.model
        assert isinstance(model, Formula | Refitted) and isinstance(model.link, ValueLink)
        columns = model.link.columns(answers, self.keys.at, self.keys.baseline)
        return {name: pd.Series(values).mask(np.isnan(answers.scores[:, 0])) for name, values in columns.items()}

    def _known_columns(self) -> dict[str, Any]:
        """The outcome, as the data gives it."""
        cohort, known = self.cohort, self.cohort.y != ""
        if not known.any() or cohort.target != self.panel.outcome["kind"]:
            return {}
        table = pd.DataFrame(cohort.y if cohort.outcome is None else cohort.outcome).rename(columns={0: "label"})
        table = table.astype(dict.fromkeys(table.select_dtypes(bool), "Int64"))
        return {name: column.where(known) for name, column in table.items()}

    @property
    def _training_shares(self) -> list[float]:
        """Those that a formula's probabilities assume. Other classifiers' are not calibrated."""
        formula = self.panel.formula
        return formula.link.shares if formula and isinstance(formula.link, ClassLink) else []

    @property
    def _shares(self) -> list[float] | None:
        """Each class's prevalence, as the table's probabilities assume it."""
        prevalence = self.keys.prevalence
        if not (self._training_shares and self.prediction.answers.probabilities):
            return None
        if prevalence is None:
            return self._training_shares
        return [prevalence if code == self.positive else 1 - prevalence for code in range(2)]

    @cached_property
    def _expected(self) -> list[Measure]:
        """Predictive values from the run's held-out figures, where this cohort cannot give its own."""
        heldout, prevalence = self.panel.heldout, self.keys.prevalence
        has_rates = {"sensitivity", "specificity"} <= set(heldout) and self.prediction.footing != "different"
        if prevalence is None or not has_rates or {"ppv", "npv"} & set(self.figures.measures):
            return []
        rates = [Estimate(rate.value, rate.low, rate.high) for rate in (heldout["sensitivity"], heldout["specificity"])]
        if self.positive != self.panel.classes.index(self.panel.outcome["positive"]):
            rates.reverse()
        return predictive_values(rates[0], rates[1], prevalence)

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
            "risk_groups": figures.risk_groups and figures.risk_groups.model_dump(include={"hazard_ratio", "p"}),
            "prevalence": None if self._shares is None else dict(zip(self.panel.classes, self._shares, strict=True)),
            "run_figures": _stored(self._run_figures),
            "notes": [*self.cohort.notes, *self.prediction.notes],
            "warnings": [*self.prediction.warnings, *figures.remarks],
        }

    @property
    def _run_figures(self) -> dict[str, Measure]:
        """Less the run's own predictive values, which may be for another prevalence."""
        kept = {name: measure for name, measure in self.panel.heldout.items() if name not in ("ppv", "npv")}
        return kept | {measure.name: measure for measure in self._expected}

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
            *self._prevalence_lines(),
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
        if panel.cohorts_left_out and panel.heldout:
            figure = panel.heldout[panel.outcome["headline"]]
            lines.append(f"In cohorts that the run left out, {figure.title} was {figure}.")
        elif footing == "new platform" and not panel.cohorts_left_out:
            lines.append("The run never tested its cut-off on another cohort: expect less than its held-out figure.")
        return lines

    def _call_lines(self) -> list[str]:
        answers = self.table().drop(columns=["sample", "note", *self._known_columns()]).dropna()
        lines = []
        for name, column in answers.items() if len(answers) else ():
            if not pd.api.types.is_numeric_dtype(column):
                counts = column.value_counts().reindex(self.panel.classes or None, fill_value=0)
                lines.append(f"{name.capitalize()}: {', '.join(f'{call} {n:,}' for call, n in counts.items())}")
            elif not self.panel.classes:
                lines.append(f"{name.capitalize().replace('_', ' ')}: {column.min():.3g} to {column.max():.3g}")
        return lines

    def _prevalence_lines(self) -> list[str]:
        prevalence, shares, lines = self.keys.prevalence, self._shares, []
        if shares is not None:
            assumed = ", ".join(
                f"{name} {100 * part:.3g}%" for name, part in zip(self.panel.classes, shares, strict=True)
            )
            origin = (
                "as given"
                if prevalence
                else "as in training" + ("; prevalence= changes it" if len(shares) == 2 else "")
            )
            lines.append(f"The probabilities assume a prevalence of {assumed}, {origin}.")
        elif self.prediction.answers.probabilities:
            lines.append("The probabilities are the classifier's own, and are not calibrated.")
        if prevalence and self._expected:
            heading = f"At a prevalence of {100 * prevalence:g}%, the run's held-out figures give (95% intervals):"
            lines += [heading, *aligned(map(_row, self._expected))]
        elif prevalence and not {"ppv", "npv"} & set(self.figures.measures):
            lines.append(
                "Predictive values need calls on both classes: from labelled samples, or from a validated run."
            )
        return lines

    def _figure_lines(self) -> list[str]:
        figures = self.figures
        if not figures.measures:
            return []
        about = "" if self.positive is None else f", with '{self.panel.classes[self.positive]}' as positive"
        rows = [_row(measure) for measure in figures.measures.values()]
        if "accuracy" in figures.measures:
            rows.append(("majority rate", f"{figures.majority_rate:.1%}"))
        if figures.risk_groups:
            rows.append(("risk groups", str(figures.risk_groups)))
        return [
            f"On {count(int(figures.judged.sum()), 'sample')} of known outcome{about} (95% intervals):",
            *aligned(rows),
        ]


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
