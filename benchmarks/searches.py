"""Whole searches: beside other packages, and how their time divides between the classifier and all else."""

import json
import pickle
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple
from unittest.mock import patch

import metafs
from benchmarks.measure import Options, Row, duration, estimator_of, simulated, splits_of, timed, top_genes
from metafs.api import Floats, Ints
from metafs.search import training
from metafs.search.scoring import SubsetScorer

OPTIMIZERS = (
    *("aco", "mmaco", "daco", "ant_system", "ga", "pso", "de", "random"),
    *("climb", "nsga2", "sfe", "one_plus_one"),
)
BUDGET = 5000


class Cost(NamedTuple):
    seconds: float
    other_share: float  # The percentage of the search that is not spent in the classifier's scorer.
    scored: int  # The evaluations that the cache did not serve.


@contextmanager
def _watch(owner: Any, name: str, size: Callable[[Any], int]) -> Iterator[list[tuple[float, int]]]:
    """Each call's seconds and the size of its answer. The CPU clock is too slow to read that often."""
    function, calls = getattr(owner, name), []

    def watched(*arguments: Any) -> Any:
        start = time.perf_counter()
        answer = function(*arguments)
        calls.append((time.perf_counter() - start, size(answer)))
        return answer

    with patch.object(owner, name, watched):
        yield calls


def cost_of(X: Floats, y: Ints, repeats: int, budget: int = BUDGET, **choices: Any) -> Cost:
    """Medians over some `GeneSelector.fit` calls on genes that are already chosen."""
    selector = metafs.GeneSelector(prefilter="none", fitness="penalized", n_jobs=1, **choices)
    selector.set_params(budget=10).fit(X, y)
    costs = []
    for seed in range(repeats):
        seconds, _ = timed(selector.set_params(budget=budget, random_state=seed).fit, X, y)
        with (
            _watch(training, "search", lambda found: found.evaluations) as searches,
            _watch(SubsetScorer, "predict", lambda answer: len(answer[0])) as batches,
        ):
            selector.fit(X, y)
        share = sum(spent for spent, _ in batches) / sum(spent for spent, _ in searches)
        costs.append((seconds, 100 * (1 - share), sum(count for _, count in batches)))
    return Cost(*map(median_low, zip(*costs, strict=True)))


def _peer_seconds(python: str, *case: Any) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.pickle")
        path.write_bytes(pickle.dumps(case))
        command = [python, "-P", str(Path(__file__).resolve().with_name("peer_search.py")), str(path)]
        finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(f"The peers failed:\n{finished.stderr[-2000:]}")
    return json.loads(finished.stdout)


def peer_rows(options: Options) -> Iterator[Row]:
    X, y = top_genes("colon", 100)
    for classifier in "knn", "svm":
        for cv, name, generations in (10, "10 folds", 6), ("loo", "leave-one-out", 2):
            splits = splits_of(cv, y)
            peers = _peer_seconds(str(options.peers), estimator_of(classifier, y), X, y, splits, generations)
            cost = cost_of(X, y, 5, optimizer="daco", classifier=classifier, cv=splits)
            ours = cost.seconds / cost.scored
            others = ", ".join(f"{peer} {duration(peers[peer])}" for peer in sorted(peers, key=peers.__getitem__))
            detail = f"a subset takes {duration(ours)}; {others}"
            yield Row(f"`{classifier}`, {name}, beside the fastest peer", min(peers.values()) / ours, 1000, detail)


def overhead_rows(options: Options) -> Iterator[Row]:
    X, y = top_genes("colon", 200)
    for optimizer in OPTIMIZERS:
        cost = cost_of(X, y, 5, optimizer=optimizer, classifier="knn")
        detail = f"{BUDGET:,} evaluations, {cost.scored:,} of them scored, take {duration(cost.seconds)}"
        yield Row(f"`{optimizer}` with `knn`, outside the scorer", cost.other_share, 20, detail, "%")


def genome_rows(options: Options) -> Iterator[Row]:
    X, y, budget = *simulated(60, 50_000), 300
    for optimizer in OPTIMIZERS:
        cost = cost_of(X, y, 1, budget, optimizer=optimizer, classifier="knn")
        detail = f"for {budget} evaluations, {cost.other_share:.0f}% of the search outside the scorer"
        yield Row(f"`{optimizer}` with `knn`, 50,000 genes", cost.seconds, None, detail, "s")
