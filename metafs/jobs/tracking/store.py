"""Where the MLflow store is, and keeping a local one whole. MLflow itself is imported late, as it is slow."""

import os
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

from filelock import FileLock

DATABASE = "mlflow.db"
_ARTIFACTS = "mlartifacts"
_SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Store:
    uri: str
    database: Path | None  # where the store is a local SQLite file

    @classmethod
    def at(cls, database: Path) -> Self:
        return cls(_SQLITE + quote(database.absolute().as_posix(), safe="/:"), database.absolute())

    @classmethod
    def current(cls) -> Self:
        """`MLFLOW_TRACKING_URI`, or outputs/mlflow.db under the working directory."""
        uri = os.environ.get("MLFLOW_TRACKING_URI")
        if not uri:
            return cls.at(Path("outputs", DATABASE))
        return cls.at(Path(unquote(uri.removeprefix(_SQLITE)))) if uri.startswith(_SQLITE) else cls(uri, None)

    def __str__(self) -> str:
        return str(self.database or without_passwords(self.uri))

    @property
    def artifacts(self) -> Path | None:
        """None where the server decides."""
        return self.database and self.database.with_name(_ARTIFACTS)

    def lock(self) -> FileLock:
        """Held for each write, so that two commands never create the same thing twice."""
        folder = self.database.parent if self.database else Path("outputs")
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / ".mlflow.lock")

    def prepare(self) -> None:
        """Create a local database, or mend one that was moved. The caller holds the lock."""
        if self.database:
            if not self.database.exists():
                _create(self.database)
            _relocate(self.database)

    def latest_experiment(self) -> int | None:
        """The experiment of the run that began last, in a local store."""
        if not self.database:
            return None
        query = "SELECT experiment_id FROM runs WHERE lifecycle_stage = 'active' ORDER BY start_time DESC LIMIT 1"
        with closing(sqlite3.connect(self.database, timeout=30)) as connection:
            return next((experiment for (experiment,) in connection.execute(query)), None)


def configure_mlflow() -> None:
    """Call before MLflow is imported or started."""
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_DISABLE_AGENT_HINT="1")
    os.environ.update(MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT="true", MLFLOW_ENABLE_ASYNC_LOGGING="false")
    # By default MLflow retries an absent server for minutes.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "15")


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _create(database: Path) -> None:
    """MLflow migrates a new database step by step, and one that is cut short never opens again."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    partial = database.with_name(f".{database.name}.partial")
    for leftover in (partial, Path(f"{partial}-journal")):
        leftover.unlink(missing_ok=True)
    SqlAlchemyStore(Store.at(partial).uri, database.with_name(_ARTIFACTS).as_uri()).engine.dispose()
    partial.replace(database)


def _relocate(database: Path) -> None:
    """MLflow stores the absolute location of files, which a move of the folder leaves behind."""
    here = database.with_name(_ARTIFACTS)
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
            for row, location in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
                _, ours, rest = (location or "").rpartition(f"/{_ARTIFACTS}/")
                moved = f"{here.as_uri()}/{rest}"
                stale = ours and location.startswith("file:") and location != moved
                if stale and (table == "experiments" or (here / rest).exists()):
                    connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (moved, row))
