"""`metafs.run`: the command as one call."""

import os
from collections.abc import Mapping
from typing import Any

from metafs.cli.progress import ProgressBar
from metafs.data import Dataset, load
from metafs.data.keys import SOURCES, DataKeys
from metafs.errors import MetafsError
from metafs.jobs.config import Config, config_from_keys
from metafs.jobs.keys import Resources, pick
from metafs.jobs.source import load_task
from metafs.results.result import Result
from metafs.search.recipe import Recipe
from metafs.validation.progress import Progress
from metafs.validation.resampling import Resampling
from metafs.validation.run import run as run_task


def run(data: Any = None, *, progress: bool = True, **keys: Any) -> Result:
    """Select a panel, and judge the whole selection on held-out samples. Nothing is written until `result.save`.

    Args:
        data: a DataFrame, an AnnData, a path, a catalogue name, or what `metafs.load` returned.
        progress: whether to show a progress bar and notices.
        **keys: the command's keys, as in `label="diagnosis", optimizer="daco", max_genes=10`. A plugin or a section
            with parameters is a mapping, as in `optimizer={"name": "daco", "ants": 20}` or `validation={"folds": 3}`.
    """
    if data is None and _are_in_memory(keys.get("cohorts")):
        data = load(**{key: keys.pop(key) for key in DataKeys.fields() if key in keys})
    if isinstance(data, Dataset) and data.cohorts is not None:
        keys.setdefault("validation", "cohorts")
    if data is not None:
        _check_keys_beside(data, keys)
        keys["dataset"] = data if isinstance(data, str | os.PathLike) else None
    config = config_from_keys(keys)
    recipe, resampling = Recipe.from_config(config), Resampling.from_values(config["validation"])
    n_jobs = Resources.from_values(pick(Resources, keys)).n_jobs
    task = load_task(config, data)
    with ProgressBar() as bar:
        result = run_task(task, recipe, resampling, n_jobs, bar if progress else Progress())
    # A sheet that came from memory has no path to record.
    tables = [key for key, value in config.items() if hasattr(value, "to_numpy")]
    result.config = config | recipe.as_config() | dict.fromkeys(tables)
    return result


def _are_in_memory(cohorts: Any) -> bool:
    if isinstance(cohorts, list | tuple):
        return not all(isinstance(source, str | os.PathLike) for source in cohorts)
    return isinstance(cohorts, Mapping)


def _check_keys_beside(data: Any, keys: Config) -> None:
    for key in DataKeys.fields():
        if key in SOURCES and keys.get(key) is not None:
            raise MetafsError(f"The data is given twice: as the first argument, and as {key}=.")
        if isinstance(data, Dataset) and keys.get(key) is not None:
            raise MetafsError(f"The data is already read, so give {key}= to metafs.load.")
