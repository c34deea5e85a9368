"""Measure every speed target, and rewrite the tables and the plot of benchmarks/README.md.

python -m benchmarks.speed --peers PEERS/bin/python    everything
python -m benchmarks.speed knn growth-knn              some rows; the others keep their stored figures
"""

import os

# Before NumPy loads, and for the peers too.
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"))

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import commands, page, relieff, scorers, searches
from benchmarks.measure import Options, Row, duration
from metafs.data.catalogue import CATALOGUE
from metafs.errors import MetafsError

RESULTS = Path(__file__).with_name("speed.json")
PAGE = Path(__file__).with_name("README.md")


def relieff_rows(options: Options) -> Iterator[Row]:
    for shape, theirs, ours in relieff.rows(str(options.peers), options.relieff):
        detail = f"{duration(ours)} against {duration(theirs)}; skrebate's scores"
        yield Row(f"`relieff`, {shape}, beside fast-select", theirs / ours, 2, detail)


MEASURES: dict[str, Callable[[Options], Iterator[Row]]] = {
    **{name: partial(scorers.scorer_rows, name) for name in scorers.TARGETS},
    "relieff": relieff_rows,
    "peers": searches.peer_rows,
    "overhead": searches.overhead_rows,
    "genome": searches.genome_rows,
    **{f"growth-{name}": partial(scorers.growth_rows, name) for name in scorers.TARGETS},
    "command": commands.command_rows,
    "startup": commands.startup_rows,
}
NEED_PEERS = {"relieff", "peers"}
PLOTTED = (*scorers.TARGETS, "relieff", "peers", "command")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", help=f"any of: {' '.join(MEASURES)}")
    parser.add_argument("--peers", type=os.path.abspath, help="the Python of an environment with the peers")
    parser.add_argument("--use", nargs="+", default=[], metavar="NAME=PATH", help="a file for a catalogue dataset")
    parser.add_argument("--relieff", nargs="+", default=relieff.DATASETS, metavar="DATASET", help="ReliefF's data")
    parser.add_argument("--print-only", action="store_true", help="leave the stored figures and the page as they are")
    arguments = parser.parse_args()
    chosen = arguments.rows or list(MEASURES)
    files = dict(pair.partition("=")[::2] for pair in arguments.use)
    if unknown := (set(chosen) - set(MEASURES)) | (set(files) - set(CATALOGUE)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    if not arguments.peers and NEED_PEERS & set(chosen):
        parser.error("relieff and peers need --peers")
    datasets, widest = (tuple(files.get(name, name) for name in names) for names in (CATALOGUE, arguments.relieff))
    options = Options(datasets, widest, arguments.peers)
    for name in chosen:
        rows = []
        for row in MEASURES[name](options):
            print(page.line(row), flush=True)
            rows.append(row)
        if not arguments.print_only:
            results = page.read_results(RESULTS) | {name: rows}
            page.write_results(RESULTS, results)
            page.fill_tables(PAGE, results)
    results = page.read_results(RESULTS)
    speedups = [row for name in PLOTTED for row in results.get(name, []) if row.unit == "x"]
    if speedups and not arguments.print_only:
        page.plot(RESULTS.with_suffix(".png"), speedups)


if __name__ == "__main__":
    try:
        main()
    except MetafsError as error:
        raise SystemExit(str(error)) from None
