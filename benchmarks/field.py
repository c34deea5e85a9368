"""The field study: store a finished one as the leaderboard, write its page's figures, and check its tests.

python -m benchmarks.field store SWEEP_DIR
python -m benchmarks.field page
python -m benchmarks.field errors
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.markdown import table
from metafs.data.planted import is_planted
from metafs.report import standings as words
from metafs.report.plots import contest as plots
from metafs.report.sections.contest import named
from metafs.results import statistics
from metafs.results.contest import Contest, Problem, Trial, contests
from metafs.results.folder import find_runs
from metafs.results.leaderboard import Leaderboard
from metafs.results.ranking import name_runs, ranked_sets
from metafs.results.result import read_result
from metafs.results.standings import Standings

PAGE = Path(__file__).parents[1] / "docs" / "field.md"
NAMED = ("random", "climb", "daco", "mmaco", "aco")
UNSEARCHED = {"no search + contrast": "the filter", "no search + elastic_net": "the lasso"}


def store(folder: Path) -> None:
    results = [read_result(run) for run in sorted(find_runs(folder))]
    versions = {key: results[0].versions[key] for key in ("metafs", "python", "numpy", "scikit-learn", "numba")}
    Leaderboard(versions=versions, contests=contests(ranked_sets(name_runs(results)))).save()


def equal_optimizers(rng: np.random.Generator, optimizers: int, datasets: int) -> Standings:
    """Datasets differ in level and noise, and rounding makes ties."""

    def trial(level: float, noise: float) -> Trial:
        curves = np.sort(level + noise * rng.standard_t(4, (6, 3))).round(2)
        early, late = (level + noise * rng.standard_t(4, 2)).round(2)
        traces = [list(zip((1, 10, 100), curve, strict=True)) for curve in curves]
        return Trial(fitness=curves[:, -1], size=3, heldout=late, along_search={10: early, 100: late}, traces=traces)

    problems = []
    for name in map(str, range(datasets)):
        level, noise = rng.uniform(0.6, 0.8), rng.uniform(0.01, 0.05)
        trials = {str(number): trial(level, noise) for number in range(optimizers)}
        problems.append(Problem(dataset=name, cohort=name, checksum=name, optimizers=trials))
    return Standings(Contest(name="", conditions="", budget=100, measure="accuracy", problems=problems))


def errors() -> None:
    """How often each finding tells equal optimizers apart."""
    for optimizers, datasets, trials in (5, 1, 500), (5, 12, 500), (100, 12, 200):
        rng, found = np.random.default_rng(optimizers * datasets), []
        for _ in range(trials):
            standings = equal_optimizers(rng, optimizers, datasets)
            tests = standings.fitness_tests, standings.anytime_tests, standings.heldout_tests(standings.control)
            trends = words.payoff_finding(standings), words.along_finding(standings)
            claims = [standings.spans_datasets and "noise" not in str(trend) for trend in trends]
            found.append([*(any(test.differs for test in each.values()) for each in tests), *claims])
        rates = zip(("fitness", "area", "held-out", "payoff", "along"), np.mean(found, axis=0).tolist(), strict=True)
        print(f"{optimizers} optimizers, {datasets} datasets, {trials} trials:", dict(rates), flush=True)


def page() -> None:
    """Rewrite the figures, and each part of the page that stands between two comments with its name."""
    fields = [Standings(contest) for contest in reversed(Leaderboard.load().contests)]
    text = PAGE.read_text("utf-8")
    for name, part in {"answers": answers, "named": named_rows, "leaderboard": all_rows}.items():
        mark = f"<!-- {name} -->"
        before, _, after = text.split(mark)
        text = f"{before}{mark}\n{part(fields)}\n{mark}{after}"
    PAGE.write_text(text, "utf-8")
    for standings in fields:
        stem, shown = f"field-{standings.contest.name.split()[0]}", named(standings, NAMED[1:4])
        for figure in plots.mean_ranks(stem, standings, shown), plots.fitness_against_heldout(stem, standings, shown):
            PAGE.with_name(f"{figure.name}.svg").write_text(figure.svg, "utf-8")


def answers(fields: list[Standings]) -> str:
    columns = [_answers(standings) for standings in fields]
    rows = [[question, *(column[question] for column in columns)] for question in columns[0]]
    return table(["", *(f"`{standings.contest.name}`" for standings in fields)], rows)


def _answers(standings: Standings) -> dict[str, str]:
    gaps, along, names = standings.gaps, standings.along_search, standings.names
    exact = [problem for problem in standings.problems if problem.exact]
    exact_lead = [problem.exact.heldout - problem.optimizers["random"].heldout for problem in exact]

    def tally(tests: dict[str, statistics.Contrast]) -> str:
        signs = [np.sign(test.gain) for name, test in tests.items() if test.differs and name in names]
        return f"{signs.count(1)} better, {signs.count(-1)} worse"

    def reached(number: int) -> str:
        return f"reaches {np.count_nonzero(gaps[:, number] == 0)} of {len(gaps)}, mean gap {gaps[:, number].mean():.4f}"

    def points(by_dataset: np.ndarray) -> str:
        return "{:+.1f} ({:+.1f} to {:+.1f})".format(*statistics.mean_interval(100 * np.asarray(by_dataset)))

    is_real = [not is_planted(problem.dataset) for problem in standings.problems]
    nearest = int(gaps.mean(axis=0).argmin())
    return {
        f"The {len(names) - 1} others against `random`, by fitness": tally(standings.fitness_tests),
        "Against `random`, held out": tally(standings.heldout_tests("random")),
        "Against `climb`, held out": tally(standings.heldout_tests("climb")),
        "Nearest to the optimum": f"{names[nearest]} {reached(nearest)}",
        "`random` against the optimum": reached(names.index("random")),
        "Held-out points, best quarter by fitness minus worst": points(standings.payoff),
        "The same on the real cohorts alone": points(standings.payoff[is_real]),
        "Held-out points, 1,000 evaluations minus 10": points((along[1000] - along[10]).mean(axis=1)),
        f"Held-out points, the optimum minus `random` ({len(exact)} tasks)": points(exact_lead),
    }


def named_rows(fields: list[Standings]) -> str:
    rows = []
    for standings in fields:
        places, holding = words.search_places(standings), words.heldout_places(standings)
        scores, tests = words.heldout_by_method(standings), standings.heldout_tests("climb")
        for name in dict.fromkeys([next(iter(places)), next(iter(holding)), *NAMED, *standings.unsearched]):
            lead = tests[name].interval if name in tests else None
            difference = "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * end for end in lead)) if lead else ""
            heldout = [str(holding[name]), f"{100 * scores[name].mean():.1f}", difference]
            rows.append([standings.contest.name, UNSEARCHED.get(name, name), str(places.get(name, "")), *heldout])
    return table(["Fitness", "Method", "Place by fitness", "Place held out", "Held out (%)", "Minus `climb`"], rows)


def all_rows(fields: list[Standings]) -> str:
    def cells(standings: Standings, name: str) -> list[str]:
        number, test = standings.names.index(name), standings.fitness_tests.get(name)
        mark = ""
        if test and test.differs:
            mark = " ▲" if test.gain > 0 else " ▼"
        rank = "{:.0f} ({:.0f} to {:.0f})".format(*standings.ranks[number])
        reached = np.count_nonzero(standings.gaps[:, number] == 0)
        return [rank + mark, str(reached), f"{100 * standings.heldout[:, number].mean():.1f}"]

    def mean_rank(name: str) -> float:
        return sum(standings.ranks[standings.names.index(name)].value for standings in fields)

    titles = ("mean rank", "optima", "held out (%)")
    header = [f"{standings.contest.name.split()[0]}: {title}" for standings in fields for title in titles]
    rows = [
        [name, *(cell for standings in fields for cell in cells(standings, name))]
        for name in sorted(fields[0].names, key=mean_rank)
    ]
    return table(["Optimizer", *header], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("store", "page", "errors"))
    parser.add_argument("folder", nargs="?", type=Path)
    arguments = parser.parse_args()
    if arguments.task == "store":
        store(arguments.folder)
    else:
        {"page": page, "errors": errors}[arguments.task]()
