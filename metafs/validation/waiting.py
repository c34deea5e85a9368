"""Tells the user why a run will take long, before it does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from joblib import effective_n_jobs
from numba.core import event

from metafs.search.training import Training
from metafs.validation.progress import Progress

_TYPICAL_SIZE = 20


class _CompileNotice(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self.progress, self.said = progress, False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            self.progress.say("Compiling for this machine. This happens once; later runs start at full speed.")

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def announcing_compilation(progress: Progress) -> Iterator[event.TimingListener]:
    """Gives the time that Numba takes to compile, or to load what it compiled before."""
    timer = event.TimingListener()
    with (
        event.install_listener("numba:compile", _CompileNotice(progress)),
        event.install_listener("numba:compiler_lock", timer),
    ):
        yield timer


def announce_slow_path(training: Training, evaluations: int, n_jobs: int | None, progress: Progress) -> None:
    if training.distillation is not None:
        return
    scorer, _ = training.scorer(run=0)
    if scorer.compiled:
        return
    genes, cores = len(training.columns), effective_n_jobs(n_jobs)
    typical = np.arange(genes) < min(training.recipe.settings.max_genes or genes, _TYPICAL_SIZE)
    scorer.predict(typical[None], False)  # the first fit also pays for imports
    started = time.perf_counter()
    scorer.predict(typical[None], False)
    minutes = (time.perf_counter() - started) * evaluations / cores / 60
    estimate = f"about {minutes:,.0f} min" if minutes >= 1 else f"about {max(minutes * 60, 1):.0f} s"
    progress.say(
        f"Slow path: no compiled scorer takes this '{training.recipe.classifier.name}', so scikit-learn scores "
        f"{evaluations:,} subsets on {cores} core(s). Estimated time: {estimate}."
    )
