import copy
import json
import re
from base64 import b64decode
from html import unescape

import numpy as np
import pytest

from metafs.cli.report import main
from metafs.data import Dataset
from metafs.results.result import RESULT
from metafs.search.recipe import Recipe
from metafs.task.task import Task
from metafs.validation.resampling import Resampling
from metafs.validation.run import run


@pytest.fixture(scope="session")
def analysed():
    """Makes the result.json of a small real run."""

    def make(name="toy", classes=("a", "b"), genes=(), validation=None, fields=None, **config):
        codes = np.arange(30) % len(classes)
        X = np.random.default_rng(0).normal(size=(30, 20))
        X[np.arange(30), codes] += 3
        X[:, 5] = X[:, 0] + 0.2 * X[:, 5]
        names = np.array([*genes, *(f"g{i}" for i in range(len(genes), 20))])
        data = Dataset(name, X, np.array(classes)[codes], names, np.arange(30).astype(str), **fields or {})
        plugins = {"optimizer": "random", "classifier": "knn", "fitness": "penalized", "prefilter": "snr"}
        recipe = Recipe.from_config(plugins | {"budget": 20, "max_genes": 4, "cv": 3} | config)
        return run(Task.of(data), recipe, Resampling(**validation or {"folds": 3}), n_jobs=1).stored()

    return make


@pytest.fixture(scope="session")
def nested(analysed):
    return analysed()


@pytest.fixture(scope="session")
def variant(nested):
    """Makes the same run with other settings, another dataset or another score."""

    def make(optimizer="random", dataset="toy", score=None, checksum=None, cohort=None, **config):
        result = copy.deepcopy(nested)
        result["config"] |= config | {"optimizer": {"name": optimizer} if isinstance(optimizer, str) else optimizer}
        result["dataset"] |= {"name": dataset, "checksum": checksum or dataset, "cohort": cohort}
        result["heldout"]["splits"] = str((result["config"]["seed"], result["config"]["validation"]))
        if score is not None:
            by_fold = score + np.random.default_rng(round(score * 1000)).normal(0, 0.01, len(result["folds"]))
            result["heldout"] |= {"balanced_accuracy": score, "balanced_by_fold": by_fold.tolist()}
        return result

    return make


class Page:
    def __init__(self, folder):
        self.html = (folder / "report.html").read_text(encoding="utf-8")
        self.text = unescape(re.sub(r"<[^>]+>", " ", self.html.partition("<main>")[2]))
        self.files = {path.name: path.read_bytes().decode() for path in (folder / "report_files").glob("[!.]*")}
        self.embedded = {b64decode(data).decode() for data in re.findall(r'base64,([^"]+)"', self.html)}


@pytest.fixture
def report(tmp_path):
    """Writes results as run folders under `tmp_path`, and gives their page."""

    def write(*results, arguments=()):
        for number, result in enumerate(results):
            (tmp_path / str(number)).mkdir(exist_ok=True)
            (tmp_path / str(number) / RESULT).write_text(json.dumps(result))
        assert main([str(tmp_path), *arguments]) == 0
        return Page(tmp_path)

    return write


@pytest.fixture
def undrawn(monkeypatch):
    """Leaves out each dataset's figures, which take most of a report's time."""
    monkeypatch.setattr("metafs.report.sections.sweep._MOST_DRAWN", 0)
