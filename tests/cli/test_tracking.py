import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from metafs.jobs.tracking.store import Store
from metafs.jobs.tracking.tracker import Tracker
from metafs.results.folder import FILES


@pytest.fixture
def run(work, metafs):
    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=outputs/run")
    return Path("outputs/run").absolute()


def logbook():
    from metafs.jobs.tracking.logbook import Logbook

    return Logbook(Store.current())


def test_commands_that_start_together_share_one_store(work, run):
    Path("outputs/.mlflow.db.partial").write_text("left by a process that was killed while creating the store")
    with ExitStack() as stack:
        trackers = [stack.enter_context(Tracker()) for _ in range(3)]
        for tracker in trackers:
            tracker.log(run)
        assert sorted(tracker.wait() for tracker in trackers) == [(0, {}), (0, {}), (1, {})]
    assert len(work.tracked()) == 1


def test_a_store_is_mended_after_a_kill_a_deletion_and_a_move(work, run, monkeypatch):
    book = logbook()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(book.client, "log_artifact", lambda *_: 1 / 0)
        book.log(run)
    assert [tracked.info.status for tracked in work.tracked()] == ["RUNNING"]
    assert [book.log(run), book.log(run)] == [True, False]
    [tracked] = work.tracked()
    assert tracked.info.status == "FINISHED"
    assert len(book.client.get_metric_history(tracked.info.run_id, "best_fitness")) == 100

    book.client.delete_experiment(tracked.info.experiment_id)
    assert logbook().log(run)

    Path("elsewhere").mkdir()
    Path("outputs").rename("elsewhere/outputs")
    monkeypatch.chdir("elsewhere")
    assert not logbook().log(Path("outputs/run"))
    [tracked] = work.tracked()
    assert {file.path for file in work.client().list_artifacts(tracked.info.run_id)} == set(FILES)


def test_a_result_outlives_an_absent_server_and_is_tracked_later(work, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}")
        code, output = work.command("dataset=study.csv", *work.quick, "hydra.run.dir=run")
    assert code == 0
    assert "tracking failed" in output and "metafs track run" in output and "secret" not in output

    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    options = "--backend-store-uri", "sqlite:///server.db", "--host", "127.0.0.1", "--workers", "1"
    home = work.path.parent
    monkeypatch.chdir(home)
    with work.server("mlflow", "server", *options) as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        code, output = work.command("track", str(work.path / "run"))
        assert (code, "Logged 1 run" in output) == (0, True), output
        assert not logbook().log(work.path / "run")
        [tracked] = work.tracked()
        assert {file.path for file in work.client().list_artifacts(tracked.info.run_id)} == set(FILES)
    assert not list(home.rglob("mlflow.db"))
