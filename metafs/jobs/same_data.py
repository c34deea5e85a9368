"""Whether a repeat has the data of the stored run, which a later version may read differently."""

from pathlib import Path

from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.results.result import Result
from metafs.task.task import Task


def check_same_data(earlier: Result, folder: Path, config: Config, task: Task) -> list[str]:
    if earlier.dataset.checksum != task.checksum:
        raise MetafsError(f"{config['dataset']} no longer holds the data of that run: its checksum differs.")
    return []
