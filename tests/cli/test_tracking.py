import os
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from metafs.errors import MetafsError
from metafs.jobs.tracking.describing import entry_of
from metafs.jobs.tracking.store import Store
from metafs.jobs.tracking.tracker import Tracker


@pytest.fixture
def run(work, metafs):
    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=outputs/run")
    return Path("outputs/run").absolute()


def artifacts(work):
    [tracked] = work.tracked()
    return {file.path for file in work.client().list_artifacts(tracked.info.run_id)}


def test_commands_that_start_together_share_one_store(work, run):
    Path("outputs/.mlflow.db.partial").write_text("left by a process that was killed while creating the store")
    with ExitStack() as stack:
        trackers = [stack.enter_context(Tracker()) for _ in range(3)]
        for tracker in trackers:
            tracker.log(run)
        assert sorted(tracker.wait() for tracker in trackers) == [(0, {}), (0, {}), (1, {})]
    assert len(work.tracked()) == 1


def test_a_store_is_mended_after_a_kill_a_deletion_and_a_move(work, run, monkeypatch):
    book = work.logbook()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(book.client, "log_artifact", lambda *_: 1 / 0)
        book.log(entry_of(run))
    assert [tracked.info.status for tracked in work.tracked()] == ["RUNNING"]
    assert [book.log(entry_of(run)), book.log(entry_of(run))] == [True, False]
    [tracked] = work.tracked()
    assert tracked.info.status == "FINISHED"
    assert len(book.client.get_metric_history(tracked.info.run_id, "best_fitness")) == 100

    book.client.delete_experiment(tracked.info.experiment_id)
    assert work.logbook().log(entry_of(run))

    Path("elsewhere").mkdir()
    Path("outputs").rename("elsewhere/outputs")
    monkeypatch.chdir("elsewhere")
    assert not work.logbook().log(entry_of(Path("outputs/run")))
    assert artifacts(work) == set(os.listdir("outputs/run"))


def test_a_run_is_logged_once_whatever_the_experiment(work, run, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///own.db?timeout=60")
    assert work.logbook().log(entry_of(run))
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "other")
    assert not work.logbook().log(entry_of(run))
    assert len(work.tracked()) == 1
    assert [path.name for path in Path().glob("own*")] == ["own.db"]


@pytest.mark.parametrize("content", [b"no database" * 100, b"SQLite format 3\0" + bytes(5000)])
def test_a_damaged_store_is_named_and_left_alone(work, metafs, run, content):
    Path("outputs/mlflow.db").write_bytes(content)
    with pytest.raises(MetafsError, match=r"mlflow\.db is damaged.*metafs track"):
        work.logbook()
    code, output = metafs("ui")
    assert (code, "is damaged" in output) == (1, True)
    assert Path("outputs/mlflow.db").read_bytes() == content


def test_a_store_of_an_older_mlflow_is_upgraded_with_its_runs(work, run):
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config
    from mlflow.store.tracking.dbmodels.initial_models import Base
    from sqlalchemy import create_engine, text

    engine = create_engine(Store.current().uri)
    Base.metadata.create_all(engine)
    with engine.begin() as connection:
        config = _get_alembic_config("sqlite://")
        config.attributes["connection"] = connection
        command.upgrade(config, "+5")
        connection.execute(text("INSERT INTO experiments VALUES (0, 'Default', 'file:///gone', 'active')"))
        columns = "run_uuid, experiment_id, status, lifecycle_stage, source_type, user_id, artifact_uri, start_time"
        values = "'old', 0, 'FINISHED', 'active', 'JOB', '', '', 1"
        connection.execute(text(f"INSERT INTO runs ({columns}) VALUES ({values})"))
    engine.dispose()
    assert work.logbook().log(entry_of(run))
    assert len(work.tracked()) == 2
    assert len(list(Path("outputs").glob("mlflow.db.before-*"))) == 1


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
        assert not work.logbook().log(entry_of(work.path / "run"))
        assert artifacts(work) == set(os.listdir(work.path / "run"))
    assert not list(home.rglob("mlflow.db"))
