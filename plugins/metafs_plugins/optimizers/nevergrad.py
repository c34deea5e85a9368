import threading
from functools import cache
from typing import Any, ClassVar

import numpy as np

from metafs.api import Field, Objective
from metafs_plugins.optimizers._library import LibraryOptimizer


class Nevergrad(LibraryOptimizer):
    """An optimizer of nevergrad, with the library's own parameters."""

    name: ClassVar[str] = "nevergrad"
    citation: ClassVar[str] = "Rapin and Teytaud 2018, Nevergrad: a gradient-free optimization platform"

    algorithm: str = Field("DiscreteOnePlusOne", description="its name in nevergrad's registry")

    @classmethod
    @cache
    def library_algorithms(cls) -> dict[str, Any]:
        import nevergrad

        return dict(nevergrad.optimizers.registry)

    def run(self, make: Any, objective: Objective, seed: int) -> None:
        import nevergrad

        # By default every search would start at the centre, where no gene is preferred to another.
        random_state = np.random.RandomState(seed)
        cube = nevergrad.p.Array(init=random_state.random(objective.dimensions), lower=0, upper=1)
        cube.random_state = random_state
        threads_before = set(threading.enumerate())
        try:
            optimizer = make(cube, budget=objective.space.budget)
            for _ in range(objective.space.budget):
                candidate = optimizer.ask()
                optimizer.tell(candidate, objective(candidate.value))
        finally:
            # It runs SciPy's methods on threads, and stops them only when the garbage collector comes round.
            for thread in set(threading.enumerate()) - threads_before:
                if type(thread).__module__.startswith("nevergrad."):
                    thread.stop()  # type: ignore[attr-defined]
                    thread.join()
