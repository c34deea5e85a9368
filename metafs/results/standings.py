"""A contest's two questions, apart: who searches best, and whose panels hold up."""

from collections.abc import Callable
from functools import cached_property
from itertools import compress

import numpy as np

from metafs.api import Floats
from metafs.results import statistics
from metafs.results.anytime import SAME_FITNESS, Anytime
from metafs.results.contest import Contest, Problem, Trial
from metafs.results.methods import grouped
from metafs.results.statistics import Contrast
from metafs.task.intervals import Estimate
from metafs.wording import count

FEWEST_DATASETS = 6  # with fewer, even one method that always wins has p > 0.05
_FEWEST_TO_CORRELATE = 4


class Standings:
    """For the largest block of optimizers and problems that has no gap. Arrays follow the order of `names`.

    `controls` are names in order of preference. The first that took part is the one that the others are tested against.
    """

    def __init__(self, contest: Contest, controls: tuple[str, ...] = ("random",)) -> None:
        everyone = contest.optimizers
        has = np.array([[name in problem.optimizers for name in everyone] for problem in contest.problems])
        problems, optimizers = statistics.complete_block(has)
        self.contest = contest
        self.problems: list[Problem] = list(compress(contest.problems, problems))
        self.names: list[str] = list(compress(everyone, optimizers))
        self.left_out = [*compress(everyone, ~optimizers), *(p.dataset for p in compress(contest.problems, ~problems))]
        self.control = next((name for name in controls if name in self.names), self.names[0])
        self.cohorts = len({problem.cohort for problem in self.problems})
        self.spans_datasets = self.cohorts >= FEWEST_DATASETS
        self._fitness = [self._of_each(problem, lambda trial: trial.fitness).T for problem in self.problems]

    @property
    def title(self) -> str:
        datasets = [problem.dataset for problem in self.problems]
        named = " and ".join(datasets) if len(datasets) < 3 else count(len(datasets), "dataset")
        return f"{self.contest.name} on {named}"

    # Who searches best.

    @cached_property
    def ranks(self) -> list[Estimate]:
        """The mean rank by fitness among the optimizers that met the same search."""
        units = self._units([statistics.ranks_by_row(fitness) for fitness in self._fitness])
        intervals = (statistics.mean_interval(column) for column in units.T)
        return [Estimate(*np.clip(interval, 1, len(self.names)).tolist()) for interval in intervals]

    @cached_property
    def order(self) -> list[int]:
        return sorted(range(len(self.names)), key=lambda number: round(self.ranks[number].value, 9))

    @cached_property
    def mean_fitness(self) -> Floats:
        """(problems, optimizers)."""
        return np.array([fitness.mean(axis=0) for fitness in self._fitness])

    @cached_property
    def fitness_tests(self) -> dict[str, Contrast]:
        """Fitness has another scale in each problem, so each search counts as a win, a tie or a loss."""
        leads = [self._over_control(fitness) for fitness in self._fitness]
        return self._tested(self._units([np.sign(lead) * (np.abs(lead) > SAME_FITNESS) for lead in leads]))

    @property
    def searches(self) -> int:
        """How many each optimizer made."""
        return sum(map(len, self._fitness))

    @cached_property
    def anytime(self) -> Anytime | None:
        trials = [[problem.optimizers[name] for name in self.names] for problem in self.problems]
        if not all(trial.traces for rivals in trials for trial in rivals):
            return None
        traces = [list(search) for rivals in trials for search in zip(*(trial.traces for trial in rivals), strict=True)]
        best_known = [
            problem.exact.fitness if problem.exact else fitness.max(axis=1)
            for problem, fitness in zip(self.problems, self._fitness, strict=True)
        ]
        return Anytime.of(traces, np.concatenate(best_known), self.contest.budget)

    @cached_property
    def anytime_tests(self) -> dict[str, Contrast]:
        if self.anytime is None:
            return {}
        by_problem = np.split(self.anytime.areas, np.cumsum([len(fitness) for fitness in self._fitness])[:-1])
        return self._tested(self._over_control(self._units(by_problem)))

    @cached_property
    def gaps(self) -> Floats | None:
        """(searches whose optimum is known, optimizers): how far below it each ended."""
        pairs = zip(self.problems, self._fitness, strict=True)
        gaps = [np.array(problem.exact.fitness)[:, None] - fitness for problem, fitness in pairs if problem.exact]
        if not gaps:
            return None
        return np.where(np.concatenate(gaps) > SAME_FITNESS, np.concatenate(gaps), 0)

    # Whose panels hold up.

    @cached_property
    def heldout(self) -> Floats:
        """(cohorts, optimizers)."""
        return self.by_cohort([self._of_each(problem, lambda trial: trial.heldout) for problem in self.problems])

    @cached_property
    def unsearched(self) -> dict[str, Floats]:
        """The held-out figure in each cohort, for the methods without a search that met all the problems."""
        names = [name for name in self.problems[0].unsearched if all(name in p.unsearched for p in self.problems)]
        return {name: self.by_cohort([p.unsearched[name].heldout for p in self.problems]) for name in names}

    def heldout_tests(self, control: str) -> dict[str, Contrast]:
        """Empty with too few cohorts, as the searches of one cohort share their patients."""
        if not self.spans_datasets or self.contest.measure is None:
            return {}
        columns = dict(zip(self.names, self.heldout.T, strict=True)) | self.unsearched
        gains = {name: column - columns[control] for name, column in columns.items() if name != control}
        return dict(zip(gains, statistics.sign_flips(np.transpose(list(gains.values()))), strict=True)) if gains else {}

    @cached_property
    def along_search(self) -> dict[int, Floats]:
        """By the evaluations spent, the held-out figure of (cohorts, optimizers)."""
        trials = [problem.optimizers[name] for problem in self.problems for name in self.names]
        shared = [spent for spent in trials[0].along_search if all(spent in trial.along_search for trial in trials)]
        by_problem = [self._of_each(p, lambda trial: [trial.along_search[n] for n in shared]) for p in self.problems]
        return dict(zip(shared, np.moveaxis(self.by_cohort(by_problem), 2, 0), strict=True))

    @cached_property
    def payoff(self) -> Floats | None:
        """For each cohort, the held-out lead of the quarter of optimizers that searched it best over the worst."""
        if self.contest.measure is None or len(self.names) < _FEWEST_TO_CORRELATE:
            return None
        leads = []
        for problem, fitness in zip(self.problems, self.mean_fitness, strict=True):
            heldout = self._of_each(problem, lambda trial: trial.heldout)
            low, high = np.quantile(fitness, [0.25, 0.75])
            leads.append(heldout[fitness >= high].mean() - heldout[fitness <= low].mean())
        return self.by_cohort(leads)

    def by_cohort(self, by_problem: list) -> Floats:
        """Datasets of the same patients count as one."""
        cohorts = grouped(zip(self.problems, by_problem, strict=True), lambda pair: pair[0].cohort)
        return np.array([np.mean([value for _, value in pairs], axis=0) for pairs in cohorts.values()])

    def _of_each(self, problem: Problem, read: Callable[[Trial], object]) -> Floats:
        return np.array([read(problem.optimizers[name]) for name in self.names], dtype=float)

    def _units(self, by_problem: list[Floats]) -> Floats:
        """From each problem's (searches, optimizers) to independent rows: the cohorts, or if few, the searches."""
        if self.spans_datasets:
            return self.by_cohort([searches.mean(axis=0) for searches in by_problem])
        return np.concatenate(by_problem)

    def _over_control(self, values: Floats) -> Floats:
        return values - values[:, [self.names.index(self.control)]]

    def _tested(self, gains: Floats) -> dict[str, Contrast]:
        """Empty where even an optimizer that led in every unit would pass for luck, among so many."""
        others = [name != self.control for name in self.names]
        with_a_winner = np.column_stack([np.ones(len(gains)), gains[:, others]])
        if not any(others) or not statistics.sign_flips(with_a_winner)[0].differs:
            return {}
        return dict(zip(compress(self.names, others), statistics.sign_flips(gains[:, others]), strict=True))
