"""Drives an optimizer until its budget is spent."""

import math
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from metafs.api import BaseOptimizer, Bools, LoopOptimizer, Optimizer, Outcome, SearchSpace
from metafs.errors import MetafsError
from metafs.search.contracts import call, checked_masks
from metafs.search.ledger import Ledger, Search
from metafs.search.own_loop import run_own_loop
from metafs.search.recipe import MOST_EVALUATIONS
from metafs.wording import duration

_SECONDS_TO_ESTIMATE = 0.2
_PAST_COUNTING = 10**18


def search(
    optimizer: BaseOptimizer, space: SearchSpace, evaluate: Callable[[Bools], Outcome], advance: Callable[[int], None]
) -> Search:
    optimizer = deepcopy(optimizer)
    needed = call(optimizer, optimizer.evaluations_needed, space)
    if needed is not None:
        if needed > space.budget:
            raise _past_the_budget(optimizer, space, needed, evaluate)
        advance(space.budget - needed)
        space = replace(space, budget=needed)
    ledger = Ledger(space, evaluate, advance, optimizer.keeps_front)
    if isinstance(optimizer, LoopOptimizer):
        run_own_loop(optimizer, ledger)
    else:
        assert isinstance(optimizer, Optimizer)
        _ask_and_tell(optimizer, ledger)
    return ledger.found()


def _ask_and_tell(optimizer: Optimizer, ledger: Ledger) -> None:
    call(optimizer, optimizer.start, ledger.space)
    while True:
        outcome = ledger.score(checked_masks(optimizer, call(optimizer, optimizer.ask), ledger.space.genes))
        if ledger.is_spent:
            return
        call(optimizer, optimizer.tell, outcome)


def _past_the_budget(
    optimizer: BaseOptimizer, space: SearchSpace, needed: int, evaluate: Callable[[Bools], Outcome]
) -> MetafsError:
    if needed < _PAST_COUNTING:
        seconds = needed * _seconds_a_subset(space, evaluate)
        amount = f"{needed:,} evaluations, about {duration(seconds)} for each search"
    else:
        amount = f"over 10^{int(math.log10(needed))} evaluations, thousands of years at the least"
    advice = f"Give budget={needed}, or lower" if needed <= MOST_EVALUATIONS else "Lower"
    return MetafsError(
        f"To choose up to {space.max_genes} of {space.genes:,} genes, optimizer={optimizer.name} needs {amount}. "
        f"The budget is {space.budget:,}. {advice} max_genes or prefilter.keep."
    )


def _seconds_a_subset(space: SearchSpace, evaluate: Callable[[Bools], Outcome]) -> float:
    """Timed on ever larger batches, as the first pays for compiling and small ones for their calls."""
    largest = replace(space, min_genes=space.max_genes)
    left, seconds_each = space.budget, 0.0
    for batch in (1, 2, 8, 64, 512):
        if batch > left or (batch > 2 and batch * seconds_each > _SECONDS_TO_ESTIMATE):
            break
        masks, started = largest.random_subsets(batch), time.thread_time()
        evaluate(masks)
        left, seconds_each = left - batch, (time.thread_time() - started) / batch
    return seconds_each
