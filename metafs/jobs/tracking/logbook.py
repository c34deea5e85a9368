"""Logs finished run folders to MLflow. Logging one again adds nothing, and completes it if it was cut short."""

import json
import os
import uuid
from itertools import count
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.utils.file_utils import local_file_uri_to_path

from metafs.jobs.tracking.database import open_store
from metafs.jobs.tracking.entry import Entry
from metafs.jobs.tracking.store import Store

_ID = "metafs.id"
_REPLACED = "replaced"
_EXPERIMENTS_IN_A_QUERY = 500  # databases limit the values in one
# Without this tag the UI opens an experiment in its view for language models.
_KIND = {"mlflow.experimentKind": "custom_model_development"}


class Logbook:
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, store.lock()
        with self._lock:
            self.client = open_store(store)
            self._searched = self._active_experiments()  # an absent server fails here, once
        self._experiments: dict[str, str] = {}

    def log(self, entry: Entry) -> bool:
        """Whether the store lacked any of this run."""
        with self._lock:
            run = self.find(entry.id) or self._create_run(entry)
            if _needs_nothing(run):
                return False
            run_id = run.info.run_id
            # Fixed timestamps let MLflow recognise the points that it already has.
            metrics = [Metric(name, value, entry.ended, step) for name, value, step in entry.metrics]
            self.client.log_batch(run_id, metrics, [Param(*item) for item in entry.parameters.items()])
            self.client.log_inputs(run_id, [_dataset(entry)])
            for file in entry.files:
                self.client.log_artifact(run_id, file)
            for identity, folder in entry.replaced.items():
                self._mark_replaced(identity, folder)
            self.client.set_terminated(run_id, "FINISHED", entry.ended)
        return True

    def find(self, identity: str) -> Run | None:
        """The run of this `Entry.id`, whichever experiment it is in."""
        for start in range(0, len(self._searched), _EXPERIMENTS_IN_A_QUERY):
            experiments = self._searched[start : start + _EXPERIMENTS_IN_A_QUERY]
            if found := self.client.search_runs(experiments, f"tags.`{_ID}` = '{identity}'", ViewType.ALL, 1):
                return found[0]
        return None

    def latest(self) -> Run | None:
        return next(iter(self.client.search_runs(self._searched[:_EXPERIMENTS_IN_A_QUERY], max_results=1)), None)

    def _create_run(self, entry: Entry) -> Run:
        experiment = self._experiment(os.environ.get("MLFLOW_EXPERIMENT_NAME") or entry.sweep or "metafs")
        if experiment not in self._searched:
            # Another command may have made it, and logged this run there, since this one began.
            self._searched.insert(0, experiment)
            if found := self.find(entry.id):
                return found
        return self.client.create_run(experiment, entry.started, {_ID: entry.id, **entry.tags}, entry.name)

    def _mark_replaced(self, identity: str, folder: str) -> None:
        """It must not pass for a part of the same sweep as the run that took its place."""
        run = self.find(identity)
        if run and run.info.lifecycle_stage == "active" and _REPLACED not in run.data.tags:
            self.client.update_run(run.info.run_id, name=f"(replaced) {run.info.run_name}")
            self.client.set_tag(run.info.run_id, "folder", folder)
            self.client.set_tag(run.info.run_id, _REPLACED, "true")

    def _active_experiments(self) -> list[str]:
        page = self.client.search_experiments()
        experiments = list(page)
        while page.token:
            page = self.client.search_experiments(page_token=page.token)
            experiments += page
        return [experiment.experiment_id for experiment in experiments]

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


def _dataset(entry: Entry) -> DatasetInput:
    """For the Dataset column of MLflow's table."""
    source = json.dumps({"uri": entry.tags["data.source"]})
    return DatasetInput(Dataset(entry.parameters["dataset"][:500], entry.tags["data.checksum"][:8], "local", source))


def _needs_nothing(run: Run) -> bool:
    info = run.info
    if info.lifecycle_stage == "deleted":
        return True
    is_local = info.artifact_uri.startswith("file:")
    files_are_lost = is_local and not Path(local_file_uri_to_path(info.artifact_uri), "result.json").exists()
    return info.status == "FINISHED" and not files_are_lost
