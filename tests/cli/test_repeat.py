import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import metafs as library
from metafs.data import load
from metafs.jobs.config import completed, config_from_keys
from metafs.jobs.tracking.describing import entry_of
from metafs.results.result import read_result


def edit_result(folder, edit):
    path = Path(folder, "result.json")
    stored = json.loads(path.read_text())
    edit(stored)
    path.write_text(json.dumps(stored))


def read_otherwise(monkeypatch, change):
    """As a later version might."""
    monkeypatch.setattr("metafs.data.load", lambda *source, **keys: change(load(*source, **keys)), raising=False)


def with_groups(data):
    return replace(data, groups=(np.arange(len(data.samples)) // 2).astype(str), notes=(*data.notes, "Tied in pairs."))


def without_a_sample(data):
    return replace(data, X=data.X[1:], y=data.y[1:], samples=data.samples[1:], annotations=data.annotations[1:])


@pytest.fixture
def first_format(work):
    """It has no digest of its file, and its checksum covers the groups."""
    shutil.copytree(Path(__file__).with_name("format_1"), "stored")
    return "repeat", "stored", "dataset=stored/study.csv", "n_jobs=1"


def test_a_repeat_is_exact_and_refuses_other_data(work, metafs):
    metafs("dataset=study.csv", *work.quick, "seed=3", "runs=2", "n_jobs=1", "hydra.run.dir=run")
    Path("study.csv").rename("moved.csv")
    code, output = metafs("repeat", "run", "dataset=moved.csv", "n_jobs=2")
    assert (code, "identical" in output, "Changed" in output) == (0, True, False)

    edit_result("run", lambda stored: stored.update(genes=["other"]))
    assert "differs from run in: genes (0 of" in metafs("repeat", "run", "dataset=moved.csv")[1]
    work.write_study("study.csv", seed=1)
    code, output = metafs("repeat", "run")
    assert (code, "checksum" in output) == (1, True)


def test_what_a_stored_run_lacks_is_no_difference(work, metafs):
    def age(stored):
        stored["versions"]["numpy"] = "1.0"
        del stored["config"]["permutations"], stored["versions"]["source"], stored["dataset"]["positive"]
        for figures in (stored["heldout"], stored["heldout"]["top_k"], *stored["heldout"]["by_size"]):
            figures.pop("auc_interval", None)
        del stored["heldout"]["top_k"]["gains"], stored["heldout"]["top_k"]["balanced_by_fold"]

    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=run")
    edit_result("run", age)
    code, output = metafs("repeat", "run")
    assert code == 0, output
    changes = output.partition("Changed since that run\n")[2].partition("\n\n")[0].splitlines()
    assert len(changes) == 2
    assert "numpy was 1.0" in changes[0] and "permutations=0" in changes[1]


def test_a_setting_that_a_stored_run_lacks_comes_from_its_experiment():
    config = config_from_keys({"experiment": "xin2023", "optimizer.ants": 7})
    stored = {key: value for key, value in config.items() if key not in ("cv", "start_sizes")}
    assert completed(stored) == config != completed(stored | {"experiment": None})


def test_the_same_file_read_differently_is_not_called_other_data(work, metafs, monkeypatch):
    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=run")
    read_otherwise(monkeypatch, with_groups)
    code, output = metafs("repeat", "run")
    assert code == 1
    for text in ("data is the same", "groups was none and is now 15", "New note: Tied in pairs", "in: ", "folds"):
        assert text in output


@pytest.mark.parametrize(
    ("change", "text"), [(with_groups, "data is the same"), (without_a_sample, "samples was 12 and is now 11")]
)
def test_nor_is_the_file_of_a_run_without_a_digest(first_format, metafs, monkeypatch, change, text):
    read_otherwise(monkeypatch, change)
    output = metafs(*first_format)[1]
    assert text in output and "no longer holds" not in output


@pytest.mark.parametrize("change", [lambda data: data, with_groups, without_a_sample])
def test_a_run_without_a_digest_still_refuses_other_values(first_format, metafs, monkeypatch, change):
    frame = pd.read_csv("stored/study.csv")
    frame[frame.select_dtypes("number").columns] += 0.5
    frame.to_csv("stored/study.csv", index=False)
    read_otherwise(monkeypatch, change)
    assert "no longer holds the data" in metafs(*first_format)[1]


def test_a_folder_saved_from_python_serves_every_command(work, metafs):
    frame = pd.read_csv("study.csv", index_col="sample")
    library.run(frame, budget=100, validation={"repeats": 1}, n_jobs=1, progress=False).save("run")
    assert "add dataset=FILE" in metafs("repeat", "run")[1]
    assert "identical" in metafs("repeat", "run", "dataset=study.csv")[1]
    for words in (["report", "run"], ["predict", "run", "study.csv"], ["explain", "run", "dataset=study.csv"]):
        code, output = metafs(*words)
        assert code == 0, output
    assert work.logbook().log(entry_of(Path("run")))
    assert work.tracked()[0].data.metrics["heldout_auc"] == read_result(Path("run")).heldout.auc.value
