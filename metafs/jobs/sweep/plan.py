"""Sorts a sweep's jobs into finished, pending and impossible ones, before any of them runs."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.job import Job, fingerprint, job_name, plugin_names, settings_digest, task_keys
from metafs.jobs.source import load_task
from metafs.registry import KINDS, registry
from metafs.results.result import RESULT, read_result
from metafs.results.saving import set_aside
from metafs.results.versions import versions

_DIGITS = 12  # of the settings' digest, at the end of a folder's name


@dataclass
class Plan:
    configs: dict[str, tuple[str, Config]] = field(default_factory=dict)  # by digest: the name and the config
    finished: list[Job] = field(default_factory=list)
    pending: list[Job] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # a job's name and the cause

    @property
    def causes(self) -> list[str]:
        """Of the failures, each once."""
        return list(dict.fromkeys(cause for _, cause in self.failures))

    def compose(self, choices: list[Config], config_of: Callable[[Config], Config]) -> None:
        """A mistyped setting refuses the whole sweep; a plugin that failed to load costs only its own jobs."""
        shared = {key for key in choices[0] if all(key in job and job[key] == choices[0][key] for job in choices)}
        for chosen in choices:
            try:
                config = config_of(chosen)
            except MetafsError as error:
                if not lacks_plugin(chosen):
                    raise
                self.failures.append((" ".join(f"{key}={value}" for key, value in chosen.items()), str(error)))
                continue
            name = job_name(config, {key: value for key, value in chosen.items() if key not in shared})
            self.configs.setdefault(settings_digest(config)[:_DIGITS], (name, config))

    def look_up(self, folder: Path, sweep: str, loaded: Callable[..., None]) -> None:
        """Load each dataset once for its checksum, and see which jobs the folder already holds."""
        existing = {path.name[-_DIGITS:]: path for path in folder.glob("[!.]*")}
        by_data: dict[str, list[str]] = {}
        for digest, (_, config) in self.configs.items():
            by_data.setdefault(task_keys(config), []).append(digest)
        for digests in by_data.values():
            try:
                task = load_task(self.configs[digests[0]][1])
            except (MetafsError, OSError) as error:
                self.failures += [(self.configs[digest][0], str(error)) for digest in digests]
                continue
            loaded(task)
            for digest in digests:
                name, config = self.configs[digest]
                readable = re.sub(r"[^\w.=]+", "-", name, flags=re.ASCII).strip("-.")[:100]
                place = existing.get(digest, folder / f"{readable}-{digest}")
                job = Job(config, name, str(place), sweep, fingerprint(config, task.checksum))
                (self.finished if job.is_finished() else self.pending).append(job)


def set_aside_outdated(folder: Path, plan: Plan) -> int:
    """Move away the results that the sweep's folder holds from other code or data, and return how many.

    This comes first, and covers jobs that this command does not name, so that the folder never holds a mixture.
    """
    finished = {Path(job.folder) for job in plan.finished}
    pending = {Path(job.folder) for job in plan.pending}
    held = [result.parent for result in folder.glob(f"[!.]*/{RESULT}") if result.parent not in finished]
    outdated = [run for run in held if run in pending or _is_job_of_other_code(run)]
    for run in outdated:
        set_aside(run)
    return len(outdated)


def _is_job_of_other_code(run: Path) -> bool:
    try:
        result = read_result(run)
        plugins = plugin_names(result.config)
        installed = {kind: name for kind, name in plugins.items() if name in registry().entries[kind]}
        return bool(result.sweep) and not versions(installed).items() <= result.versions.items()
    except MetafsError:
        return False


def lacks_plugin(chosen: Config) -> bool:
    """Whether a chosen plugin is defined twice, or may be one that failed to load."""
    found = [len(registry().entries[kind].get(str(chosen[kind]), ())) for kind in KINDS if kind in chosen]
    return max(found, default=1) > 1 or (0 in found and bool(registry().failures))
