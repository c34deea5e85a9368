from functools import cache
from typing import Any, ClassVar

from metafs.api import Field, Objective
from metafs_plugins.optimizers._library import LibraryOptimizer


class NiaPy(LibraryOptimizer):
    """An algorithm of NiaPy, with the library's own parameters."""

    name: ClassVar[str] = "niapy"
    citation: ClassVar[str] = "Vrbančič et al. 2018, NiaPy"

    algorithm: str = Field("GreyWolfOptimizer", description="its class name in NiaPy")

    @classmethod
    @cache
    def library_algorithms(cls) -> dict[str, Any]:
        from niapy.algorithms import Algorithm, basic, modified, other

        found = {name: getattr(package, name) for package in (basic, modified, other) for name in package.__all__}
        return {name: made for name, made in found.items() if isinstance(made, type) and issubclass(made, Algorithm)}

    def run(self, make: Any, objective: Objective, seed: int) -> None:
        from niapy.problems import Problem
        from niapy.task import Task

        class Subsets(Problem):
            def _evaluate(self, position: Any) -> float:
                return objective(position)

        # Many algorithms cool down as their budget runs out. The limit on iterations ends one that stops evaluating.
        budget = objective.space.budget
        algorithm = make(seed=seed)
        algorithm.run(Task(Subsets(objective.dimensions, 0, 1), max_evals=budget, max_iters=budget))
        if algorithm.bad_run():  # outside the main thread, NiaPy keeps an exception to itself
            raise algorithm.exception
