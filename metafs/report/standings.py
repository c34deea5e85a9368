"""A contest's tables and findings, for the page and the terminal."""

from collections.abc import Mapping

import numpy as np

from metafs.api import Floats
from metafs.report.blocks import Cell, Table, Text
from metafs.report.sections import verdicts
from metafs.report.wording import Unit, listed
from metafs.results import statistics
from metafs.results.anytime import NEARLY
from metafs.results.standings import FEWEST_DATASETS, Standings
from metafs.results.statistics import Contrast
from metafs.search.recipe import DEFAULT_PLUGINS
from metafs.task.intervals import Estimate
from metafs.task.measure import Measure
from metafs.wording import count

_FORMATS = {
    "Mean fitness": ".4f",
    "Gap to the optimum": ".4f",
    "Reaches it (%)": ".0f",
    "Area": ".3f",
    "Expected evaluations": ",.0f",
}
_CROWD = 20
_TEST = "a sign-flip test with Westfall and Young's correction, at the 5% level"


def tables(name: str, standings: Standings) -> list[Table]:
    of_panels = heldout_table(name, standings) if _tests_panels(standings) else None
    return [table for table in (search_table(name, standings), nearness_table(name, standings), of_panels) if table]


def findings(standings: Standings) -> list[Text]:
    sentences = [search_finding(standings), optimum_finding(standings)]
    if _tests_panels(standings):
        sentences.append(heldout_finding(standings, standings.control))
    if standings.spans_datasets:
        sentences.append(payoff_finding(standings))
    found = [Text(sentence, "finding") for sentence in sentences if sentence]
    if standings.left_out:
        needs = "Fitness is compared where every optimizer met every dataset"
        found.append(Text(f"{needs}, which leaves out {listed(standings.left_out, 30)}.", "caution"))
    return found


def search_table(name: str, standings: Standings) -> Table:
    names, tests = standings.names, standings.fitness_tests
    columns: dict[str, list] = {
        "Optimizer": names,
        "Mean rank": [_with_interval(rank, ".1f") for rank in standings.ranks],
        "Mean fitness": list(standings.mean_fitness.mean(axis=0)),
    }
    caption = f"By fitness, among the searches of the same samples. The 95% intervals are over {_units(standings)}."
    if tests:
        columns[f"Against {standings.control}"] = [_verdict(tests.get(own)) for own in names]
        columns["p (corrected)"] = [tests[own].adjusted if own in tests else None for own in names]
        caption += f" The verdict counts wins and losses, by {_TEST}."
    return _by_place(f"{name}-fitness", "Who searches best", standings, columns, caption)


def nearness_table(name: str, standings: Standings) -> Table | None:
    columns: dict[str, list] = {}
    captions = []
    if (gaps := standings.gaps) is not None:
        columns |= {"Gap to the optimum": list(gaps.mean(axis=0)), "Reaches it (%)": list(100 * (gaps == 0).mean(0))}
        captions.append(f"The gap is in fitness, over the {count(len(gaps), 'search')} whose optimum is known.")
    if anytime := standings.anytime:
        columns["Area"] = list(anytime.areas.mean(axis=0))
        columns["Expected evaluations"] = [n if np.isfinite(n) else None for n in anytime.expected_evaluations]
        captions.append(
            f"The area is under the share of targets reached. The expected evaluations are to get {NEARLY:.0%} of the "
            "way to the best known fitness, with restarts; a dash means never."
        )
    if not columns:
        return None
    columns = {"Optimizer": standings.names, **columns}
    return _by_place(f"{name}-nearness", "How near, and how soon", standings, columns, " ".join(captions))


def _by_place(name: str, title: str, standings: Standings, columns: Mapping[str, list], caption: str) -> Table:
    places = search_places(standings)
    rows = [[places[standings.names[i]], *(column[i] for column in columns.values())] for i in standings.order]
    return Table(name, title, ["Place", *columns], rows, caption, _FORMATS)


