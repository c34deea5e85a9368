"""The data that a config names."""

from typing import TYPE_CHECKING

import metafs.data
from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.job import data_keys

if TYPE_CHECKING:
    from metafs.data import Dataset


def load_data(config: Config) -> "Dataset":
    keys = data_keys(config)
    if keys["dataset"] is None:
        raise MetafsError("Name the data with dataset=: a catalogue name, a GEO accession or a path.")
    return metafs.data.load(keys.pop("dataset"), **keys).for_search()
