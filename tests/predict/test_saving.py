import pandas as pd
import pytest

from metafs.cli.predict import main
from metafs.errors import MetafsError

TWO = {"normal": 20, "tumour": 20}


@pytest.fixture
def files(simulate, train, tmp_path):
    """A run's folder, and two cohorts in files of one name."""
    train(simulate(TWO))
    (tmp_path / "result.json").write_text("{}")
    for seed, folder in enumerate("ab", 1):
        (tmp_path / folder).mkdir()
        simulate(TWO, seed, folder).to_csv(tmp_path / folder / "new.csv")
    return str(tmp_path), str(tmp_path / "a/new.csv"), str(tmp_path / "b/new.csv")


def first_samples(folder, pattern):
    return {path.name: pd.read_csv(path)["sample"][0] for path in folder.glob(pattern)}


@pytest.mark.parametrize("name", ["b/new.csv", "a/new.csv", "panel.json", "result.json", "predictions.csv", "link.csv"])
def test_out_never_replaces_a_users_file_or_a_record(files, tmp_path, name):
    (tmp_path / "link.csv").symlink_to(files[2])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(MetafsError, match="would overwrite"):
        main([*files[:2], f"out={tmp_path / name}"])
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_summary_replaces_nothing_either(files, tmp_path):
    (tmp_path / "mine.summary.json").write_text('{"my": "notes"}')
    with pytest.raises(MetafsError, match=r"would overwrite .*mine\.summary\.json"):
        main([*files[:2], f"out={tmp_path / 'mine.csv'}"])


def test_other_predictions_get_a_name_of_their_own_and_the_same_ones_do_not(files, tmp_path):
    run, first, second = files
    for data in (first, second, first):
        main([run, data])
    assert first_samples(tmp_path, "predictions-*.csv") == {"predictions-new.csv": "a0", "predictions-new-2.csv": "b0"}


def test_earlier_predictions_under_the_name_in_out_are_kept(files, tmp_path):
    run, first, second = files
    for data in (first, second, second):
        main([run, data, f"out={tmp_path / 'calls.csv'}"])
    assert first_samples(tmp_path, "calls*.csv") == {"calls.csv": "b0", "calls-earlier-1.csv": "a0"}
    assert (tmp_path / "calls-earlier-1.summary.json").exists()
