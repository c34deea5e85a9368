"""Where the MLflow store is. MLflow itself is not imported here, as it is slow."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

from filelock import FileLock

from metafs.errors import MetafsError

DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"
_SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Store:
    uri: str
    database: Path | None  # where the store is a local SQLite file

    @classmethod
    def at(cls, database: Path, options: str = "") -> Self:
        uri = _SQLITE + quote(database.absolute().as_posix(), safe="/:")
        return cls(f"{uri}?{options}" if options else uri, database.absolute())

    @classmethod
    def current(cls) -> Self:
        """`MLFLOW_TRACKING_URI`, or outputs/mlflow.db under the working directory."""
        uri = os.environ.get("MLFLOW_TRACKING_URI")
        if not uri:
            return cls.at(Path("outputs", DATABASE))
        if not uri.startswith(_SQLITE):
            return cls(uri, None)
        path, _, options = uri.removeprefix(_SQLITE).partition("?")
        return cls.at(Path(unquote(path)), options)

    def __str__(self) -> str:
        return str(self.database or _without_passwords(self.uri))

    @property
    def artifacts(self) -> Path | None:
        """None where the server decides."""
        return self.database and self.database.with_name(ARTIFACTS)

    def lock(self) -> FileLock:
        """Held for each write, so that two commands never create the same thing twice."""
        folder = self.database.parent if self.database else Path("outputs")
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / ".mlflow.lock")


def configure_mlflow() -> None:
    """Call before MLflow is imported or started."""
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_DISABLE_AGENT_HINT="1")
    os.environ.update(MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT="true", MLFLOW_ENABLE_ASYNC_LOGGING="false")
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    # By default MLflow retries an absent server for minutes.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "15")


def plain_cause(error: Exception) -> str:
    """A failure of tracking on one line."""
    if isinstance(error, MetafsError):
        return str(error)
    return _without_passwords(" ".join(f"{type(error).__name__}: {error}".split()))[:300]


def _without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
