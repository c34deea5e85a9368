"""A job: its config, its name, and what decides whether an earlier result can stand for it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from metafs.data.keys import DataKeys
from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.keys import PRESETS, pick
from metafs.registry import KINDS
from metafs.results.result import read_result
from metafs.results.versions import versions
from metafs.task.keys import TaskKeys

_ALWAYS_NAMED = ("optimizer", "classifier", "dataset", "cohorts", "study", "n_jobs")


@dataclass(frozen=True)
class Job:
    config: Config
    name: str
    folder: str
    sweep: str | None = None
    fingerprint: str | None = None  # what the sweep expects, from the data as it was at the start

    def is_finished(self) -> bool:
        """Whether this is a sweep's job, and its folder holds its very result."""
        try:
            return bool(self.fingerprint) and read_result(Path(self.folder)).fingerprint == self.fingerprint
        except MetafsError:
            return False


def job_name(config: Config, chosen: Mapping[str, Any]) -> str:
    """The method and the data, then the other keys that were typed."""
    words = [config["optimizer"]["name"], config["classifier"]["name"], _last_parts(source_of(config))]
    for key, value in chosen.items():
        if key not in _ALWAYS_NAMED and value is not None:
            shown = _last_parts(value)
            words.append(shown if key == "experiment" else f"{key.rpartition('.')[2]}={shown}")
    return " ".join(words)


def source_of(config: Config) -> str | list[str] | None:
    """What the config names as its data. None if that came from memory."""
    return config.get("cohorts") or config.get("dataset")


def _last_parts(value: Any) -> str:
    """Paths without their folders."""
    values = value if isinstance(value, list) else [value]
    return ",".join(Path(str(one)).name for one in values)


def task_keys(config: Config) -> str:
    """All that `load_task` reads of a config, as JSON: jobs for which this is equal have the same task."""
    return json.dumps(pick(DataKeys, config) | pick(TaskKeys, config))


def settings_digest(config: Config) -> str:
    """Equal for equal settings, whichever preset they came from."""
    return _digest({key: value for key, value in config.items() if key not in PRESETS})


def fingerprint(config: Config, checksum: str) -> str:
    """Changes with the settings, the data, and the code of metafs, its libraries and the four plugins."""
    return _digest([settings_digest(config), checksum, versions(plugin_names(config))])


def plugin_names(config: Config) -> dict[str, str]:
    return {kind: config[kind]["name"] for kind in KINDS}


def _digest(values: object) -> str:
    return sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]
