"""Measure the default recipe, and print the tables of docs/recipe.md.

python -m benchmarks.recipe ../shared/data outputs/recipe

Each dataset's figures are kept in the second folder, and are not measured again while they are there.
"""

import argparse
import json
from pathlib import Path

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.recipe.cohorts import cohorts
from benchmarks.recipe.measure import ABLATIONS, PAPERS, RECIPE, measure
from benchmarks.recipe.tables import tables
from metafs.cli.config.composer import Composer
from metafs.files import write_whole

PARTS = ("development", "confirmation")


def figures(part: str, name: str, data: Path, store: Path) -> dict:
    file = store / f"{name}.json"
    if not file.exists():
        composer = Composer()
        searches = {RECIPE: {}} | {paper: composer.config({"experiment": paper}) for paper in PAPERS}
        searches |= ABLATIONS if part == "development" else {}
        with threadpool_limits(limits=1):
            write_whole(file, json.dumps(measure(cohorts(part, data)[name]().for_search(), searches)))
    return json.loads(file.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with benchmarks/ and formats/")
    parser.add_argument("store", type=Path)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    options.store.mkdir(parents=True, exist_ok=True)
    results = []
    for part in PARTS:
        names = list(cohorts(part, options.data))
        jobs = (delayed(figures)(part, name, options.data, options.store) for name in names)
        results.append(dict(zip(names, Parallel(options.jobs)(jobs), strict=True)))
    print(tables(*results))


if __name__ == "__main__":
    main()
