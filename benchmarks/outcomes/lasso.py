"""R's glmnet on the product's own folds, on logged and standardised values."""

import subprocess
import tempfile
from hashlib import sha256
from pathlib import Path

import numpy as np

from metafs.data.scale import log_values
from metafs.task.predictions import Answers
from metafs.task.task import Task
from metafs.validation.nested import pooled
from metafs.validation.resampling import OuterSplit

SIZES = (6, 12)
# For each size, the last point on the path with no more genes than that.
_GLMNET = """
suppressMessages(library(glmnet)); n <- {samples}
read <- function(file) matrix(readBin(file, "double", file.size(file) / 8), nrow = n)
X <- read("X"); outcome <- read("y"); held <- read("held") == 1; out <- file("scores", "wb")
for (fold in seq_len(ncol(held))) {{
  train <- !held[, fold]; x <- X
  gaps <- which(is.na(x), arr.ind = TRUE); x[gaps] <- colMeans(X[train, ], na.rm = TRUE)[gaps[, 2]]; x[is.na(x)] <- 0
  y <- if (ncol(outcome) == 2) survival::Surv(outcome[train, 1] + 1, outcome[train, 2]) else outcome[train, 1]
  fit <- suppressWarnings(glmnet(x[train, ], y, family = "{family}", dfmax = 14, pmax = 200, lambda.min.ratio = 0.1))
  for (size in c{sizes}) writeBin(c(predict(fit, x[!train, ], s = min(fit$lambda[fit$df <= size]))), out)
}}
close(out)
"""


def lasso(task: Task, splits: list[OuterSplit], cache: Path) -> dict[int, float]:
    """The headline measure at each size."""
    key = repr((task.data.checksum, [split.test.tolist() for split in splits], _GLMNET))
    file = cache / sha256(key.encode()).hexdigest()[:16]
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_scores(task, splits))
    lengths = np.repeat([len(split.test) for split in splits], len(SIZES))
    parts = np.split(np.fromfile(file), lengths.cumsum()[:-1])
    found = {}
    for place, size in enumerate(SIZES):
        answers = [Answers(scores[:, None], None, False) for scores in parts[place :: len(SIZES)]]
        found[size] = task.target.measured(pooled(task, splits, answers))[task.target.headline].value
    return found


def _scores(task: Task, splits: list[OuterSplit]) -> bytes:
    y = task.target.y
    matrices = {
        "X": log_values(task.X, task.data.scale).T,
        "y": [y["time"], y["event"]] if y.dtype.names else y,
        "held": [np.isin(np.arange(len(y)), split.test) for split in splits],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in matrices.items():
            np.ascontiguousarray(columns, dtype=np.float64).tofile(Path(folder, name))
        code = _GLMNET.format(samples=len(y), family="cox" if y.dtype.names else "gaussian", sizes=SIZES)
        Path(folder, "lasso.R").write_text(code)
        subprocess.run(["Rscript", "lasso.R"], cwd=folder, check=True)
        return Path(folder, "scores").read_bytes()
