"""CPU time of the whole command at 1,000 samples, with each optimizer, classifier and prefilter in turn.

python -m benchmarks.plugins_at_scale [KEY=VALUE ...]    e.g. classifier=svm; by default every built-in plugin

A plugin's first run on a machine includes compiling.
"""

import resource
import subprocess
import sys
import tempfile

import pandas as pd

from benchmarks.large_run import simulated
from metafs.registry import registry

SAMPLES, GENES = 1000, 5000
ONE_SEARCH = ("label=class", "validation=none", "n_jobs=1")  # a default run makes eleven
LEFT_OUT = ("optimizer=exhaustive", "classifier=cox")  # one is bound by its budget, and one is not for classes


def seconds_of(choice: str, folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "metafs", "dataset=counts.parquet", *ONE_SEARCH, *choice.split()]
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(choices: list[str]) -> None:
    if not choices:
        kinds = ("optimizer", "classifier", "prefilter")
        choices = [f"{kind}={name}" for kind in kinds for name in registry().entries[kind]]
        choices = [choice for choice in choices if choice not in LEFT_OUT]
    X, y = simulated("counts", SAMPLES, GENES, 2)
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(X).add_prefix("G")
        table.assign(**{"class": pd.Series(y).map({0: "normal", 1: "tumour"})}).to_parquet(f"{folder}/counts.parquet")
        for choice in choices:
            print(f"| `{choice}` | {seconds_of(choice, folder):.1f} s |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
