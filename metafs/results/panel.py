"""A run's final model, with all that applying it to new samples takes. docs/predict.md describes panel.json."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data import Dataset
from metafs.errors import MetafsError
from metafs.results import panel_file
from metafs.results.folder import find_runs
from metafs.results.heldout import HeldOut
from metafs.results.predict.fingerprints import Fingerprints
from metafs.results.predict.profile import Profile, TrainingProfile, witness_profile, z_scores
from metafs.search.formula import Formula
from metafs.search.formula_table import FORMULA, formula_csv
from metafs.search.model import Model
from metafs.task.covariates import Coding
from metafs.task.measure import Measure
from metafs.task.task import Task

if TYPE_CHECKING:
    import pandas as pd

PANEL = "panel.json"


@dataclass(eq=False, repr=False)
class Panel:
    """The genes that a run chose, and the model on them. `predict` applies it to new samples."""

    genes: list[str]
    symbols: list[str]
    needs: list[str]  # all that the model reads: the panel, with any genes that set a sample's level
    needed_symbols: list[str]
    outcome: dict[str, Any]  # the target's kind and description, and the data keys that read it
    covariates: dict[str, list[str]]  # each one's categories; none for numbers
    dataset: str
    cohorts: list[str]  # empty for a single file
    scale: str
    stored_model: dict[str, Any]
    heldout: dict[str, Measure]
    cohorts_left_out: bool  # whether `heldout` comes from whole cohorts that the selection never saw
    training: TrainingProfile
    witnesses: Profile | None  # genes from all over the matrix, which show a change of scale better than markers do
    fingerprints: Fingerprints

    @classmethod
    def of(cls, task: Task, model: Model, heldout: HeldOut | None = None, cohorts_left_out: bool = False) -> Self:
        data, target = task.data, task.target
        symbols = np.full(len(data.genes), "") if data.symbols is None else data.symbols
        levels, description = model.levels(task.values(model.needs)), target.description()
        strata = target.strata if "classes" in description else _halves(model.answer(levels).scores[:, 0])
        training = TrainingProfile.of(data.genes[model.columns].tolist(), levels, strata, task.values(model.columns))
        measures = {} if heldout is None else heldout.measures
        panel = cls(
            genes=data.genes[model.columns].tolist(),
            symbols=symbols[model.columns].tolist(),
            needs=data.genes[model.needs].tolist(),
            needed_symbols=symbols[model.needs].tolist(),
            outcome={"kind": target.kind, "headline": target.headline, "keys": data.outcome_keys, **description},
            covariates=Coding.of(data).categories,
            dataset=data.name,
            cohorts=[] if data.cohorts is None else np.unique(data.cohorts).tolist(),
            scale=data.scale,
            stored_model=panel_file.stored_model(model),
            heldout={name: Measure(name, each.value, each.low, each.high) for name, each in measures.items()},
            cohorts_left_out=cohorts_left_out,
            training=training,
            witnesses=None if model.portable else witness_profile(model, task, strata),
            fingerprints=Fingerprints.of(task.samples.tolist(), levels, training),
        )
        panel.model = model
        return panel

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**panel_file.read(path))

    def files(self) -> dict[str, str]:
        """What the panel adds to a run's folder."""
        files = {PANEL: panel_file.text(self)}
        if self.formula is not None:
            files[FORMULA] = formula_csv(self.formula, self.genes, self.symbols, self.coded_covariates)
        return files

    @cached_property
    def model(self) -> Model:
        """Built on first use, so that a run opens even where its classifier's plugin is not installed."""
        return panel_file.model_of(self)

    @property
    def formula(self) -> Formula | None:
        """The model, if it is an explicit formula."""
        model = self.model if self.stored_model["kind"] == "formula" else None
        return model if isinstance(model, Formula) else None

    @property
    def coded_covariates(self) -> list[str]:
        """The names of the model's covariate columns: one for a number, and one for each category."""
        return Coding(self.covariates).columns

    @property
    def classes(self) -> list[str]:
        """Empty if the panel predicts something else."""
        return list(self.outcome.get("classes") or ())

    @property
    def samples(self) -> list[str]:
        """The names of the samples that it was trained on."""
        return self.fingerprints.samples

    def predict(self, data: Any, **keys: Any) -> "pd.DataFrame":
        """A row for each sample, with the columns that `metafs predict` writes. `attrs` holds the summary.

        Args:
            data: a DataFrame, an AnnData, a path, or a Series for one sample.
            **keys: the command's keys, as in `scale="ct", prevalence=0.1`. Nothing is written without `out`.
        """
        from metafs.results.predict.apply import apply_panel
        from metafs.results.predict.keys import PredictKeys
        from metafs.results.predict.saving import save_as

        own, data_keys = PredictKeys.among(keys)
        applied = apply_panel(self, data, own, data_keys)
        if own.out is not None:
            save_as(applied, Path(own.out).expanduser())
        for warning in applied.prediction.warnings:
            warnings.warn(warning, stacklevel=2)
        table = applied.table()
        table.attrs = applied.summary()
        return table

    def trained_on(self, data: Dataset) -> Bools:
        """Which of these samples the panel was trained on. None is found in data that lacks its genes."""
        from metafs.results.predict.matching import match

        try:
            needed = match(self, data, data.scale).needed
        except MetafsError:
            return np.zeros(len(data.samples), dtype=bool)
        levels = self.model.levels(needed, data.scale if self.model.portable else None)
        return self.fingerprints.recognise(data.samples.tolist(), levels, self.training)

    def relative_scores(self, values: Floats) -> Floats:
        """Scores that only rank one cohort, from log values of `genes` on any platform. NaN marks a lacking gene."""
        return self.model.answer(self.training.from_z_scores(z_scores(values))).scores

    def __repr__(self) -> str:
        return f"Panel({', '.join(self.genes)})"


def _halves(scores: Floats) -> Ints:
    """Low and high scores, which stand in for classes where an outcome has none."""
    return (scores > np.median(scores)).astype(np.int64)


def one_run(folder: Path) -> Path:
    """The folder if it holds a panel, else the only finished run below it."""
    runs = [folder] if (folder / PANEL).is_file() else find_runs(folder)
    if not runs:
        raise MetafsError(f"{folder} is not a finished run: it has no {PANEL}.")
    if len(runs) > 1:
        raise MetafsError(f"{folder} holds {len(runs)} runs; name one, such as {runs[-1]}.")
    return runs[0]
