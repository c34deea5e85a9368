"""Keeps a local MLflow database usable: through a crash while it is made, a move, and an upgrade of MLflow."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import mlflow
from mlflow.exceptions import MlflowException
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from metafs.errors import MetafsError
from metafs.jobs.tracking.store import ARTIFACTS, Store, plain_cause

_REBUILD = "Move it away, and `python -m metafs track` rebuilds it from the run folders."


def open_store(store: Store) -> mlflow.MlflowClient:
    """The caller holds the store's lock."""
    if store.database is None:
        return mlflow.MlflowClient(store.uri)
    if not store.database.exists() or store.database.stat().st_size == 0:
        _create(store.database)
    try:
        _relocate(store.database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")):
            raise MetafsError(f"{store} is damaged ({error}). {_REBUILD}") from None
        raise MetafsError(f"Cannot use {store}: {error}.") from None
    try:
        return mlflow.MlflowClient(store.uri)
    except MlflowException as error:
        if "out-of-date database schema" not in str(error):
            raise
    _upgrade(store.database)
    return mlflow.MlflowClient(store.uri)


def _create(database: Path) -> None:
    """MLflow migrates a new database step by step, and one that is cut short never opens again."""
    with _scratch_beside(database) as scratch:
        SqlAlchemyStore(Store.at(scratch).uri, database.with_name(ARTIFACTS).as_uri()).engine.dispose()
        scratch.replace(database)


def _upgrade(database: Path) -> None:
    """A copy is migrated, for the same reason. The old database is kept, as older versions cannot open the new one."""
    from mlflow.db import upgrade

    with _scratch_beside(database) as scratch:
        _copy(database, scratch)
        try:
            upgrade.main([Store.at(scratch).uri], standalone_mode=False)
        except Exception as error:
            raise MetafsError(
                f"{database} is from another version of MLflow, and {mlflow.__version__} cannot upgrade it "
                f"({plain_cause(error)}). If it is from a later version, install that. Or: {_REBUILD}"
            ) from None
        _copy(database, database.with_name(f"{database.name}.before-{mlflow.__version__}"))
        _copy(scratch, database)


def _relocate(database: Path) -> None:
    """MLflow stores the absolute location of files, which a move of the folder leaves behind."""
    here = database.with_name(ARTIFACTS)
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
            for row, location in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
                _, ours, rest = (location or "").rpartition(f"/{ARTIFACTS}/")
                moved = f"{here.as_uri()}/{rest}"
                stale = ours and location.startswith("file:") and location != moved
                if stale and (table == "experiments" or (here / rest).exists()):
                    connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (moved, row))


def _copy(source: Path, destination: Path) -> None:
    """In one transaction, so that a reader meets the old content or the new."""
    with closing(sqlite3.connect(source, timeout=30)) as old, closing(sqlite3.connect(destination, timeout=30)) as new:
        old.backup(new)


@contextmanager
def _scratch_beside(database: Path) -> Iterator[Path]:
    scratch = database.with_name(f".{database.name}.partial")
    for leftover in (scratch, Path(f"{scratch}-journal")):
        leftover.unlink(missing_ok=True)
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)
