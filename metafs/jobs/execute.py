"""Runs one job and writes its folder."""

from metafs.errors import MetafsError
from metafs.jobs.job import Job, fingerprint
from metafs.results.result import Result
from metafs.search.recipe import Recipe
from metafs.task.task import Task
from metafs.validation.progress import Progress
from metafs.validation.resampling import Resampling
from metafs.validation.run import run


def execute(job: Job, task: Task, n_jobs: int, progress: Progress) -> Result:
    """The result, once it is saved."""
    config = job.config
    mark = fingerprint(config, task.checksum)
    if job.fingerprint not in (None, mark):
        raise MetafsError("The data or the code changed after the sweep began. Run the sweep again.")
    result = run(task, Recipe.from_config(config), Resampling.from_values(config["validation"]), n_jobs, progress)
    result.name, result.sweep, result.config, result.fingerprint = job.name, job.sweep, config, mark
    if job.is_finished():  # by another sweep in the same folder, which has also logged it
        return result
    for notice in result.save(job.folder):
        progress.say(notice)
    return result
