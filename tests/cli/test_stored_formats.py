"""format_1/ is a run folder as it was first written. It is never regenerated: every later release must open it."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from metafs.results.result import read_result


def test_a_run_of_format_1_is_reported_used_and_tracked(work, metafs):
    run = shutil.copytree(Path(__file__).with_name("format_1"), work.path / "stored")
    result = read_result(run)

    assert metafs("report", "stored")[0] == 0
    assert all(gene in (run / "report.html").read_text() for gene in result.genes)

    assert metafs("predict", "stored", "stored/study.csv", "out=classes.csv")[0] == 0
    answers = pd.read_csv("classes.csv")
    assert answers.loc[answers["predicted"] == "normal", "sample"].tolist() == ["S1", "S3", "S7", "S8", "S11"]
    assert answers["score_tumour"][:3].tolist() == pytest.approx([0.02682221795, -0.03248789026, 0.03570028019])

    assert work.command("track", "stored")[0] == 0
    (tracked,) = work.tracked()
    assert tracked.data.metrics["heldout_accuracy"] == result.heldout.accuracy.value == 0.5
