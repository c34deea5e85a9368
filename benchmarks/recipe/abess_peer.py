"""abess on the problems of a file, as lasso.R does for glmnet. It runs in an environment of its own.

python abess_peer.py PROBLEMS SCORES COUNT SIZE...
"""

import sys

import numpy as np
from abess import LogisticRegression

_RIDGE = 0.1  # without it, separable classes send the weights to infinity


def main() -> None:
    count, *sizes = map(int, sys.argv[3:])
    with open(sys.argv[1], "rb") as problems, open(sys.argv[2], "wb") as scores:
        for _ in range(count):
            samples, tested, genes, _ = np.fromfile(problems, count=4).astype(int)
            train, test = (np.fromfile(problems, count=rows * genes).reshape(genes, -1).T for rows in (samples, tested))
            y = np.fromfile(problems, count=samples)
            for size in sizes:
                model = LogisticRegression(support_size=min(size, samples - 1), alpha=_RIDGE).fit(train, y)
                (test @ model.coef_).tofile(scores)


if __name__ == "__main__":
    main()
