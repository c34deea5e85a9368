import json
import signal
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from metafs.results.folder import FILES, read_result


def test_a_run_from_the_command_line_to_mlflow(work):
    code, output = work.command("dataset=study.csv", *work.quick, "permutations=2")
    assert code == 0, output
    for text in ("30 samples", "ill (15)", "held-out accuracy", "majority", "optimistic", "top k", "p-value", "ui"):
        assert text in output
    [folder] = Path("outputs").glob("20*/*")
    assert {path.name for path in folder.iterdir()} == set(FILES)
    result, predictions = read_result(folder), pd.read_csv(folder / "predictions.csv")
    assert (predictions["class"] == predictions["predicted"]).mean() == pytest.approx(result["heldout"]["accuracy"])
    assert pd.read_csv(folder / "panel.csv")["gene"].tolist() == result["genes"]
    assert len(Image.open(folder / "convergence.png").getcolors(10**6)) > 10

    [run] = work.tracked()
    assert (run.info.status, run.data.params["optimizer"], run.data.params["budget"]) == ("FINISHED", "ga", "100")
    assert run.info.run_name.startswith("ga nb study.csv")
    assert run.data.metrics["heldout_accuracy"] == result["heldout"]["accuracy"]
    curve = work.client().get_metric_history(run.info.run_id, "best_fitness")
    assert sorted(point.step for point in curve) == result["convergence_at"]
    assert {file.path for file in work.client().list_artifacts(run.info.run_id)} == set(FILES)


def test_ctrl_c_leaves_no_run_behind(work):
    work.install_faulty_plugins()
    Path("hang").touch()
    words = "optimizer=faulty", "optimizer.fault=hang", "hydra.run.dir=run", "n_jobs=1"
    process = work.start("dataset=study.csv", *work.quick, *words)
    work.wait_for(Path("hanging").exists)
    process.send_signal(signal.SIGINT)
    output = process.communicate(timeout=60)[0]
    assert (process.returncode, "Traceback" in output) == (130, False)
    assert not Path("run").exists()
    assert not Path("outputs/mlflow.db").exists() or not work.tracked()


def test_names_stay_text(work, metafs):
    work.write_study("odd.csv", genes=["[red]", "<b>", "=1+1", *(f"g{i}" for i in range(9))])
    code, output = metafs("dataset=odd.csv", *work.quick, "optimizer=none", "prefilter.keep=3", "hydra.run.dir=é (1),x")
    assert code == 0
    assert all(name in output for name in ("[red]", "<b>", "=1+1"))
    assert set(pd.read_csv("é (1),x/panel.csv")["gene"]) == {"[red]", "<b>", "'=1+1"}


def test_a_second_run_in_one_folder_loses_nothing(work, metafs):
    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=run")
    first = {path.name: path.read_bytes() for path in Path("run").iterdir()}
    Path("run/notes.txt").write_text("mine")
    _, output = metafs("dataset=study.csv", *work.quick, "hydra.run.dir=run", "validation=none")
    assert "earlier" in output
    assert {path.name: path.read_bytes() for path in Path("run/earlier/1").iterdir()} == first
    assert read_result(Path("run"))["heldout"] is None
    assert not Path("run/predictions.csv").exists()
    assert Path("run/notes.txt").read_text() == "mine"


def test_folder_names_take_interpolations(work, metafs):
    metafs("dataset=study.csv", *work.quick, "validation=none", "seed=4", "hydra.run.dir=${optimizer.name}/${seed}")
    assert read_result(Path("ga/4"))["config"]["seed"] == 4


def test_a_repeat_is_exact_and_refuses_other_data(work, metafs):
    metafs("dataset=study.csv", *work.quick, "seed=3", "runs=2", "n_jobs=1", "hydra.run.dir=run")
    Path("study.csv").rename("moved.csv")
    code, output = metafs("repeat", "run", "dataset=moved.csv", "n_jobs=2")
    assert (code, "identical" in output) == (0, True)

    Path("run/result.json").write_text(json.dumps(read_result(Path("run")) | {"genes": ["other"]}))
    assert "differs from run in: genes" in metafs("repeat", "run", "dataset=moved.csv")[1]
    work.write_study("study.csv", seed=1)
    code, output = metafs("repeat", "run")
    assert (code, "checksum" in output) == (1, True)
