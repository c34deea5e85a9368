"""What explain needs of a panel and of preprocessing, until they offer it themselves."""

from dataclasses import replace

import numpy as np

from metafs.api import Bools, Floats
from metafs.data import Dataset
from metafs.data.names import ABSENT, GeneIndex, positions
from metafs.explain.moments import known_mean, z_scores
from metafs.results.panel import Panel
from metafs.results.predict import matching
from metafs.results.predict.align import fitted_to
from metafs.results.predict.profile import levels


def comparable(X: Floats) -> tuple[Floats, str]:
    steps = fitted_to(X, "none")
    values = levels(replace(steps, samples="none"), X, np.arange(X.shape[1]))
    if steps.transform == "asinh":
        values = values / np.log(2) + np.log2(steps.level / 2)
    return values, "as in the file" if steps.transform == "none" else "log2 of the file's values"


def trained_on(panel: Panel, data: Dataset) -> Bools:
    places = positions(panel.needs, data.genes.tolist())
    if (places == ABSENT).any():
        return np.zeros(len(data.samples), dtype=bool)
    values = matching.Matched(data.X[:, places], panel.needs).levels(panel.preprocess, panel.genes)
    return matching.trained_on(panel, values, data.samples.tolist())


def scores(panel: Panel, data: Dataset) -> Floats:
    values = comparable(data.X)[0]
    columns = GeneIndex(data.genes, data.symbols).locate(panel.genes, panel.symbols, known_mean(values))
    training, z = panel.X[:, columns != ABSENT], z_scores(values[:, columns[columns != ABSENT]])
    return replace(panel, X=training).classify(np.nan_to_num(z) * training.std(axis=0) + training.mean(axis=0))[1]
