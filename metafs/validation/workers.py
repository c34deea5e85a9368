"""Searches side by side on threads. Compiled scorers release the GIL, and threads cost nothing to start."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

Item = TypeVar("Item")
Result = TypeVar("Result")
Advance = Callable[[int], None]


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
