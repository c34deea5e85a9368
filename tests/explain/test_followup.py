import numpy as np
import pandas as pd
import pytest

from metafs.data import load_cohort
from metafs.data.followup import read_followup
from metafs.errors import MetafsError


def read(columns, time=(), event=None, values=()):
    return read_followup(pd.DataFrame(columns), list(time), event, list(values))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("OS_event", [1.0, 0.0, 1.0]),
        ("status", [1, 0, 1]),
        ("Vital Status", ["DEAD", " alive", "Dead"]),
        ("OS_STATUS", ["1:DECEASED", "0:LIVING", "1:DECEASED"]),
        ("death", ["yes", "no", "Yes"]),
        ("event", [True, False, True]),
    ],
)
def test_plain_codings(name, cells):
    assert read({"OS.time": [3, 4, 5], "age": [1, 2, 3], name: cells}).event.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("status", [2, 1, 2]),
        ("event", [2, 1, 2]),
        ("censored", [0, 1, 0]),
        ("os_censor", [0, 1, 0]),
        ("alive", ["no", "yes", "no"]),
        ("vital_status", [0, 1, 0]),
        ("event_free", [0, 1, 0]),
        ("survival_status", [0, 1, 0]),
        ("status", [2, 0, 1]),
    ],
)
def test_ambiguous_codings_are_asked_for(name, cells):
    columns = {"time": [3, 4, 5], name: cells}
    with pytest.raises(MetafsError, match="event_value="):
        read(columns)
    assert read(columns, values=[str(cells[0])]).event.tolist() == [cell == cells[0] for cell in cells]


def test_time_split_over_two_columns():
    columns = {
        "days_to_last_follow_up": ["9", "20", "30", "40", "-1"],
        "days_to_death": ["10", "[Not Applicable]", "'--", None, None],
        "vital_status": ["Dead", "Alive", "Not Reported", "Dead", "Alive"],
    }
    assert read(columns).time == pytest.approx([10, 20, np.nan, np.nan, np.nan], nan_ok=True)
    with pytest.raises(MetafsError, match="Almost no censored sample has a time"):
        read(columns, time=["days_to_death"])


def test_several_endpoints_are_asked_for():
    columns = {"os_time": [3, 4], "os_event": [1, 0], "dfs_time": [1, 2], "dfs_event": [0, 1]}
    with pytest.raises(MetafsError, match="time=COLUMN"):
        read(columns)
    assert read(columns, time=["dfs_time"]).event.tolist() == [False, True]
    with pytest.raises(MetafsError, match="event=COLUMN"):
        read(columns | {"months": [5, 6]}, time=["months"])
    with pytest.raises(MetafsError, match="different endpoints"):
        read({"os_time": [3, 4], "dfs_event": [0, 1]})
    assert read(columns, ["DFS_time"], "dfs_event").event.tolist() == [False, True]


@pytest.mark.parametrize(
    ("file", "values", "events"),
    [
        ("colon_GSE17538_survival.csv.gz", [], 104),
        ("kirc_survival_expanded.csv", [], 175),
        ("kirc50_survival.csv.gz", ["2"], 25),
    ],
)
def test_real_files(shared, file, values, events):
    found = read_followup(load_cohort(shared / "biology" / file).annotations, [], None, values)
    assert found.event.sum() == events
    assert not np.isnan(found.time).any()
