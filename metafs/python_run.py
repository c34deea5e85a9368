"""`metafs.run`: the command as one call."""

import os
from typing import Any

from metafs.cli.progress import ProgressBar
from metafs.data import Dataset, load
from metafs.jobs.config import Resources, config_from_keys, pick
from metafs.jobs.job import data_keys
from metafs.results.result import Result
from metafs.search.recipe import Recipe
from metafs.task.task import Task
from metafs.validation.progress import Progress
from metafs.validation.resampling import Resampling
from metafs.validation.run import run as run_task


def run(data: Any = None, /, *, progress: bool = True, **keys: Any) -> Result:
    """Select a panel, and judge the whole selection on held-out samples. Nothing is written until `result.save`.

    Args:
        data: a DataFrame, an AnnData, a path, a catalogue name, or what `metafs.load` returned.
        progress: whether to show a progress bar and notices.
        **keys: the command's keys, as in `label="diagnosis", optimizer="daco", max_genes=10`. A plugin or a section
            with parameters is a mapping, as in `optimizer={"name": "daco", "ants": 20}` or `validation={"folds": 3}`.
    """
    in_memory = data is not None and not isinstance(data, str | os.PathLike)
    if data is not None:
        keys["dataset"] = None if in_memory else data
    config = config_from_keys(keys)
    recipe, resampling = Recipe.from_config(config), Resampling.from_values(config["validation"])
    n_jobs = Resources.from_values(pick(Resources, keys)).n_jobs
    reading = data_keys(config)
    source = reading.pop("dataset")
    task = Task.of(data if isinstance(data, Dataset) else load(data if in_memory else source, **reading))
    with ProgressBar() as bar:
        result = run_task(task, recipe, resampling, n_jobs, bar if progress else Progress())
    result.config = config | recipe.as_config() | _without_tables(reading)
    return result


def _without_tables(reading: dict[str, Any]) -> dict[str, Any]:
    """A sheet that came from memory has no path to record."""
    return {key: value if isinstance(value, str | int | float | list) else None for key, value in reading.items()}
