"""Runs jobs in worker processes on this machine. A crash costs one job, and its worker is replaced."""

import queue
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import TypeAlias

from metafs.jobs.child import Child
from metafs.jobs.job import Job

Outcome: TypeAlias = tuple[Job, str | None]  # with the failure, if any: its cause, then any traceback

_WORKER = "metafs.jobs.sweep.worker"


class Pool:
    def __init__(self, cores: int, jobs: int) -> None:
        self.cores, self._closed = cores, False
        self._workers = [Child(_WORKER) for _ in range(min(cores, jobs))]

    def run(self, jobs: Sequence[Job], say: Callable[[str], None]) -> Iterator[Outcome]:
        """Each job as it ends."""
        waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        ended: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        for job in jobs:
            waiting.put(job)
        busy = min(len(self._workers), len(jobs))

        def serve(slot: int) -> None:
            with suppress(queue.Empty):
                while not self._closed:
                    job = waiting.get_nowait()
                    # With fewer jobs than cores, each job spreads its folds over its share of them.
                    ended.put((job, self._attempt(slot, job, self.cores // busy, say)))

        for slot in range(busy):
            threading.Thread(target=serve, args=(slot,), daemon=True).start()
        for _ in jobs:
            yield ended.get()

    def close(self) -> None:
        self._closed = True
        for worker in self._workers:
            worker.process.kill()
            worker.close()

    def _attempt(self, slot: int, job: Job, threads: int, say: Callable[[str], None]) -> str | None:
        if self._workers[slot].process.poll() is not None:
            try:
                self._workers[slot] = Child(_WORKER)
            except OSError as error:
                return f"No worker could start: {error}."
        worker = self._workers[slot]
        worker.send({"job": asdict(job), "threads": threads})
        for message in worker.messages():
            if "failure" in message:
                return message["failure"]
            say(message["say"])
        code = worker.close()
        return f"Its process died: {signal.strsignal(-code) if code < 0 else f'exit code {code}'}."
