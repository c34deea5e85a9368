"""What explain needs of a panel and of preprocessing, until they offer it themselves."""

from dataclasses import replace

import numpy as np

from metafs.api import Floats
from metafs.data import Dataset
from metafs.data.names import ABSENT, GeneIndex
from metafs.data.scale import detect_scale
from metafs.explain.moments import known_mean
from metafs.results.panel import Panel
from metafs.search.preprocess import Preprocess


def comparable(X: Floats) -> tuple[Floats, str]:
    steps = Preprocess(samples="none").fit(X, detect_scale(X))[0]
    if steps.transform == "log_cpm" and X.shape[1] < 100:
        steps = replace(steps, transform="asinh")
    values = steps.levels(X, np.arange(X.shape[1]))
    if steps.transform == "asinh":
        values = values / np.log(2) + np.log2(steps.level / 2)
    return values, "as in the file" if steps.transform == "none" else "log2 of the file's values"


def scores(panel: Panel, data: Dataset) -> Floats:
    values = comparable(data.X)[0]
    columns = GeneIndex(data.genes, data.symbols).locate(panel.genes, panel.symbols, known_mean(values))
    return panel.relative_scores(np.where(columns == ABSENT, np.nan, values[:, columns]))
