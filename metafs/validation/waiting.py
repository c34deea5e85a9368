"""Tells the user why a run will take long, before it does."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from joblib import effective_n_jobs
from numba.core import event

from metafs.search.training import Training
from metafs.validation.progress import Progress
from metafs.wording import duration

_TYPICAL_SIZE = 20
_LONG, _LONG_ENOUGH_TO_JUDGE = 60, 3  # seconds


class _CompileNotice(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self.progress, self.said = progress, False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            self.progress.say("Compiling for this machine. This happens once; later runs start at full speed.")

    def on_end(self, _: event.Event) -> None:
        pass


class Clock(event.Listener):
    """Stands still while Numba compiles, or loads what it compiled before."""

    def __init__(self) -> None:
        self._lock, self._compilers = threading.Lock(), 0
        self._before, self._since = 0.0, time.perf_counter()

    @property
    def seconds(self) -> float:
        with self._lock:
            return self._before if self._compilers else self._before + time.perf_counter() - self._since

    def on_start(self, _: event.Event) -> None:
        with self._lock:
            if not self._compilers:
                self._before += time.perf_counter() - self._since
            self._compilers += 1

    def on_end(self, _: event.Event) -> None:
        with self._lock:
            self._compilers -= 1
            self._since = time.perf_counter()


class Forecast(Progress):
    """Passes progress on. From the pace of the first seconds, it says once that a run will take over a minute."""

    def __init__(self, progress: Progress, clock: Clock, training_sets: int, workers: int) -> None:
        self.progress, self.clock, self.said = progress, clock, False
        self._rounds = 1 + math.ceil(training_sets / workers)  # all samples come first, and alone
        self._first_training: float | None = None
        self._evaluations, self._spent = 0, 0

    def begin(self, evaluations: int) -> None:
        self._evaluations, self._first_training = evaluations, self.clock.seconds
        self.progress.begin(evaluations)

    def advance(self, evaluations: int) -> None:
        self._spent += evaluations
        self.progress.advance(evaluations)

    def say(self, message: str) -> None:
        self.progress.say(message)

    def check(self) -> None:
        seconds, first = self.clock.seconds, self._first_training
        if self.said or seconds < _LONG_ENOUGH_TO_JUDGE:
            return
        if first is None:
            bound, expected = "at least", seconds * self._rounds
        elif self._spent and seconds - first >= _LONG_ENOUGH_TO_JUDGE:
            bound, expected = "about", first + (seconds - first) * self._evaluations / self._spent
        else:
            return
        if expected > _LONG:
            self.said = True
            self.say(f"This is a long run: it will take {bound} {duration(expected)}.")


@contextmanager
def watching(progress: Progress, training_sets: int, n_jobs: int | None) -> Iterator[Forecast]:
    """Announces compiling and a long run. A thread keeps watch, as one slow prefilter reports no progress."""
    clock, stopping = Clock(), threading.Event()
    forecast = Forecast(progress, clock, training_sets, effective_n_jobs(n_jobs))

    def keep_watch() -> None:
        while not stopping.wait(0.5):
            forecast.check()

    watcher = threading.Thread(target=keep_watch, daemon=True)
    with (
        event.install_listener("numba:compile", _CompileNotice(progress)),
        event.install_listener("numba:compiler_lock", clock),
    ):
        watcher.start()
        try:
            yield forecast
        finally:
            stopping.set()
            watcher.join()


def announce_slow_path(training: Training, evaluations: int, n_jobs: int | None, progress: Progress) -> None:
    if training.distillation is not None:
        return
    scorer, _ = training.wrapper.scorer(run=0)
    if scorer.compiled:
        return
    genes, cores = len(training.columns), effective_n_jobs(n_jobs)
    typical = np.arange(genes) < min(training.recipe.settings.max_genes or genes, _TYPICAL_SIZE)
    scorer.predict(typical[None], False)  # the first fit also pays for imports
    started = time.perf_counter()
    scorer.predict(typical[None], False)
    seconds = (time.perf_counter() - started) * evaluations / cores
    progress.say(
        f"Slow path: no compiled scorer takes this '{training.recipe.classifier.name}', so scikit-learn scores "
        f"{evaluations:,} subsets on {cores} core(s). Estimated time: about {duration(seconds)}."
    )
