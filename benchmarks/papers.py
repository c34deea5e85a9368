"""Print the tables of benchmarks/README.md from the two studies' folders, and draw its figures.

python -m benchmarks.papers outputs/yu2009 outputs/xin2023
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import metafs
from benchmarks.markdown import table
from metafs.results.folder import find_runs
from metafs.results.result import Result, read_result

HERE = Path(__file__).parent
# Table 4 of Yu et al.: accuracy in percent, and genes.
YU_DATASETS = ("colon", "leukemia", "dlbcl_alizadeh", "nci60", "brain_tumor_1")
YU_TABLE = {
    "aco": [(91.5, 7.5), (100, 8.6), (100, 7.2), (82.4, 8.8), (90.7, 7.9)],
    "mmaco": [(95.0, 10.8), (100, 6.3), (100, 5.7), (84.2, 12.6), (91.0, 8.1)],
    "ga": [(90.2, 28.4), (100, 17.6), (100, 15.4), (80.7, 23.6), (88.9, 25.1)],
    "none": [(87.1, 100), (97.2, 100), (95.7, 100), (71.7, 100), (84.4, 100)],
}
# Its Table 2: each gene's place in the colon matrix, from 1, and how many of 90 runs chose it.
YU_GENES = {1423: 71, 1772: 63, 765: 55, 515: 50, 625: 49, 1067: 45, 1406: 44, 992: 41, 241: 41, 780: 39}
YU_STARTS = {
    "even start": {"aco": {"take_bias": 1}, "mmaco": {"take_bias": 1}, "ga": {"start_chance": 0.5}},
    "one gene in three": {"aco": {"take_bias": 0.5}, "mmaco": {"take_bias": 0.5}, "ga": {"start_chance": 0.3333}},
}
SMALL_START = YU_STARTS["one gene in three"]
SIZES = range(10, 151, 10)


def find(results: list[Result], dataset: str, optimizer: str, classifier: str, **parameters: Any) -> Result:
    (found,) = (
        result
        for result in results
        if (result.dataset.name, result.config["classifier"]["name"]) == (dataset, classifier)
        and result.config["optimizer"]["name"] == optimizer
        and all(result.config["optimizer"].get(key) == value for key, value in ({"size": None} | parameters).items())
    )
    return found


def yu_table(results: list[Result]) -> str:
    rows = []
    for place, dataset in enumerate(YU_DATASETS):
        for optimizer, published in YU_TABLE.items():
            result = find(results, dataset, optimizer, "svm", **SMALL_START.get(optimizer, {}))
            search, spread = result.search, np.std([100 * run.accuracy for run in result.runs], ddof=1)
            heldout = result.heldout.accuracy
            rows.append(
                [
                    f"`{dataset}`",
                    f"`{optimizer}`",
                    "{:.1f} ({:g})".format(*published[place]),
                    f"{100 * search.accuracy:.1f} ± {spread:.1f} ({search.size:.1f})",
                    f"{100 * heldout.value:.1f} ({100 * heldout.low:.0f} to {100 * heldout.high:.0f})",
                ]
            )
    return table(["Dataset", "Optimizer", "Paper (genes)", "Our search score (genes)", "Held out (95%)"], rows)


def yu_genes(results: list[Result]) -> str:
    place = {gene: number for number, gene in enumerate(metafs.load("colon").genes, 1)}
    runs = [run for name, start in SMALL_START.items() for run in find(results, "colon", name, "svm", **start).runs]
    counts = Counter(place[gene] for run in runs for gene in run.genes)
    rows = (
        [str(theirs), str(times), str(counts[theirs]), str(ours), str(count)]
        for (theirs, times), (ours, count) in zip(YU_GENES.items(), counts.most_common(10), strict=True)
    )
    return table(["Paper's gene", "Its runs", "Our runs", "Our gene", "Our runs"], rows)


def xin_table(results: list[Result], methods: dict[str, tuple[str, str]]) -> str:
    def cell(found: Iterable[Result]) -> str:
        figures = [(100 * r.search.accuracy, 100 * r.heldout.accuracy.value, r.search.size) for r in found]
        return "{:.1f} / {:.1f} ({:.1f})".format(*np.mean(figures, axis=0))

    grid = {name: [find(results, name, *method) for method in methods.values()] for name in _datasets(results)}
    rows = [[f"`{name}`", *(cell([result]) for result in row)] for name, row in grid.items()]
    return table(["Dataset", *methods], [*rows, ["Mean", *map(cell, zip(*grid.values(), strict=True))]])


def draw_yu(results: list[Result]) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, (title, starts) in zip(figure.subplots(1, 2, sharey=True), YU_STARTS.items(), strict=True):
        for colour, (name, start) in enumerate(starts.items()):
            result = find(results, "colon", name, "svm", **start)
            axes.plot(result.convergence_at, result.mean_curve("best"), f"C{colour}", label=f"{name}, best")
            axes.plot(result.convergence_at, result.mean_curve("mean"), f"C{colour}:", label=f"{name}, mean")
        axes.set(title=title, xlabel="evaluations", ylabel="search fitness")
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(HERE / "yu2009.png", dpi=100)


def draw_xin(results: list[Result]) -> None:
    names = _datasets(results)
    figure = Figure(figsize=(10, 8.5), layout="constrained")
    upper, lower = figure.subfigures(2)
    for axes, name in zip(upper.subplots(2, 4, sharex=True).flat, names, strict=True):
        for optimizer in "daco", "ant_system":
            result = find(results, name, optimizer, "knn")
            axes.plot(result.convergence_at, 1 - np.array(result.mean_curve("best")), label=optimizer)
        axes.set_title(name, fontsize=10)
    upper.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
    upper.supxlabel("evaluations", fontsize=10)
    upper.supylabel("best cost in the search", fontsize=10)
    for axes, name in zip(lower.subplots(2, 4, sharex=True, sharey=True).flat, names, strict=True):
        found = [find(results, name, "daco", "knn", size=size) for size in SIZES]
        axes.plot(SIZES, [100 * result.search.accuracy for result in found], "C7:", label="search score (optimistic)")
        axes.plot(SIZES, [100 * result.heldout.accuracy.value for result in found], "C0", label="held out")
        axes.set_title(name, fontsize=10)
    lower.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
    lower.supxlabel("genes in the panel", fontsize=10)
    lower.supylabel("accuracy, %", fontsize=10)
    figure.savefig(HERE / "xin2023.png", dpi=100)


def _datasets(results: list[Result]) -> list[str]:
    return sorted({result.dataset.name for result in results}, key=str.lower)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs=2, type=Path, metavar="DIR")
    yu, xin = ([read_result(run) for run in find_runs(folder)] for folder in parser.parse_args().folders)
    comparisons = [
        {f"`{name}`": ("daco", name) for name in ("knn", "svm", "nb", "lda", "dt", "rf")},
        {f"`{name}`": (name, "knn") for name in ("daco", "ant_system", "pso", "ga", "de")},
        {f"`{name}`": (name, "svm") for name in ("daco", "ant_system")},
    ]
    print(yu_table(yu), yu_genes(yu), *(xin_table(xin, methods) for methods in comparisons), sep="\n\n")
    draw_yu(yu)
    draw_xin(xin)


if __name__ == "__main__":
    main()
