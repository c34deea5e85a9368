"""Measure the default recipe beside its rivals, print the tables of benchmarks/README.md and draw docs/auc-by-size.png.

python -m benchmarks.recipe ../shared/data outputs/recipe --abess ABESS_ENV/bin/python

It needs R with glmnet, and abess in an environment of its own. Each task's figures are kept in the second folder, and
are not measured again while they are there.
"""

import argparse
import json
from functools import cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.recipe.figure import draw
from benchmarks.recipe.ours import ours
from benchmarks.recipe.rivals import rivals
from benchmarks.recipe.tables import Measured, tables
from benchmarks.recipe.tasks import PARTS, Source
from metafs.files import write_whole
from metafs.task.task import Task

FIGURE = Path(__file__).parents[2] / "docs" / "auc-by-size.png"


def measured(source: Source, options: argparse.Namespace) -> Measured:
    task = cache(lambda: Task.of(source.load(options.data)))
    figures: dict[str, Any] = {}
    for side, measure in ("rivals", partial(rivals, abess_python=options.abess)), ("ours", ours):
        file = options.store / f"{source.name}.{side}.json"
        if not file.exists():
            write_whole(file, json.dumps(measure(task())))
        figures |= json.loads(file.read_text())
    return Measured(source, figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with benchmarks/, formats/ and cohorts/")
    parser.add_argument("store", type=Path)
    parser.add_argument("--abess", type=Path, required=True, help="a Python that can import abess")
    parser.add_argument("--development", action="store_true", help="leave the confirmation tasks unseen")
    options = parser.parse_args()
    options.store.mkdir(parents=True, exist_ok=True)
    parts = ["development"] if options.development else list(PARTS)
    with threadpool_limits(limits=1):
        results = {part: [measured(source, options) for source in PARTS[part]] for part in parts}
    if not options.development:
        results["all"] = results["development"] + results["confirmation"]
        draw(results["all"], FIGURE)
    print(tables(results))


if __name__ == "__main__":
    main()
