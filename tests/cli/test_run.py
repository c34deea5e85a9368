import signal
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from metafs.results.result import read_result

FILES = {"panel.csv", "predictions.csv", "convergence.png", "panel.json", "result.json"}


def test_a_run_from_the_command_line_to_mlflow(work):
    code, output = work.command("dataset=study.csv", *work.quick, "permutations=2")
    assert code == 0, output
    for text in ("30 samples", "ill (15)", "held-out accuracy", "majority", "optimistic", "top genes", "p-value", "ui"):
        assert text in output
    [folder] = Path("outputs").glob("20*/*")
    assert {path.name for path in folder.iterdir()} == FILES
    result, predictions = read_result(folder).stored(), pd.read_csv(folder / "predictions.csv")
    assert (predictions["class"] == predictions["predicted"]).mean() == pytest.approx(result["heldout"]["accuracy"])
    assert pd.read_csv(folder / "panel.csv")["gene"].tolist() == result["genes"]
    assert len(Image.open(folder / "convergence.png").getcolors(10**6)) > 10

    [run] = work.tracked()
    assert (run.info.status, run.data.params["optimizer"], run.data.params["budget"]) == ("FINISHED", "ga", "100")
    assert run.info.run_name.startswith("ga nb study.csv")
    assert run.data.metrics["heldout_accuracy"] == result["heldout"]["accuracy"]
    assert [given.dataset.name for given in run.inputs.dataset_inputs] == ["study"]
    curve = work.client().get_metric_history(run.info.run_id, "best_fitness")
    assert sorted(point.step for point in curve) == result["convergence_at"]
    assert {file.path for file in work.client().list_artifacts(run.info.run_id)} == FILES


def test_ctrl_c_leaves_no_run_behind(work):
    work.install_faulty_plugins()
    Path("hang").touch()
    words = "optimizer=faulty", "optimizer.fault=hang", "hydra.run.dir=run", "n_jobs=1"
    process = work.start("dataset=study.csv", *work.quick, *words)
    work.wait_for(lambda: Path("hanging").exists() or process.poll() is not None)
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


def test_folder_names_take_interpolations(work, metafs):
    metafs("dataset=study.csv", *work.quick, "validation=none", "seed=4", "hydra.run.dir=${optimizer.name}/${seed}")
    assert read_result(Path("ga/4")).config["seed"] == 4
