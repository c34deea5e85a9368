"""Runs jobs in worker processes on this machine. A crash costs one job, and its worker is replaced."""

import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from typing import NamedTuple

from metafs.jobs.child import Child
from metafs.jobs.job import Job

_WORKER = "metafs.jobs.sweep.worker"


class Ended(NamedTuple):
    job: Job
    failure: str | None  # its cause on the first line, then any traceback


class Pool:
    """The workers start at once, and import their libraries while the sweep is still being planned."""

    def __init__(self, cores: int, jobs: int) -> None:
        self._cores = cores
        self._workers = [Child(_WORKER) for _ in range(min(cores, jobs))]
        self._threads = ThreadPoolExecutor(len(self._workers))
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def run(self, jobs: Sequence[Job], say: Callable[[str], None]) -> Iterator[Ended]:
        """Each job as it ends. With fewer jobs than cores, a job spreads its folds over its share of them."""
        share = max(self._cores // len(jobs), 1)
        for attempt in as_completed([self._threads.submit(self._attempt, job, share, say) for job in jobs]):
            yield attempt.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.process.kill()
            worker.close()

    def _attempt(self, job: Job, n_jobs: int, say: Callable[[str], None]) -> Ended:
        worker = self._idle.get()
        try:
            if worker.process.poll() is not None:
                worker = Child(_WORKER)
                self._workers.append(worker)
            return Ended(job, worker.ask({"job": asdict(job), "n_jobs": n_jobs}, say))
        except ChildProcessError as death:
            return Ended(job, f"Its process died: {death}.")
        except OSError as error:
            return Ended(job, f"No worker could start: {error}.")
        finally:
            self._idle.put(worker)
