"""Applies a panel to a file or a table. The command and `Panel.predict` both come here."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from metafs.data import Dataset, load_cohort
from metafs.data.names import symbols_in
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.applied import Applied
from metafs.results.predict.figures import judge
from metafs.results.predict.keys import PredictKeys
from metafs.results.predict.prediction import predict_cohort
from metafs.results.predict.references import class_code, read_references


def apply_panel(panel: Panel, source: Any, keys: PredictKeys, data_keys: Mapping[str, Any]) -> Applied:
    if keys.reference_class and not keys.reference:
        raise MetafsError("reference_class= needs reference=, which names the samples.")
    positive = _positive(panel, keys)
    cohort = _load(panel, source, dict(data_keys))
    references = read_references(panel, cohort, keys.reference, keys.reference_class) if keys.reference else {}
    prediction = predict_cohort(panel, cohort, data_keys.get("scale") not in (None, "auto"), references)
    figures = judge(panel, cohort, prediction, positive, keys.prevalence)
    return Applied(panel, cohort, prediction, figures, positive, keys)


def _positive(panel: Panel, keys: PredictKeys) -> int | None:
    if keys.prevalence is not None and len(panel.classes) != 2:
        raise MetafsError("prevalence= is for a panel of two classes.")
    name = keys.positive or panel.outcome.get("positive")
    code = None if name is None else class_code(panel, name)
    return code if len(panel.classes) == 2 else None


def _load(panel: Panel, source: Any, keys: dict[str, Any]) -> Dataset:
    if isinstance(source, Dataset):
        if unused := [key for key, value in keys.items() if (key, value) != ("scale", source.scale)]:
            raise MetafsError(f"The data is already read, so give {unused[0]}= to metafs.load.")
        return source
    if isinstance(source, pd.Series):
        source = source.to_frame().T.infer_objects()
    expected = [*panel.needs, *(name for symbol in panel.needed_symbols for name in symbols_in(symbol))]
    cohort = load_cohort(source, genes=expected, **keys)
    label = panel.outcome["label"]
    if "label" not in keys and label in cohort.annotations and cohort.label != label:
        return load_cohort(source, genes=expected, label=label, **keys)
    return cohort
