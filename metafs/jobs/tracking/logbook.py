"""Logs finished run folders to MLflow. Logging one again adds nothing, and completes it if it was cut short."""

import os
import uuid
from datetime import datetime
from itertools import count
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.utils.file_utils import local_file_uri_to_path

from metafs.jobs.tracking import entry
from metafs.jobs.tracking.store import Store
from metafs.results.folder import FILES, RESULT, read_result

_ID = "metafs.id"
# Without this tag the UI opens an experiment in its view for language models.
_KIND = {"mlflow.experimentKind": "custom_model_development"}


class Logbook:
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, store.lock()
        with self._lock:
            store.prepare()
            self.client = MlflowClient(store.uri)
            self.client.search_experiments(max_results=1)  # an absent server fails here, once
        self._experiments: dict[str, str] = {}

    def log(self, folder: Path) -> bool:
        """Whether the store lacked any of this run."""
        result = read_result(folder)
        started = int(datetime.fromisoformat(result["created"]).timestamp() * 1000)
        ended = started + int(result["seconds"] * 1000)
        identity = uuid.UUID(result["id"]).hex
        with self._lock:
            experiment = self._experiment(os.environ.get("MLFLOW_EXPERIMENT_NAME") or result["sweep"] or "metafs")
            found = self.client.search_runs([experiment], f"tags.`{_ID}` = '{identity}'", ViewType.ALL, max_results=1)
            if found and _needs_nothing(found[0]):
                return False
            tags = {_ID: identity, "folder": str(folder), **entry.tags(result)}
            run = (found[0] if found else self.client.create_run(experiment, started, tags, result["name"])).info
            # Fixed timestamps let MLflow recognise the points that it already has.
            metrics = [Metric(name, value, ended, step) for name, value, step in entry.metrics(result)]
            self.client.log_batch(run.run_id, metrics, [Param(*item) for item in entry.parameters(result).items()])
            for name in FILES:
                if (folder / name).exists():
                    self.client.log_artifact(run.run_id, str(folder / name))
            self.client.set_terminated(run.run_id, "FINISHED", ended)
        return True

    def _experiment(self, name: str) -> str:
        """A deleted experiment keeps its name and refuses runs, so its successor gets a number."""
        names = (name if number == 1 else f"{name} ({number})" for number in count(1))
        while name not in self._experiments:
            candidate = next(names)
            found = self.client.get_experiment_by_name(candidate)
            if found is None:
                self._experiments[name] = self._create_experiment(candidate)
            elif found.lifecycle_stage == "active":
                self._experiments[name] = found.experiment_id
        return self._experiments[name]

    def _create_experiment(self, name: str) -> str:
        location = (self.store.artifacts / uuid.uuid4().hex[:8]).as_uri() if self.store.artifacts else None
        try:
            return self.client.create_experiment(name, location, _KIND)
        except MlflowException:
            # Another machine, which the lock does not reach, may have been first.
            if (found := self.client.get_experiment_by_name(name)) is None:
                raise
            return found.experiment_id


def _needs_nothing(run: Run) -> bool:
    info = run.info
    if info.lifecycle_stage == "deleted":
        return True
    lost = (
        info.artifact_uri.startswith("file:") and not Path(local_file_uri_to_path(info.artifact_uri), RESULT).exists()
    )
    return info.status == "FINISHED" and not lost
