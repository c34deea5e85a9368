"""The task that a config names."""

from typing import TYPE_CHECKING

import metafs.data
from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.job import data_keys

if TYPE_CHECKING:
    from metafs.task.task import Task


def load_task(config: Config) -> "Task":
    from metafs.task.task import Task  # late, so that a sweep's workers start before pandas is imported

    keys = data_keys(config)
    source = keys.pop("dataset")
    if source is None:
        raise MetafsError("Name the data with dataset=: a catalogue name, a GEO accession or a path.")
    return Task.of(metafs.data.load(source, **keys))
