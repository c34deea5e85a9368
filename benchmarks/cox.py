"""The compiled Cox scorer beside scikit-survival: python benchmarks/cox.py PYTHON_WITH_SCIKIT_SURVIVAL NKI_PARQUET"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from metafs.api import survival_outcome
from metafs.task.splits import make_folds
from metafs_plugins.classifiers.cox import Cox
from metafs_plugins.scorers import find_scorer

GENES, PREFILTERED, SUBSETS, BATCH, PEER_SUBSETS = 12, 200, 1000, 50, 8


def cohort(table: pd.DataFrame, patients: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The genes that go most with the event. More patients than the file has are drawn again, with noise."""
    table = table.sample(patients, replace=patients > len(table), random_state=0)
    X = table.drop(columns=["sample", "time", "event"]).to_numpy(dtype=float)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    X = X[:, np.argsort(-np.abs(table["event"].to_numpy() @ X))[:PREFILTERED]]
    if not table.index.is_unique:
        X += rng.normal(0, 0.3, X.shape)
    return X, survival_outcome(table["time"], table["event"])


def compare(peer: str, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> str:
    folds, estimator = make_folds(10, y["event"].astype(int), None, rng), Cox().build(1, 0)
    masks = rng.random((SUBSETS, PREFILTERED)).argsort(axis=1) < GENES
    risks = find_scorer(estimator, X, y, folds).predict(masks[:PEER_SUBSETS], True)[1][..., 0]
    started = time.process_time()
    scorer = find_scorer(estimator, X, y, folds)
    for batch in np.split(masks, SUBSETS // BATCH):
        scorer.predict(batch, True)
    ours = (time.process_time() - started) / SUBSETS
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "problem.npz"), Path(folder, "answer.npz")
        np.savez(problem, X=X, y=y, masks=masks[:PEER_SUBSETS], train=folds.train, alpha=estimator.alpha)
        subprocess.run([peer, Path(__file__).with_name("cox_peer.py"), problem, answer], check=True)
        theirs = dict(np.load(answer))
    gap, seconds = np.abs(risks - theirs["risks"][:, folds.tested]).max(), float(theirs["seconds"])
    return f"| {len(y):,} | {1e3 * seconds:.0f} ms | {1e3 * ours:.3f} ms | {seconds / ours:.0f}x | {gap:.0e} |"


if __name__ == "__main__":
    nki, rng = pd.read_parquet(sys.argv[2]), np.random.default_rng(0)
    print("| Patients | scikit-survival | metafs | Ratio | Largest difference in risk |\n|---|---|---|---|---|")
    for patients in (100, 295, 1000):
        print(compare(sys.argv[1], *cohort(nki, patients, rng), rng), flush=True)
