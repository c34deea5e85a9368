"""Hands jobs to a Hydra launcher, such as submitit's for SLURM. They report back through the sweep's folder."""

import json
import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from metafs.files import write_whole
from metafs.jobs.job import Job
from metafs.jobs.sweep import slurm
from metafs.jobs.sweep.pool import Ended, Pool

_SECONDS_BETWEEN_QUEUE_CHECKS = 10
_SECONDS_FOR_FILES_TO_SHOW = 90  # NFS may show a folder as it was a minute ago


class Launcher:
    """`compose` gives Hydra's config, with the user's launcher and the sweep's folder, for some further overrides."""

    def __init__(self, compose: Callable[[tuple[str, ...]], DictConfig], folder: Path) -> None:
        self.compose, self.folder = compose, folder
        self.on_slurm = compose(()).hydra.launcher._target_.endswith("SlurmLauncher")

    def run(self, jobs: Sequence[Job], say: Callable[[str], None]) -> Iterator[Ended]:
        """Each job as it ends. Arrays go out one after another, as clusters also limit the jobs in the queue."""
        size = slurm.largest_array() if self.on_slurm else len(jobs)
        if len(jobs) > size:
            say(f"SLURM takes {size:,} jobs in an array. Keep this command running: it submits the arrays in turn.")
        for start in range(0, len(jobs), size):
            array = _Array(self, jobs[start : start + size])
            if self.on_slurm:
                say(f"Submitting to SLURM as {array.name}. These jobs go on if this command is stopped.")
            yield from array.run()


class _Array:
    """Jobs that are launched together."""

    def __init__(self, launcher: Launcher, jobs: Sequence[Job]) -> None:
        unique = f"metafs-{uuid.uuid4().hex[:8]}"
        self.config = launcher.compose(
            (
                f"hydra.sweep.subdir=.launcher/{unique}",
                f"hydra.job.name={unique}",
                "hydra.output_subdir=null",
                "hydra/job_logging=disabled",
            )
        )
        self.on_slurm = launcher.on_slurm
        self.name = self.config.hydra.launcher.name if self.on_slurm else unique
        self.mailbox = launcher.folder / ".launcher" / unique
        self.size = len(jobs)
        self.waiting = dict(enumerate(jobs))
        self.errors: list[str] = []

    def run(self) -> Iterator[Ended]:
        self.mailbox.mkdir(parents=True)
        for number, job in self.waiting.items():
            write_whole(self.mailbox / f"{number}.job", json.dumps(asdict(job), default=str))
        launching = threading.Thread(target=self._launch, daemon=True)
        launching.start()
        is_running = slurm.Queue(self.name, launching.is_alive).holds_tasks if self.on_slurm else launching.is_alive
        next_check = 0.0
        while self.waiting:
            time.sleep(0.5)
            yield from self._newly_ended()
            if time.monotonic() > next_check:
                if not is_running():
                    break
                next_check = time.monotonic() + _SECONDS_BETWEEN_QUEUE_CHECKS
        yield from self._newly_ended()
        deadline = time.monotonic() + _SECONDS_FOR_FILES_TO_SHOW
        while self._files_are_late() and time.monotonic() < deadline:
            time.sleep(2)
            yield from self._newly_ended()
        if not self.waiting:
            launching.join(_SECONDS_BETWEEN_QUEUE_CHECKS)
        lost = " ".join(["It ended without a result: cancelled, or out of time or memory.", *self.errors])
        for job in self.waiting.values():
            yield Ended(job, None if job.is_finished() else lost)

    def _newly_ended(self) -> Iterator[Ended]:
        for path in self.mailbox.glob("*.ended"):
            if job := self.waiting.get(int(path.stem)):
                failure = path.read_text("utf-8") or None
                if failure or job.is_finished():
                    del self.waiting[int(path.stem)]
                    yield Ended(job, failure)

    def _files_are_late(self) -> bool:
        """Whether SLURM saw more tasks complete than have been heard from."""
        if not (self.waiting and self.on_slurm):
            return False
        return slurm.completed_tasks(self.name) > self.size - len(self.waiting)

    def _launch(self) -> None:
        logging.disable(logging.WARNING)  # submitit warns at every poll of a cluster that keeps no accounts
        try:
            loader = GlobalHydra.instance().config_loader()
            launcher = Plugins.instance().instantiate_launcher(
                hydra_context=HydraContext(config_loader=loader, callbacks=Callbacks(self.config)),
                task_function=partial(_run_launched, self.mailbox),
                config=self.config,
            )
            launcher.launch([[f"+job={number}"] for number in range(self.size)], initial_job_idx=0)
        except Exception as error:
            self.errors.append(f"The launcher said: {' '.join(str(error).split())[:400]}")


def _run_launched(mailbox: Path, config: DictConfig) -> None:
    """On the node. It writes the run folder and never touches MLflow."""
    job = Job(**json.loads((mailbox / f"{config.job}.job").read_bytes()))
    with closing(Pool(cores=int(os.environ.get("SLURM_CPUS_PER_TASK", 1)), jobs=1)) as pool:
        [ended] = pool.run([job], print)
    write_whole(mailbox / f"{config.job}.ended", ended.failure or "")
