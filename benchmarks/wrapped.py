"""What wrapping costs and buys: NiaPy here against NiaPy with cross_val_score, and the exact search's own share.

python benchmarks/wrapped.py
"""

import time

from markdown import table
from measure import timed
from niapy.algorithms.basic import GreyWolfOptimizer, ParticleSwarmAlgorithm
from niapy.problems import Problem
from niapy.task import Task as NiaTask
from sklearn.model_selection import StratifiedKFold, cross_val_score

import metafs
from metafs.search.recipe import Recipe
from metafs.search.scoring import SubsetScorer
from metafs.search.training import Training
from metafs.task.task import Task

COLON = Task.of(metafs.load("colon"))
OUR_BUDGET, THEIR_BUDGET = 5000, 100


def training(**config: object) -> Training:
    made = Training(Recipe.from_config(config), COLON)
    Training(Recipe.from_config(config | {"optimizer": "random", "budget": 50}), COLON).select()  # compiles
    return made


def with_cross_val_score(algorithm: type, ours: Training) -> float:
    """Seconds an evaluation of the usual wrapper: the genes above one half, scored by scikit-learn."""
    estimator, folds = ours.recipe.classifier.build(2, 0), StratifiedKFold(10)

    class Subsets(Problem):
        def _evaluate(self, position):
            chosen = position > 0.5
            return 1 - cross_val_score(estimator, ours.wrapper.X[:, chosen], ours.target.y, cv=folds).mean()

    task = NiaTask(Subsets(ours.wrapper.X.shape[1], 0, 1), max_evals=THEIR_BUDGET)
    return timed(algorithm(seed=0).run, task)[0] / THEIR_BUDGET


def niapy_rows() -> list[list[str]]:
    rows = []
    for algorithm in (GreyWolfOptimizer, ParticleSwarmAlgorithm):
        for classifier in ("knn", "svm"):
            optimizer = {"name": "niapy", "algorithm": algorithm.__name__}
            row = [algorithm.__name__, classifier]
            for fitness in ("accuracy", "distilled"):
                ours = training(optimizer=optimizer, classifier=classifier, fitness=fitness, budget=OUR_BUDGET)
                seconds = timed(ours.select)[0] / OUR_BUDGET
                row.append(f"{with_cross_val_score(algorithm, ours) / seconds:.0f}x ({seconds * 1e6:.0f} µs)")
            rows.append(row)
    return rows


def share_in_scorer(**config: object) -> str:
    exact = training(optimizer="exhaustive", prefilter={"name": "snr", "keep": 60}, max_genes=4, budget=10**6, **config)
    predict, inside = SubsetScorer.predict, 0.0

    def timed_predict(*arguments):
        nonlocal inside
        started = time.process_time()
        answer = predict(*arguments)
        inside += time.process_time() - started
        return answer

    SubsetScorer.predict = timed_predict
    seconds, _ = timed(exact.select)
    SubsetScorer.predict = predict
    return f"{inside / seconds:.0%} of {seconds:.1f} s"


if __name__ == "__main__":
    print(
        table(["NiaPy algorithm", "Classifier", "`fitness=accuracy`", "`fitness=distilled`"], niapy_rows()), end="\n\n"
    )
    fitnesses = ("penalized", "distilled")
    shares = [
        [classifier, *(share_in_scorer(classifier=classifier, fitness=fitness) for fitness in fitnesses)]
        for classifier in ("knn", "svm")
    ]
    print(table(["Classifier", *(f"`fitness={fitness}`" for fitness in fitnesses)], shares))
