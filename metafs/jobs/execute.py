"""Runs one job and writes its folder."""

import json
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from numba.core import event

from metafs.data.dataset import Dataset
from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.job import Job, fingerprint, plugin_names
from metafs.results.convergence import convergence_png
from metafs.results.folder import FORMAT, RESULT
from metafs.results.panel import PANEL, panel_text
from metafs.results.result import describe
from metafs.results.saving import save_run
from metafs.results.tables import panel_csv, predictions_csv
from metafs.results.versions import versions
from metafs.search.recipe import Recipe, Validation
from metafs.validation.run import Progress, analyse


def execute(job: Job, data: Dataset, n_jobs: int, progress: Progress) -> dict[str, Any]:
    """The result, once it is saved."""
    config, mark = job.config, fingerprint(job.config, data.checksum)
    if job.fingerprint not in (None, mark):
        raise MetafsError("The data or a plugin changed after the sweep began. Run the sweep again.")
    created, started = datetime.now(UTC), time.perf_counter()
    recipe, validation = Recipe.from_config(config), Validation.from_values(config["validation"])
    with event.install_listener("numba:compile", _CompileNotice(progress.say)):
        analysis = analyse(recipe, validation, data.X, data.y, data.groups, n_jobs, progress)
    result = {
        "format": FORMAT,
        "id": uuid.uuid4().hex,
        "name": job.name,
        "sweep": job.sweep,
        "created": created.isoformat(timespec="milliseconds"),
        "seconds": round(time.perf_counter() - started, 3),
        "fingerprint": mark,
        "config": config,
        "versions": versions(plugin_names(config)),
        **describe(analysis, data),
    }
    files: dict[str, str | bytes] = {
        "panel.csv": panel_csv(result),
        "convergence.png": convergence_png(result),
        PANEL: panel_text(analysis, data, config),
        RESULT: _json(result),
    }
    if result["folds"]:
        files["predictions.csv"] = predictions_csv(result, data.samples.tolist())
    if job.is_finished():  # by another sweep in the same folder, which has also logged it
        return result
    for notice in save_run(Path(job.folder), files):
        progress.say(notice)
    return result


def _json(result: Config) -> str:
    """A line for each field: indenting the curves would triple the file."""
    fields = (f"{json.dumps(key)}: {json.dumps(value, default=str)}" for key, value in result.items())
    return "{\n  " + ",\n  ".join(fields) + "\n}\n"


class _CompileNotice(event.Listener):
    def __init__(self, say: Callable[[str], None]) -> None:
        self.say, self.said = say, False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            self.say("Compiling for this machine. This happens once; later runs start at full speed.")

    def on_end(self, _: event.Event) -> None:
        pass
