"""The task that a config names."""

from typing import TYPE_CHECKING, Any

import metafs.data
from metafs.data.keys import DataKeys
from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.job import source_of
from metafs.jobs.keys import pick
from metafs.task.keys import TaskKeys

if TYPE_CHECKING:
    from metafs.task.task import Task


def load_task(config: Config, in_memory: Any = None) -> "Task":
    """`in_memory` is a DataFrame, an AnnData or a Dataset, for a config that names no data."""
    from metafs.task.task import Task  # late, so that a sweep's workers start before pandas is imported

    if in_memory is None and not source_of(config):
        raise MetafsError("Name the data with dataset=: a catalogue name, a GEO accession or a path.")
    reading = pick(DataKeys, config)
    source = reading.pop("dataset") or in_memory
    data = source if isinstance(source, metafs.data.Dataset) else metafs.data.load(source, **reading)
    return Task.of(data, TaskKeys.from_values(pick(TaskKeys, config)))
