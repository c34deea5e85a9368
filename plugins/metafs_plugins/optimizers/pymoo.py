from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from metafs.api import Field, Objective
from metafs_plugins.optimizers._library import LibraryOptimizer

# Those for one objective, with their modules. DIRECT and PatternSearch are left out, as they ignore the seed.
_ALGORITHMS = {
    "BRKGA": "brkga",
    "CMAES": "cmaes",
    "DE": "de",
    "EPPSO": "pso_ep",
    "ES": "es",
    "G3PCX": "g3pcx",
    "GA": "ga",
    "ISRES": "isres",
    "NRBO": "nrbo",
    "NelderMead": "nelder",
    "NicheGA": "ga_niching",
    "PSO": "pso",
    "RandomSearch": "random_search",
    "SRES": "sres",
}


class Pymoo(LibraryOptimizer):
    """A single-objective algorithm of pymoo, with the library's own parameters."""

    name: ClassVar[str] = "pymoo"
    citation: ClassVar[str] = "Blank and Deb 2020, pymoo: multi-objective optimization in Python"

    algorithm: str = Field("GA", description="its class name in pymoo")

    @classmethod
    @cache
    def library_algorithms(cls) -> dict[str, Any]:
        return _ALGORITHMS

    def run(self, make: Any, objective: Objective, seed: int) -> None:
        from pymoo.core.problem import Problem
        from pymoo.optimize import minimize

        class Subsets(Problem):
            def _evaluate(self, positions: Any, out: dict[str, Any], *_: Any, **__: Any) -> None:
                out["F"] = objective.costs(positions)

        algorithm = getattr(import_module(f"pymoo.algorithms.soo.nonconvex.{make}"), self.algorithm)()
        problem = Subsets(n_var=objective.dimensions, xl=0.0, xu=1.0)
        minimize(problem, algorithm, ("n_eval", objective.space.budget), seed=seed)
