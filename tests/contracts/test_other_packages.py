"""Other people's packages, found through their entry points by the real command."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "metafs-annealing"
SMALL = ["classifier=knn", "prefilter=snr", "budget=40", "validation.folds=2", "validation.repeats=1"]

FAULTY = """
import numpy as np
from metafs.api import Fitness, hookimpl
from metafs_annealing import Annealing

class Flat(Annealing):
    name = "flat"
    def ask(self):
        return np.ones(self.space.genes, dtype=bool)

class Twin(Annealing):
    name = "ga"

class Void(Fitness):
    name = "void"
    def evaluate(self, candidates):
        return candidates.accuracy * np.nan

@hookimpl
def metafs_optimizers():
    return [Flat, Twin]

@hookimpl
def metafs_fitnesses():
    return [Void]
"""
PACKAGES = {
    "faulty": FAULTY,
    "unimportable": "import a_library_that_is_absent",
    "misspelt": "from metafs.api import hookimpl\n@hookimpl\ndef metafs_optimisers():\n    return []",
    "undecorated": "def metafs_optimizers():\n    return []",
}


def declare(site, name, points):
    info = site / f"{name.replace('-', '_')}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[metafs]\n" + "".join(f"{key} = {to}\n" for key, to in points.items()))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    declare(folder, project["name"], project["entry-points"]["metafs"])
    for name, source in PACKAGES.items():
        (folder / f"{name}.py").write_text(source)
        declare(folder, f"{name}-package", {name: name})
    return folder


@pytest.fixture
def metafs(site, tmp_path):
    def run(*arguments):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW_")}
        environment["PYTHONPATH"] = os.pathsep.join([str(site), str(EXAMPLE)])
        command = [sys.executable, "-m", "metafs", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
        output = " ".join((done.stdout + done.stderr).split())
        assert "Traceback" not in output
        return done.returncode, output

    return run


def test_the_tutorial_shows_the_example_which_is_under_40_lines():
    source, tutorial = (EXAMPLE / "metafs_annealing.py").read_text(), (ROOT / "docs" / "plugins.md").read_text()
    assert len(source.splitlines()) < 40
    assert source in tutorial


def test_list_shows_the_example_and_names_each_broken_package(metafs):
    _, output = metafs("list", "optimizer")
    assert "optimizer.heat=0.02" in output and "From metafs-annealing" in output and "optimizer=daco" in output
    for package, cause in [
        ("unimportable", "a_library_that_is_absent"),
        ("misspelt", "metafs_optimisers"),
        ("undecorated", "@hookimpl"),
    ]:
        assert cause in output.partition(f"from {package}-package 1.0) failed to load")[2].partition("Plugin '")[0]
    assert "Two plugins define the optimizer 'ga'" in output


def test_a_name_that_two_packages_define_is_refused(metafs):
    code, output = metafs("optimizer=ga", *SMALL)
    assert code != 0
    assert "Two plugins define" in output and "faulty-package" in output and "metafs-genes" in output


def test_the_example_runs_on_workers_and_reaches_the_report_beside_faulty_plugins(metafs, tmp_path):
    swept = ["optimizer=annealing,flat,random", "fitness=penalized,void"]
    code, output = metafs("-m", *swept, *SMALL, "n_jobs=2", "hydra.sweep.dir=sweep")
    assert code != 0
    assert "The optimizer 'flat' returned bool of shape (200,)" in output
    assert "The fitness 'void' returned NaN" in output
    results = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("sweep/*/result.json"))]
    assert [result["config"]["optimizer"]["name"] for result in results] == ["annealing", "random"]
    assert results[0]["search"]["evaluations"] == 40

    assert metafs("report", "sweep")[0] == 0
    assert "<td>annealing</td>" in (tmp_path / "sweep" / "report.html").read_text(encoding="utf-8")
