"""The stored results of `study=field`, and how a new optimizer joins them."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from metafs.files import write_whole
from metafs.results.contest import Contest, Problem
from metafs.results.heldout import Stored

STORED = Path(__file__).with_name("leaderboard.json.gz")
STUDY, CONTROL = "field", "random"

_DIGITS = 11
_ROUNDING = 1e-7  # another processor may sum in another order


class Leaderboard(Stored):
    versions: dict[str, str]  # of the code that ran the study
    contests: list[Contest]

    @classmethod
    def load(cls) -> Self:
        return cls.model_validate_json(gzip.decompress(STORED.read_bytes()))

    def save(self) -> None:
        rounded = json.loads(self.model_dump_json(), parse_float=lambda text: round(float(text), _DIGITS))
        write_whole(STORED, gzip.compress(json.dumps(rounded, separators=(",", ":")).encode(), mtime=0))

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(problem.dataset for contest in self.contests for problem in contest.problems))


@dataclass(frozen=True)
class Placement:
    contest: Contest  # with the newcomers, on the problems that they met and that have not changed
    newcomers: list[str]
    changed: list[str]  # datasets


def place(stored: Contest, fresh: Contest) -> Placement:
    """`fresh` holds the newcomers and a rerun of the control, which shows whether a problem is still the stored one."""
    names = {name: f"{name} (new)" if name in stored.optimizers else name for name in fresh.optimizers}
    del names[CONTROL]
    then = {problem.dataset: problem for problem in stored.problems}
    problems, changed = [], []
    for now in fresh.problems:
        old = then[now.dataset]
        if fresh.budget == stored.budget and _is_same_problem(old, now):
            joining = {names[name]: trial for name, trial in now.optimizers.items() if name != CONTROL}
            problems.append(old.model_copy(update={"optimizers": old.optimizers | joining}))
        else:
            changed.append(now.dataset)
    return Placement(stored.model_copy(update={"problems": problems}), list(names.values()), changed)


def _is_same_problem(old: Problem, now: Problem) -> bool:
    if CONTROL not in now.optimizers or old.checksum != now.checksum:
        return False
    first, second = ([*trial.fitness, trial.heldout] for trial in (old.optimizers[CONTROL], now.optimizers[CONTROL]))
    return len(first) == len(second) and np.allclose(np.array(first, float), np.array(second, float), 0, _ROUNDING)