def heldout_table(name: str, standings: Standings) -> Table:
    unit, control = Unit(standings.contest.measure or ""), standings.control
    scores, tests = heldout_by_method(standings), standings.heldout_tests(control)
    places, by_fitness = heldout_places(standings), search_places(standings)
    header = ["Place", "Method", unit.heading("Held-out"), "Genes", "Place by fitness"]
    caption = f"The mean over {count(standings.cohorts, 'independent dataset')}."
    if tests:
        header[3:3] = [unit.gain_heading(f"Minus {control}"), f"Against {control}"]
        caption += f" The verdict is by {_TEST}; the 95% intervals are not corrected."
    rows: list = []
    for method, place in places.items():
        size = np.mean([(problem.optimizers | problem.unsearched)[method].size for problem in standings.problems])
        row: list = [place, method, unit.cell(scores[method].mean())]
        if tests:
            test = tests.get(method)
            row += [_gain_cell(test.interval, unit) if test and test.interval else None, _verdict(test)]
        rows.append([*row, size, by_fitness.get(method)])
    return Table(f"{name}-heldout", "Whose panels hold up", header, rows, caption, {"Genes": ".1f"})


def fitness_by_dataset(name: str, standings: Standings) -> Table:
    datasets = [problem.dataset for problem in standings.problems]
    rows: list = [[standings.names[i], *standings.mean_fitness[:, i]] for i in standings.order]
    if standings.gaps is not None:
        rows.insert(0, ["the optimum", *(np.mean(p.exact.fitness) if p.exact else None for p in standings.problems)])
    formats = dict.fromkeys(datasets, ".4f")
    return Table(f"{name}-fitness-by-dataset", "Mean fitness", ["Optimizer", *datasets], rows, formats=formats)


def heldout_by_method(standings: Standings) -> dict[str, Floats]:
    """In each cohort, with the methods that do not search."""
    return dict(zip(standings.names, standings.heldout.T, strict=True)) | standings.unsearched


def search_places(standings: Standings) -> dict[str, int]:
    return _places({name: -rank.value for name, rank in zip(standings.names, standings.ranks, strict=True)})


def heldout_places(standings: Standings) -> dict[str, int]:
    return _places({name: float(scores.mean()) for name, scores in heldout_by_method(standings).items()})


def search_finding(standings: Standings) -> str:
    if len(standings.names) == 1:
        return f"{standings.control} has no rival but the optimum."
    leaders = [name for name, place in search_places(standings).items() if place == 1]
    if standings.fitness_tests:
        text = f"By fitness ({_units(standings)}), {against(standings.control, standings.fitness_tests)}."
    else:
        text = f"With only {_units(standings)}, no test could tell these optimizers apart by fitness."
        if not standings.spans_datasets:
            text += " More runs or outer folds would allow one."
    if len(leaders) == len(standings.names):
        return f"{text} All have the same mean rank."
    return f"{text} The best mean rank, {standings.ranks[standings.order[0]].value:.1f}, goes to {listed(leaders)}."


def optimum_finding(standings: Standings) -> str | None:
    gaps = standings.gaps
    if gaps is None:
        return None

    def record(number: int) -> str:
        reached, gap = np.count_nonzero(gaps[:, number] == 0), gaps[:, number].mean()
        return f"has a mean gap of {gap:.4f} and reaches it in {reached:,} of them"

    nearest, control = int(gaps.mean(axis=0).argmin()), standings.names.index(standings.control)
    text = f"The optimum is known for {count(len(gaps), 'search')}. "
    text += f"Nearest comes {standings.names[nearest]}, which {record(nearest)}"
    return f"{text}." if nearest == control else f"{text}; {standings.control} {record(control)}."


def heldout_finding(standings: Standings, control: str) -> str:
    tests, title = standings.heldout_tests(control), Unit(standings.contest.measure or "").title
    if not tests:
        return f"It takes {FEWEST_DATASETS} independent datasets to test so many methods' held-out {title}."
    return f"By held-out {title} ({_units(standings)}), {against(control, tests)}."


