"""Logs finished run folders to MLflow. Logging one again adds nothing, and completes it if it was cut short."""

import json
import os
import uuid
from datetime import datetime
from itertools import count
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.utils.file_utils import local_file_uri_to_path

from metafs.jobs.tracking import entry
from metafs.jobs.tracking.database import open_store
from metafs.jobs.tracking.store import Store
from metafs.results.folder import FILES
from metafs.results.result import RESULT, Result, read_result
from metafs.results.saving import earlier_runs

_ID = "metafs.id"
_REPLACED = "replaced"
# Without this tag the UI opens an experiment in its view for language models.
_KIND = {"mlflow.experimentKind": "custom_model_development"}


class Logbook:
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, store.lock()
        with self._lock:
            self.client = open_store(store)
            self._searched = self._active_experiments()  # an absent server fails here, once
        self._experiments: dict[str, str] = {}

    def log(self, folder: Path) -> bool:
        """Whether the store lacked any of this run."""
        result = read_result(folder)
        started = int(datetime.fromisoformat(result.created).timestamp() * 1000)
        ended = started + int(result.seconds * 1000)
        with self._lock:
            found = self.find(result.id)
            if found is None:
                experiment = self._experiment(os.environ.get("MLFLOW_EXPERIMENT_NAME") or result.sweep or "metafs")
                # Another command may have made the experiment, and logged the run in it, since this one began.
                found = self.find(result.id) if self._watch(experiment) else None
            if found and _needs_nothing(found):
                return False
            tags = {_ID: result.id, "folder": str(folder), **entry.tags(result)}
            run_id = (found or self.client.create_run(experiment, started, tags, entry.name(result))).info.run_id
            # Fixed timestamps let MLflow recognise the points that it already has.
            metrics = [Metric(name, value, ended, step) for name, value, step in entry.metrics(result)]
            self.client.log_batch(run_id, metrics, [Param(*item) for item in entry.parameters(result).items()])
            self.client.log_inputs(run_id, [_dataset(result)])
            for name in FILES:
                if (folder / name).exists():
                    self.client.log_artifact(run_id, str(folder / name))
            self._mark_replaced(folder)
            self.client.set_terminated(run_id, "FINISHED", ended)
        return True

    def find(self, identity: str) -> Run | None:
        """The run with this `id` in result.json, whichever experiment it is in."""
        condition = f"tags.`{_ID}` = '{uuid.UUID(identity).hex}'"
        for start in range(0, len(self._searched), 500):  # databases limit the values in one query
            if found := self.client.search_runs(self._searched[start : start + 500], condition, ViewType.ALL, 1):
                return found[0]
        return None

    def latest(self) -> Run | None:
        return next(iter(self.client.search_runs(self._searched[:500], max_results=1)), None)

    def _mark_replaced(self, folder: Path) -> None:
        """Results that this one took the place of must not pass for a part of the same sweep."""
        for earlier in earlier_runs(folder):
            try:
                run = self.find(read_result(earlier).id)
            except ValueError:  # a damaged result, which is why it was replaced
                continue
            if run and run.info.lifecycle_stage == "active" and _REPLACED not in run.data.tags:
                self.client.update_run(run.info.run_id, name=f"(replaced) {run.info.run_name}")
                self.client.set_tag(run.info.run_id, "folder", str(earlier))
                self.client.set_tag(run.info.run_id, _REPLACED, "true")

    def _active_experiments(self) -> list[str]:
        page = self.client.search_experiments()
        experiments = list(page)
        while page.token:
            page = self.client.search_experiments(page_token=page.token)
            experiments += page
        return [experiment.experiment_id for experiment in experiments]

    def _watch(self, experiment: str) -> bool:
        """Adds the experiment to those searched. False if it was among them."""
        if experiment in self._searched:
            return False
        self._searched.insert(0, experiment)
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


def _dataset(result: Result) -> DatasetInput:
    """For the Dataset column of MLflow's table."""
    name, checksum = result.dataset.name, result.dataset.checksum
    source = json.dumps({"uri": entry.source(result)})
    return DatasetInput(Dataset(name[:500], checksum[:8], "local", source))


def _needs_nothing(run: Run) -> bool:
    info = run.info
    if info.lifecycle_stage == "deleted":
        return True
    lost = (
        info.artifact_uri.startswith("file:") and not Path(local_file_uri_to_path(info.artifact_uri), RESULT).exists()
    )
    return info.status == "FINISHED" and not lost
