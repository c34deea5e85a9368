"""ReliefF beside fast-select (speed) and skrebate (scores), on one thread.

python -m venv PEERS && PEERS/bin/pip install fast-select skrebate
python benchmarks/relieff.py PEERS/bin/python [DATASET ...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

DATASETS = ("prostate_tumor_1", "lung_cancer")
NEIGHBORS = 10
# skrebate takes minutes on a whole matrix.
CHECKED_GENES = 1000
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


def warm_seconds(work: Callable[[], object]) -> float:
    """The least CPU time of several runs, of which the first compiles."""
    seconds = []
    for _ in range(6):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return min(seconds)


def run_peers(path: str) -> None:
    """Runs in the peers' environment."""
    import fast_select
    import skrebate

    with np.load(path) as data:
        X, y = data["X"], data["y"]
    fast = fast_select.ReliefF(n_neighbors=NEIGHBORS, backend="cpu", n_jobs=1)
    reference = skrebate.ReliefF(n_neighbors=NEIGHBORS, categorical_features=[]).fit(X[:, :CHECKED_GENES], y)
    print(json.dumps([warm_seconds(lambda: fast.fit(X, y)), reference.feature_importances_.tolist()]))


def measure(peers_python: str, name: str) -> tuple[str, float, float]:
    import metafs
    from metafs_plugins.prefilters.relieff import ReliefF

    dataset = metafs.load(name)
    X, y = np.ascontiguousarray(dataset.X, dtype=float), np.unique(dataset.y, return_inverse=True)[1]
    X = np.ascontiguousarray(X[:, np.ptp(X, axis=0) > 0])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.npz")
        np.savez(path, X=X, y=y)
        command = [peers_python, "-P", "-W", "ignore", __file__, "--peers", str(path)]
        peer_seconds, expected = json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD))
    relieff, rng = ReliefF(neighbors=NEIGHBORS), np.random.default_rng(0)
    if not np.allclose(relieff.score(X[:, :CHECKED_GENES], y, rng), expected, rtol=0, atol=1e-12):
        raise SystemExit(f"On {name} the scores differ from skrebate's.")
    return f"{len(X)} x {X.shape[1]:,}", peer_seconds, warm_seconds(lambda: relieff.score(X, y, rng))


def rows(peers_python: str, datasets: Sequence[str] = DATASETS) -> list[tuple[str, float, float]]:
    """Each dataset's shape, fast-select's seconds and ours."""
    return [measure(peers_python, name) for name in datasets]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--peers", path]:
            run_peers(path)
        case [python, *names] if not python.startswith("-"):
            for shape, theirs, ours in rows(python, names or DATASETS):
                print(f"{shape}: {ours * 1e3:.1f} ms, fast-select {theirs * 1e3:.0f} ms, {theirs / ours:.1f}x")
        case _:
            raise SystemExit(__doc__)
