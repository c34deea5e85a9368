"""format_1/ is a run folder as it was first written. It is never regenerated: every later release must open it."""

import shutil
from pathlib import Path

import pandas as pd

from metafs.results.folder import read_result


def test_a_run_of_format_1_is_reported_used_and_tracked(work, metafs):
    run = shutil.copytree(Path(__file__).with_name("format_1"), work.path / "stored")
    result = read_result(run)

    assert metafs("report", "stored")[0] == 0
    assert all(gene in (run / "report.html").read_text() for gene in result["genes"])

    assert metafs("predict", "stored", "stored/study.csv", "out=classes.csv")[0] == 0
    assert set(pd.read_csv("classes.csv")["predicted"]) == {"normal", "tumour"}

    assert work.command("track", "stored")[0] == 0
    (tracked,) = work.tracked()
    assert tracked.data.metrics["heldout_accuracy"] == result["heldout"]["accuracy"]
