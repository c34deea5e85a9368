"""Searches side by side on threads. Compiled scorers release the GIL, and threads cost nothing to start."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

from metafs.search.training import Training

Item = TypeVar("Item")
Result = TypeVar("Result")
Advance = Callable[[int], None]

_LARGE_MATRIX = 20_000_000  # values
_SPARE_BYTES_A_VALUE, _SPARE_BYTES = 4, 100_000_000
_GENES_OF_A_LARGE_MODEL = 1000


def affordable_workers(training: Training, n_jobs: int | None) -> int:
    """As many as were asked for. On a large matrix, no more than fit into half of its size again."""
    X, asked = training.task.data.X, effective_n_jobs(n_jobs)
    if X.size < _LARGE_MATRIX:
        return asked
    # What a worker holds at its peak, as benchmarks/large_cohorts.py measures it.
    width = len(training.columns) if training.distillation is None else _GENES_OF_A_LARGE_MODEL
    each = 8 * (12 * len(training.task) * width + 50 * X.shape[1])
    spare = _SPARE_BYTES + _SPARE_BYTES_A_VALUE * X.size
    return max(1, min(asked, spare // each - 1))  # the training on all samples is kept meanwhile


def map_searches(
    work: Callable[[Item, Advance], Result], items: Iterable[Item], n_jobs: int | None, advance: Advance
) -> list[Result]:
    """`work` on each item, in order. After a failure or Ctrl-C, running searches stop at their next batch."""
    stopping = threading.Event()

    def advance_or_stop(evaluations: int) -> None:
        if stopping.is_set():
            raise CancelledError
        advance(evaluations)

    threads = effective_n_jobs(n_jobs)
    if threads == 1:
        return [work(item, advance) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(lambda item: work(item, advance_or_stop), items))
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
