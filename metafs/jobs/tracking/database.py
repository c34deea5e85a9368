"""Keeps a local MLflow database usable: through a crash while it is made, a move, and an upgrade of MLflow."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import mlflow
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from metafs.errors import MetafsError
from metafs.jobs.tracking.store import ARTIFACTS, Store, plain_cause

_REBUILD = "Move it away, and `python -m metafs track` rebuilds it from the run folders."
_SCHEMA = "SELECT version_num FROM alembic_version"
# SQLite keeps one integer for the application. Ours names the MLflow that last checked the schema, which is slow.
_THIS_MLFLOW = zlib.crc32(mlflow.__version__.encode()) % 2**31
_MARK_AS_CURRENT = f"PRAGMA user_version = {_THIS_MLFLOW}"


def open_store(store: Store) -> mlflow.MlflowClient:
    """The caller holds the store's lock."""
    if store.database is None:
        return mlflow.MlflowClient(store.uri)
    if not store.database.exists() or store.database.stat().st_size == 0:
        _create(store.database)
    try:
        _relocate(store.database)
        if _query(store.database, "PRAGMA user_version") != _THIS_MLFLOW:
            _upgrade(store.database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")):
            raise MetafsError(f"{store} is damaged ({error}). {_REBUILD}") from None
        raise MetafsError(f"Cannot use {store}: {error}.") from None
    return mlflow.MlflowClient(store.uri)


def _create(database: Path) -> None:
    """MLflow migrates a new database step by step, and one that is cut short never opens again."""
    with _scratch_beside(database) as scratch:
        SqlAlchemyStore(Store.at(scratch).uri, database.with_name(ARTIFACTS).as_uri()).engine.dispose()
        _query(scratch, _MARK_AS_CURRENT)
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
                f"MLflow {mlflow.__version__} cannot open {database}, which may be from a later version "
                f"({plain_cause(error)}). Upgrade MLflow, or start afresh. {_REBUILD}"
            ) from None
        if _query(scratch, _SCHEMA) != _query(database, _SCHEMA):
            _copy(database, database.with_name(f"{database.name}.before-{mlflow.__version__}"))
            _copy(scratch, database)
    _query(database, _MARK_AS_CURRENT)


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


def _query(database: Path, statement: str) -> object:
    """The first value of the answer, if there is one."""
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        row = connection.execute(statement).fetchone()
    return row[0] if row else None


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
