"""Hands jobs to a Hydra launcher, such as submitit's for SLURM. They report back through the sweep's folder."""

import json
import logging
import os
import subprocess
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
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from metafs.cli.config.composer import Composer
from metafs.files import write_whole
from metafs.jobs.job import Job
from metafs.jobs.sweep.pool import Outcome, Pool

_SECONDS_BETWEEN_QUEUE_CHECKS = 10


class Launch:
    def __init__(self, composer: Composer, folder: Path) -> None:
        self.name = f"metafs-{uuid.uuid4().hex[:8]}"
        self.mailbox = folder / ".launcher" / self.name
        self.config = composer.compose(
            (
                f"hydra.sweep.dir={QuotedString(str(folder), Quote.single).with_quotes()}",
                f"hydra.sweep.subdir=.launcher/{self.name}",
                f"hydra.job.name={self.name}",
                "hydra.output_subdir=null",
                "hydra/job_logging=disabled",
            )
        )
        self.on_slurm = self.config.hydra.launcher._target_.endswith("SlurmLauncher")
        self.errors: list[str] = []

    def run(self, jobs: Sequence[Job], say: Callable[[str], None]) -> Iterator[Outcome]:
        """Each job as it ends."""
        self.mailbox.mkdir(parents=True)
        waiting = dict(enumerate(jobs))
        for number, job in waiting.items():
            write_whole(self.mailbox / f"{number}.job", json.dumps(asdict(job), default=str))
        if self.on_slurm:
            say(f"Submitting to SLURM as {self.config.hydra.launcher.name}. The jobs go on if this command is stopped.")
        launching = threading.Thread(target=self._launch, args=(len(jobs),), daemon=True)
        launching.start()
        for _ in self._while_running(launching):
            for path in self.mailbox.glob("*.ended"):
                if int(path.stem) in waiting:
                    yield waiting.pop(int(path.stem)), path.read_text("utf-8") or None
            if not waiting:
                launching.join(_SECONDS_BETWEEN_QUEUE_CHECKS)
                return
        lost = " ".join(["It ended without a result: cancelled, or out of time or memory.", *self.errors])
        yield from ((job, lost) for job in waiting.values())

    def _launch(self, count: int) -> None:
        logging.disable(logging.WARNING)  # submitit warns at every poll of a cluster that keeps no accounts
        try:
            loader = GlobalHydra.instance().config_loader()
            launcher = Plugins.instance().instantiate_launcher(
                hydra_context=HydraContext(config_loader=loader, callbacks=Callbacks(self.config)),
                task_function=partial(_run_launched, self.mailbox),
                config=self.config,
            )
            launcher.launch([[f"+job={number}"] for number in range(count)], initial_job_idx=0)
        except Exception as error:
            self.errors.append(f"The launcher said: {' '.join(str(error).split())[:400]}")

    def _while_running(self, launching: threading.Thread) -> Iterator[None]:
        """SLURM's queue has the last word: submitit gives up at the first lost job, or never hears of it."""
        checked, seen = 0.0, False
        while self.on_slurm or launching.is_alive():
            yield
            time.sleep(0.5)
            if self.on_slurm and time.monotonic() - checked > _SECONDS_BETWEEN_QUEUE_CHECKS:
                submitted = seen or not launching.is_alive()
                checked, queued = time.monotonic(), self._queued()
                seen = seen or bool(queued)
                if (submitted and queued is False) or (queued is None and not seen and not launching.is_alive()):
                    break
        yield

    def _queued(self) -> bool | None:
        """None if SLURM does not answer."""
        command = ["squeue", "--noheader", f"--name={self.config.hydra.launcher.name}"]
        try:
            return bool(subprocess.run(command, capture_output=True, check=True).stdout.strip())
        except (OSError, subprocess.CalledProcessError):
            return None


def _run_launched(mailbox: Path, config: DictConfig) -> None:
    """On the node. It writes the run folder and never touches MLflow."""
    job = Job(**json.loads((mailbox / f"{config.job}.job").read_bytes()))
    with closing(Pool(cores=int(os.environ.get("SLURM_CPUS_PER_TASK", 1)), jobs=1)) as pool:
        [(_, failure)] = pool.run([job], print)
    write_whole(mailbox / f"{config.job}.ended", failure or "")
