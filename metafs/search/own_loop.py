"""Runs an optimizer that owns its loop, on the caller's thread, and stops it when the budget is spent."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from metafs.api import Bools, LoopOptimizer, Objective, Outcome
from metafs.errors import PluginError
from metafs.search.contracts import call, checked_masks
from metafs.search.ledger import BudgetSpent, Ledger

# Libraries draw from the global generators, so their searches take turns. Under the GIL they mostly would anyway.
_GLOBAL_GENERATORS = threading.RLock()


def run_own_loop(optimizer: LoopOptimizer, ledger: Ledger) -> None:
    stops: list[BaseException] = []

    def score(masks: Bools) -> Outcome:
        """Some libraries swallow exceptions, so whatever ends the search is remembered, and raised again."""
        if not stops:
            try:
                outcome = ledger.score(checked_masks(optimizer, masks, ledger.space.genes))
                if not ledger.is_spent:
                    return outcome
                stops.append(BudgetSpent())
            except BaseException as error:
                stops.append(error)
        raise BudgetSpent

    objective = Objective(ledger.space, score, optimizer.transfer)
    while not stops:
        seed, spent_before = int(ledger.space.rng.integers(1, 2**31)), ledger.spent
        try:
            with _global_generators_seeded(seed):
                call(optimizer, optimizer.minimize, objective, seed)
        except (BudgetSpent, PluginError):
            if not stops:
                raise
        if not stops and ledger.spent == spent_before:
            raise PluginError(f"The optimizer '{optimizer.name}' returned from minimize() without an evaluation.")
    if not isinstance(stops[0], BudgetSpent):
        raise stops[0]


@contextmanager
def _global_generators_seeded(seed: int) -> Iterator[None]:
    with _GLOBAL_GENERATORS:
        numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)  # noqa: NPY002
            random.setstate(python_state)
