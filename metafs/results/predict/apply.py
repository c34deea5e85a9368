"""Applies a panel to a file or a table. The command and `Panel.predict` both come here."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metafs.data import Dataset, load_cohort
from metafs.data.keys import as_names
from metafs.data.names import ABSENT, positions, symbols_in
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.applied import Applied
from metafs.results.predict.figures import judge
from metafs.results.predict.keys import PredictKeys
from metafs.results.predict.prediction import predict_cohort
from metafs.results.predict.references import class_code, read_references

_ON_THE_LABEL = ("The samples are taken as unlabelled", "The label is")
_OUTCOME_KEYS = {"label", "time", "event", "event_value"}


def apply_panel(panel: Panel, source: Any, keys: PredictKeys, data_keys: Mapping[str, Any]) -> Applied:
    _check_keys(panel, keys)
    positive = _positive(panel, keys)
    panel = _with_cutoff(panel, keys, positive)
    cohort = _load(panel, source, dict(data_keys))
    references = read_references(panel, cohort, keys.reference, keys.reference_class) if keys.reference else {}
    prediction = predict_cohort(panel, cohort, data_keys.get("scale") not in (None, "auto"), references)
    figures = judge(panel, cohort, prediction, positive, keys.prevalence)
    return Applied(panel, cohort, prediction, figures, positive, keys)


def _check_keys(panel: Panel, keys: PredictKeys) -> None:
    if keys.reference_class and not keys.reference:
        raise MetafsError("reference_class= needs reference=, which names the samples.")
    if panel.classes and (keys.at is not None or keys.baseline is not None):
        raise MetafsError("at= and baseline= give a chance of survival, and this panel predicts classes.")
    for key in ("reference", "positive"):
        if not panel.classes and getattr(keys, key) is not None:
            raise MetafsError(f"{key}= is for a panel of classes, and this one's outcome is {panel.outcome['kind']}.")
    for key in ("prevalence", "sensitivity", "specificity"):
        if len(panel.classes) != 2 and getattr(keys, key) is not None:
            raise MetafsError(f"{key}= is for a panel of two classes.")


def _positive(panel: Panel, keys: PredictKeys) -> int | None:
    name = keys.positive or panel.outcome.get("positive")
    code = None if name is None else class_code(panel, name)
    return code if len(panel.classes) == 2 else None


def _with_cutoff(panel: Panel, keys: PredictKeys, positive: int | None) -> Panel:
    """The run's held-out figures belong to its own cut-off, so a panel with another has none."""
    aims = (keys.sensitivity, keys.specificity)
    if aims == (None, None):
        return panel
    if panel.formula is None:
        raise MetafsError("sensitivity= and specificity= need a panel that is a formula (classifier=formula).")
    is_flipped = positive != class_code(panel, panel.outcome["positive"])
    formula = panel.formula.with_cutoff(*(aims[::-1] if is_flipped else aims))
    return replace(panel, stored_model=formula.stored(), heldout={})


def _load(panel: Panel, source: Any, keys: dict[str, Any]) -> Dataset:
    """With the outcome, if the keys name it or the data has the columns that it had in training."""
    if isinstance(source, Dataset):
        if unused := [key for key, value in keys.items() if (key, value) != ("scale", source.scale)]:
            raise MetafsError(f"The data is already read, so give {unused[0]}= to metafs.load.")
        return source
    if isinstance(source, pd.Series):
        source = source.to_frame().T.infer_objects()
    genes = [*panel.needs, *(name for symbol in panel.needed_symbols for name in symbols_in(symbol))]
    load = partial(load_cohort, source, genes=genes, **{"covariates": list(panel.covariates)} | keys)
    if _OUTCOME_KEYS & set(keys):
        return load(target=panel.outcome["kind"])
    cohort, as_trained = load(), panel.outcome["keys"]
    if not panel.classes or set(cohort.annotations) <= set(cohort.covariates):  # nobody expects classes in it
        cohort = replace(cohort, notes=tuple(note for note in cohort.notes if not note.startswith(_ON_THE_LABEL)))
    columns = as_names([as_trained.get("label"), as_trained.get("event"), *as_trained.get("time", [])])
    has_columns = columns and ABSENT not in positions(columns, [*map(str, cohort.annotations), *cohort.genes.tolist()])
    if not has_columns or (panel.classes and cohort.outcome_keys == as_trained):
        return cohort
    try:
        return load(target=panel.outcome["kind"], **as_trained)
    except MetafsError as error:
        unlabelled = np.full(len(cohort.y), "")
        return replace(cohort, y=unlabelled, notes=(*cohort.notes, f"The outcome is not used. {error}"))
