import csv
import json

import numpy as np
import pandas as pd
import pytest

import metafs
from metafs.cli.predict import main
from metafs.results.panel import PANEL


@pytest.fixture(scope="session")
def simulate():
    """Log2 values of 120 genes, of which the first six differ between the classes."""

    def make(counts, seed=0, prefix="S"):
        base = np.random.default_rng(99).uniform(6, 12, 120)
        labels = np.repeat(list(counts), list(counts.values()))
        X = base + np.random.default_rng(seed).normal(0, 0.5, (len(labels), 120))
        X[labels == "tumour", :6] += [2, -2, 2, -2, 2, 2]
        X[labels == "cyst", :6] += [-2, -2, 2, 2, -2, 0]
        names = pd.Index([f"{prefix}{i}" for i in range(len(X))], name="sample")
        return pd.DataFrame(X, names, [f"G{i}" for i in range(120)]).assign(label=labels)

    return make


@pytest.fixture
def train(tmp_path):
    """Saves a refitted panel of the best-ranked genes, and returns it. By default it leaves samples' levels alone."""

    def run(source, classifier="ridge", genes=4, **keys):
        recipe = {"optimizer": "none", "prefilter": {"name": "snr", "keep": genes}, "fitness": "accuracy", "cv": 2}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("metafs_plugins.scorers._MODULES", {})  # one evaluation is not worth compiling for
            keys = recipe | {"classifier": classifier, "validation": "none", "preprocess": {"samples": "none"}} | keys
            panel = metafs.run(source, progress=False, n_jobs=1, **keys).panel
        (tmp_path / PANEL).write_text(panel.files()[PANEL])
        return panel

    return run


@pytest.fixture
def predict(tmp_path):
    """Runs the command on a table, and returns the CSV's rows and the summary."""

    def run(table, *keys):
        path = tmp_path / "new samples, 2.csv"
        table.to_csv(path)
        assert main([str(tmp_path), str(path), f"out={tmp_path / 'out.csv'}", *keys]) == 0
        with (tmp_path / "out.csv").open(newline="") as file:
            return list(csv.DictReader(file)), json.loads((tmp_path / "out.summary.json").read_text())

    return run
