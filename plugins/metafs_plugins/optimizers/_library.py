"""What the wrappers of other libraries' optimizers share."""

import warnings
from abc import abstractmethod
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any

import numpy as np

from metafs.api import Field, LoopOptimizer, Objective


class LibraryOptimizer(LoopOptimizer):
    """The plugin is named after its library, which is an optional extra of the same name."""

    algorithm: str = Field(description="its name in the library")

    def __post_init__(self) -> None:
        if find_spec(self.name) is None:
            raise ValueError(f'it needs {self.name}. In the metafs folder, run: pip install ".[{self.name}]"')
        spellings = {name.casefold(): name for name in self.algorithms()}
        if self.algorithm not in spellings.values():
            if self.algorithm.casefold() not in spellings:
                nearest = get_close_matches(self.algorithm, spellings.values(), n=3, cutoff=0)
                raise ValueError(f"{self.name} has no algorithm '{self.algorithm}'. Nearest: {', '.join(nearest)}")
            self.algorithm = spellings[self.algorithm.casefold()]

    @classmethod
    def algorithms(cls) -> list[str]:
        return sorted(cls.library_algorithms()) if find_spec(cls.name) else []

    @classmethod
    @abstractmethod
    def library_algorithms(cls) -> dict[str, Any]:
        """What makes each algorithm, by its name."""

    def minimize(self, objective: Objective, seed: int) -> None:
        # Many divide by a difference of two costs, and on a plateau that is zero.
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            self.run(self.library_algorithms()[self.algorithm], objective, seed)

    @abstractmethod
    def run(self, make: Any, objective: Objective, seed: int) -> None:
        """Make the algorithm, and let it call the objective."""