def anytime_finding(standings: Standings) -> str:
    tests = standings.anytime_tests
    return f"By the area, {against(standings.control, tests)}." if tests else "There are too few searches for a test."


def payoff_finding(standings: Standings) -> str | None:
    if standings.payoff is None:
        return None
    words = {"better": "A better search gives a better panel", "worse": "A better search gives a worse panel"}
    words["undecided"] = "The panels of better and worse searches differ by no more than noise"
    subject = "from the quarter of optimizers with the lowest fitness on a dataset to the quarter with the highest"
    return _change(standings, standings.payoff, words, subject)


def along_finding(standings: Standings) -> str:
    along = standings.along_search
    first, last = min(along), max(along)
    words = {"better": "Searching on helps", "worse": "Searching on overfits"}
    words["undecided"] = "Searching on changes the panels' figure by no more than noise"
    subject = f"from {first:,} evaluations to {last:,}, on average over the optimizers"
    return _change(standings, (along[last] - along[first]).mean(axis=1), words, subject)


def placing(standings: Standings, name: str) -> str:
    """One optimizer's place on both questions."""
    if name not in standings.names:
        return f"{name} has no place, as some of its jobs failed."
    default, searching, holding = DEFAULT_PLUGINS["optimizer"], search_places(standings), heldout_places(standings)
    text = f"{name} takes place {searching[name]} of {len(searching)} by fitness"
    if test := standings.fitness_tests.get(name):
        text += f" ({against(standings.control, {'it': test})})"
    text += f", and place {holding[name]} of {len(holding)} by held-out {Unit(standings.contest.measure or '').title}"
    if default in standings.names and (test := standings.heldout_tests(default).get(name)):
        text += f" ({against(default, {'it': test})})"
    return f"{text}."


def against(control: str, tests: Mapping[str, Contrast]) -> str:
    return verdicts.against_control(control, list(tests), list(tests.values()))


def _tests_panels(standings: Standings) -> bool:
    """Fewer optimizers are tested with all other methods, by Holm's correction, which finds nothing in a crowd."""
    return standings.contest.measure is not None and len(standings.names) > _CROWD


def _change(standings: Standings, by_cohort: Floats, words: Mapping[str, str], subject: str) -> str:
    measure, change = standings.contest.measure or "", statistics.mean_interval(by_cohort)
    if not standings.spans_datasets:
        unit = Unit(measure)
        amount = f"{unit.cell(change.value, '+').text}{' points' if unit.is_share else ''} of held-out {unit.title}"
        luck = f"All optimizers share the luck of one set of patients, so a test takes {FEWEST_DATASETS} datasets."
        return f"The change is {amount} {subject}. {luck}"
    verdict = "undecided"
    if change.low > 1e-12 or change.high < -1e-12:
        verdict = "better" if change.value > 0 else "worse"
    return f"{words[verdict]}: {Measure(measure, *change).as_gain()} {subject}."


def _units(standings: Standings) -> str:
    if standings.spans_datasets:
        return count(standings.cohorts, "independent dataset")
    return f"{count(standings.searches, 'search')} of {listed([problem.dataset for problem in standings.problems])}"


def _places(scores: Mapping[str, float]) -> dict[str, int]:
    """The highest first. Equal scores share a place."""
    ordered = sorted(scores, key=lambda name: -round(scores[name], 9))
    first_with: dict[float, int] = {}
    return {name: first_with.setdefault(round(scores[name], 9), place) for place, name in enumerate(ordered, 1)}


def _verdict(test: Contrast | None) -> str:
    return verdicts.outcome(test) if test else "control"


def _with_interval(estimate: Estimate, spec: str) -> Cell:
    value, low, high = estimate
    if low == high:
        return Cell(value, f"{value:{spec}}")
    return Cell(value, f"{value:{spec}} ({low:{spec}} to {high:{spec}})", interval=(low, high))


def _gain_cell(gain: Estimate, unit: Unit) -> Cell:
    return _with_interval(Estimate(*(unit.factor * value for value in gain)), f"+{unit.spec}")
