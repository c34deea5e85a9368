"""format_1/ holds panels that release d69c049 stored, and the answers that it gave. They are never regenerated.

A panel is named after the scale of its data and its classifier. Between them they use every kind of preprocessing.
"""

from pathlib import Path

import pandas as pd
import pytest

from metafs.cli.predict import main

STORED = Path(__file__).with_name("format_1")
CASES = [(path.stem, path.stem.partition("-")[0], path.stem, []) for path in sorted(STORED.glob("*.json"))]
CASES += [
    ("logged-ridge", "elsewhere", "ranked", []),
    ("logged-ridge", "elsewhere", "aligned", ["reference=N0,N1,N4,N5"]),
]


@pytest.mark.parametrize(("panel", "data", "answers", "keys"), CASES, ids=[case[2] for case in CASES])
def test_a_stored_panel_gives_the_answers_that_it_gave(tmp_path, capsys, panel, data, answers, keys):
    main([str(STORED / f"{panel}.json"), str(STORED / f"{data}.csv"), f"out={tmp_path / 'now.csv'}", *keys])
    then, now = pd.read_csv(STORED / f"{answers}.answers.csv"), pd.read_csv(tmp_path / "now.csv")
    pd.testing.assert_frame_equal(now.drop(columns="note"), then.drop(columns="note"), rtol=1e-6, atol=1e-9)
    assert now["note"].isna().tolist() == then["note"].isna().tolist()
    assert "differs from the saved one" not in "".join(capsys.readouterr())
