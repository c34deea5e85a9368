import errno
import json
from pathlib import Path

import pytest

from metafs.errors import MetafsError
from metafs.results.folder import find_runs
from metafs.results.saving import save_run, set_aside


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_second_run_in_one_folder_loses_nothing_and_leaves_nothing_stale(work, metafs):
    work.write_study("new.csv", seed=1)
    for words in (
        ["dataset=study.csv", *work.quick, "hydra.run.dir=run"],
        ["predict", "run", "new.csv"],
        ["predict", "run", "new.csv", "out=run/calls.csv"],
        ["explain", "run"],
        ["explain", "run", "out=run/biology.html"],
    ):
        code, output = metafs(*words)
        assert code == 0, output
    first = contents("run")
    Path("run/notes.txt").write_text("mine")
    words = "dataset=study.csv", *work.quick, "validation=none"
    assert "earlier" in metafs(*words, "hydra.run.dir=run")[1]
    metafs(*words, "hydra.run.dir=fresh")
    assert contents("run/earlier/1") == first
    assert {name for name in contents("run") if not name.startswith("earlier/")} == {*contents("fresh"), "notes.txt"}
    assert json.loads(Path("run/result.json").read_text())["heldout"] is None
    assert Path("run/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("method", "calls"), [("write_bytes", 1), *(("rename", calls) for calls in range(4))])
def test_a_failed_save_leaves_the_good_run_in_place(tmp_path, monkeypatch, method, calls):
    run = tmp_path / "run"
    save_run(run, {"panel.csv": "old", "result.json": "old"})
    before, works, countdown = contents(run), getattr(Path, method), iter(range(calls, -100, -1))

    def fails_once(*arguments):
        if next(countdown) == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return works(*arguments)

    monkeypatch.setattr(Path, method, fails_once)
    with pytest.raises(MetafsError, match="No space left") as failure:
        save_run(run, {"panel.csv": "new", "result.json": "new"})
    assert str(run) in str(failure.value)
    assert contents(run) == before


def test_a_run_that_was_set_aside_is_not_found(tmp_path):
    for name in ("job", "earlier/mine"):
        save_run(tmp_path / name, {"result.json": "{}"})
    set_aside(tmp_path / "job")
    assert find_runs(tmp_path) == [tmp_path / "earlier" / "mine"]


@pytest.mark.parametrize("damage", [{"config": None}, {"config": {}}, {"dataset": 3}, {"heldout": {"top_k": 1}}])
def test_a_damaged_result_gets_one_line_from_every_command(work, metafs, damage):
    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=run")
    stored = json.loads(Path("run/result.json").read_text()) | damage
    Path("run/result.json").write_text(json.dumps({key: value for key, value in stored.items() if value is not None}))
    for command in ("repeat", "report", "explain"):
        code, output = metafs(command, "run")
        assert (code, output.count("\n"), "result.json is damaged" in output) == (1, 1, True), output
