"""scikit-survival's side of `benchmarks/cox.py`. It runs in an environment of its own, without metafs."""

import sys
import time

import numpy as np
from sksurv.linear_model import CoxPHSurvivalAnalysis

if __name__ == "__main__":
    problem = np.load(sys.argv[1])
    X, y = problem["X"], problem["y"]
    risks, seconds = np.empty((len(problem["masks"]), len(y))), []
    for row, mask in enumerate(problem["masks"]):
        started = time.process_time()
        for train in problem["train"]:
            genes = X[:, mask] - X[train][:, mask].mean(axis=0)
            model = CoxPHSurvivalAnalysis(alpha=float(problem["alpha"]), ties="efron").fit(genes[train], y[train])
            risks[row, ~train] = model.predict(genes[~train])
        seconds.append(time.process_time() - started)
    np.savez(sys.argv[2], risks=risks, seconds=np.median(seconds))
