"""A short search by each peer, in the peers' own environment: `python -P peer_search.py CASE.pickle`.

Prints each peer's CPU seconds for every subset that it cross-validated.
"""

import contextlib
import json
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

POPULATION = 10


class Case:
    def __init__(self, estimator: Any, X: np.ndarray, y: np.ndarray, splits: list[Any], generations: int) -> None:
        self.estimator, self.X, self.y, self.splits, self.generations = estimator, X, y, splits, generations
        self.evaluations = 0

    def error(self, columns: np.ndarray) -> float:
        """The quickest cross-validation that scikit-learn offers, for the peers that take an objective."""
        self.evaluations += 1
        return float(np.mean(cross_val_predict(self.estimator, self.X[:, columns], self.y, cv=self.splits) != self.y))


def sklearn_genetic_opt(case: Case) -> None:
    from sklearn_genetic import GAFeatureSelectionCV

    def accuracy(model: Any, X: np.ndarray, y: np.ndarray) -> float:
        case.evaluations += 1 / len(case.splits)
        return float(np.mean(model.predict(X) == y))

    options = {"population_size": POPULATION // 2, "generations": case.generations, "verbose": False}
    GAFeatureSelectionCV(case.estimator, cv=case.splits, scoring=accuracy, **options).fit(case.X, case.y)


def niapy(case: Case) -> None:
    from niapy.algorithms.basic import ParticleSwarmOptimization
    from niapy.problems import Problem
    from niapy.task import Task

    class Selection(Problem):
        def _evaluate(self, position: np.ndarray) -> float:
            return case.error(position > 0.5)

    task = Task(Selection(case.X.shape[1], 0, 1), max_evals=POPULATION * case.generations)
    ParticleSwarmOptimization(population_size=POPULATION, seed=0).run(task)


def zoofs(case: Case) -> None:
    from zoofs import ParticleSwarmOptimization

    def error(model: Any, chosen: pd.DataFrame, *unused: Any) -> float:
        return case.error(chosen.columns.astype(int))

    X, y = pd.DataFrame(case.X).rename(columns=str), pd.Series(case.y)
    swarm = ParticleSwarmOptimization(error, n_iteration=case.generations, population_size=POPULATION)
    swarm.fit(case.estimator, X, y, X, y, verbose=False)


def mafese(case: Case) -> None:
    from mafese import MhaSelector
    from mafese.utils.mealpy_util import FeatureSelectionProblem

    class Selection(FeatureSelectionProblem):
        def obj_func(self, solution: np.ndarray) -> list[float]:
            columns = np.flatnonzero(self.decode_solution(solution)["my_var"])
            accuracy = 1 - case.error(columns)
            return [accuracy, accuracy, len(columns)]

    swarm = {"optimizer": "OriginalPSO", "optimizer_paras": {"epoch": case.generations, "pop_size": POPULATION}}
    MhaSelector(estimator=case.estimator, seed=0, verbose=False, **swarm).fit(case.X, case.y, fs_problem=Selection)


PEERS = {"sklearn-genetic-opt": sklearn_genetic_opt, "NiaPy": niapy, "zoofs": zoofs, "mafese": mafese}


def main(path: str) -> None:
    estimator, X, y, splits, generations = pickle.loads(Path(path).read_bytes())
    seconds = {}
    with contextlib.redirect_stdout(sys.stderr):
        for name, search in PEERS.items():
            search(Case(estimator, X, y, two_folds(y), 1))  # Imports are not timed.
            case, start = Case(estimator, X, y, splits, generations), time.process_time()
            search(case)
            seconds[name] = (time.process_time() - start) / case.evaluations
    print(json.dumps(seconds))


def two_folds(y: np.ndarray) -> list[Any]:
    even, odd = np.arange(0, len(y), 2), np.arange(1, len(y), 2)
    return [(even, odd), (odd, even)]


if __name__ == "__main__":
    main(sys.argv[1])
