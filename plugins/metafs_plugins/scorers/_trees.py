"""The CART builder behind `dt` and `rf`: scikit-learn's trees, with random numbers of its own.

Only the branches that hold a test sample are grown, and no tree is stored. A node's random numbers come from the seed,
the fold, the tree and the path to it, so skipping one branch or sample changes nothing elsewhere. All subsets share
a tree's bootstrap sample, and with it each gene's best split of the root.
"""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from metafs.api import UNSOLVED, Bools, Floats, Folds, Ints, Scorer
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._batches import BATCH, labels_in_batches
from metafs_plugins.scorers._split import (
    CONSTANT,
    MAX_SAMPLES,
    NO_SPLIT,
    Node,
    Samples,
    Sorted,
    best_split,
    encode,
    list_minority,
)

_REMEMBERED_ROOTS = 2**23
_SORTED_VALUES = 2**24
_DEFAULTS = {
    "criterion": "gini",
    "class_weight": None,
    "max_leaf_nodes": None,
    "monotonic_cst": None,
    "min_weight_fraction_leaf": 0,
    "min_impurity_decrease": 0,
    "ccp_alpha": 0,
}

Genes = NDArray[np.uint32]


class _Rules(NamedTuple):
    trees: int
    bootstrap: bool
    max_depth: int
    min_split: int
    min_leaf: int
    seed: int
    draws: Ints  # how many genes a node tries, for each size of subset


class _Stack(NamedTuple):
    """The nodes yet to be grown. The last row of `totals` and `sizes` stays the root's."""

    entries: Ints  # where its members start, the range of its waiting test samples, its depth and its random key
    totals: Floats  # each class's weight
    sizes: Ints  # each class's members


class _Work(NamedTuple):
    by_class: Samples
    training: Samples
    drawn: Samples  # the distinct samples of a tree
    aside: Samples
    waiting: Ints  # test columns; each node's are a range of these
    swaps: Ints
    roots: Ints  # (folds, trees, genes): best splits, 0 until known; empty where too large
    stack: _Stack


def tree_scorer(estimator: Any, X: Floats, y: Ints, folds: Folds, trees: int, bootstrap: bool) -> Scorer | None:
    """A scorer for the tree parameters of `estimator`, or None where one is not implemented."""
    depth = MAX_SAMPLES if estimator.max_depth is None else estimator.max_depth
    split, leaf = estimator.min_samples_split, estimator.min_samples_leaf
    draws = _draws(estimator.max_features, X.shape[1])
    implemented = (
        all(np.array_equal(getattr(estimator, name), value) for name, value in _DEFAULTS.items())  # type: ignore[arg-type]
        and all(isinstance(count, int | np.integer) and count >= 1 for count in (trees, depth, split, leaf))
        and split >= 2
        and len(X) <= MAX_SAMPLES
        and max(X.max(), -X.min()) < np.finfo(np.float32).max
    )
    if draws is None or not implemented:
        return None
    seed = int(check_random_state(deepcopy(estimator.random_state)).randint(2**31))
    rules = _Rules(int(trees), bool(bootstrap), int(depth), int(max(split, 2 * leaf)), int(leaf), seed, draws)
    return (TreeScorer if X.size <= _SORTED_VALUES else SubsetBySubset)(X, y, folds, rules)


def _draws(max_features: Any, genes: int) -> Ints | None:
    sizes = np.arange(genes + 1).clip(1)
    match max_features:
        case None:
            draws = sizes
        case "sqrt":
            draws = np.sqrt(sizes)
        case "log2":
            draws = np.log2(sizes)
        case int() if max_features >= 1:
            draws = np.minimum(sizes, max_features)
        case float() if 0 < max_features <= 1:
            draws = max_features * sizes
        case _:
            return None
    return draws.astype(np.int64).clip(1)


class TreeScorer:
    def __init__(self, X: Floats, y: Ints, folds: Folds, rules: _Rules) -> None:
        samples, genes = X.shape
        self.X, self.rules, self.classes = X, rules, int(y.max()) + 1
        self.folds = np.ascontiguousarray(folds.train), folds.tested.astype(np.uint16), folds.bounds
        self.sorted, self.unsorted = Sorted.create(samples, genes), np.ones(genes, dtype=bool)
        self.node = Node.create(y)
        remembered = genes if len(folds) * rules.trees * genes <= _REMEMBERED_ROOTS else 0
        rows = samples + 2, self.classes
        stack = _Stack(np.zeros((samples + 2, 5), np.int64), np.zeros(rows), np.zeros(rows, np.int64))
        self.work = _Work(
            by_class=np.argsort(y, kind="stable").astype(np.uint16),
            training=np.zeros(samples, np.uint16),
            drawn=np.zeros(samples, np.uint16),
            aside=np.zeros(samples, np.uint16),
            waiting=np.zeros(len(folds.tested), np.int64),
            swaps=np.zeros(genes, np.int64),
            roots=np.zeros((len(folds), rules.trees, remembered), np.int64),
            stack=stack,
        )

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        if len(masks) > BATCH and not with_scores:
            return labels_in_batches(self, masks)
        subsets, genes = np.divmod(np.flatnonzero(masks), masks.shape[1])
        if self.unsorted[genes].any():
            new = np.unique(genes[self.unsorted[genes]])
            for part in np.array_split(new, len(new) * len(self.X) // 2**20 + 1):
                self.sorted.fill(self.X, part)
            self.unsorted[new] = False
        starts = np.searchsorted(subsets, np.arange(len(masks) + 1))
        votes = np.zeros((len(masks), len(self.work.waiting), self.classes))
        chosen = genes.astype(np.uint32)
        _vote(self.rules, self.sorted, self.node, self.work, *self.folds, chosen, starts, not with_scores, votes)
        votes /= self.rules.trees
        return votes.argmax(axis=2), votes if with_scores else None


class SubsetBySubset:
    """For a matrix too large to keep sorted. A subset that is itself too large goes to scikit-learn."""

    def __init__(self, X: Floats, y: Ints, folds: Folds, rules: _Rules) -> None:
        self.X, self.y, self.folds, self.rules = X, y, folds, rules

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        labels = np.full((len(masks), len(self.folds.tested)), UNSOLVED)
        scores = np.zeros((*labels.shape, self.y.max() + 1)) if with_scores else None
        for subset in np.flatnonzero(masks.sum(axis=1) * len(self.X) <= _SORTED_VALUES):
            X = self.X[:, masks[subset]]
            scorer = TreeScorer(X, self.y, self.folds, self.rules)
            labels[subset], shares = scorer.predict(np.ones((1, X.shape[1]), dtype=bool), with_scores)
            if scores is not None:
                scores[subset] = shares
        return labels, scores


@kernel(_nrt=False)
def _vote(
    rules: _Rules,
    table: Sorted,
    node: Node,
    work: _Work,
    train: Bools,
    tested: Samples,
    bounds: Ints,
    genes: Genes,
    starts: Ints,
    stop_early: bool,
    votes: Floats,
) -> None:
    """Add up the trees' class shares. With `stop_early`, a sample gets no more once its winner is certain."""
    for fold in range(len(train)):
        size = 0
        for sample in work.by_class:
            work.training[size] = sample
            size += train[fold, sample]
        for tree in range(rules.trees):
            key = _mix(_mix(_mix(rules.seed) + fold) + tree)
            distinct = _draw_samples(node, work, size, rules.bootstrap, key)
            remaining = rules.trees - tree
            for subset in range(len(votes)):
                waiting = 0
                for column in range(bounds[fold], bounds[fold + 1]):
                    work.waiting[waiting] = column
                    waiting += not (stop_early and tree > remaining and _lead(votes, subset, column) > remaining + 1e-6)
                if waiting:
                    chosen, roots = genes[starts[subset] : starts[subset + 1]], work.roots[fold, tree]
                    _grow(rules, table, node, work, chosen, roots, distinct, waiting, tested, _mix(key), votes[subset])


@step(forceinline=True)
def _mix(key: int) -> Any:
    """A step of SplitMix64."""
    bits = np.uint64(key) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))


@step(forceinline=True)
def _below(limit: int, key: int) -> int:
    return (_mix(key) & 0xFFFFFFFF) * limit >> 32


@step(forceinline=True)
def _draw_samples(node: Node, work: _Work, size: int, bootstrap: bool, key: int) -> int:
    """Set the samples' weights and describe the root. Returns how many samples have any weight."""
    training, weights, totals, sizes = work.training, node.weights, work.stack.totals, work.stack.sizes
    for place in range(size):
        weights[training[place]] = not bootstrap
    for draw in range(size if bootstrap else 0):
        weights[training[_below(size, key + 1 + draw)]] += 1
    for code in range(len(node.totals)):
        totals[-1, code] = sizes[-1, code] = 0
    distinct = 0
    for place in range(size):
        sample = work.drawn[distinct] = training[place]
        totals[-1, node.y[sample]] += weights[sample]
        sizes[-1, node.y[sample]] += weights[sample] > 0
        distinct += weights[sample] > 0
    return distinct


@step(forceinline=True)
def _lead(votes: Floats, subset: int, column: int) -> float:
    best = second = 0.0
    for code in range(votes.shape[2]):
        second = max(second, min(best, votes[subset, column, code]))
        best = max(best, votes[subset, column, code])
    return best - second


@step(forceinline=True)
def _grow(
    rules: _Rules,
    table: Sorted,
    node: Node,
    work: _Work,
    genes: Genes,
    roots: Ints,
    distinct: int,
    tests: int,
    tested: Samples,
    key: int,
    votes: Floats,
) -> None:
    """Grow one tree, depth first. A node has the members `start:end` and the waiting test samples `first:last`."""
    members, totals, waiting, stack = node.members, node.totals, work.waiting, work.stack
    for place in range(distinct):
        members[place] = work.drawn[place]
    height = _push(stack.entries, 0, (0, 0, tests, 0, key))
    while height:
        height -= 1
        top = stack.entries[height]
        start, first, last, depth, key = top[0], top[1], top[2], top[3], top[4]
        if first == last:
            continue
        row = np.uint64(height if depth else len(stack.sizes) - 1)
        end, weight, heaviest = start, 0.0, 0.0
        for code in range(len(totals)):
            totals[code], node.ends[code] = stack.totals[row, code], end + stack.sizes[row, code]
            end, weight, heaviest = node.ends[code], weight + totals[code], max(heaviest, totals[code])
        split, gene = NO_SPLIT, genes[0]
        if heaviest < weight and depth < rules.max_depth and end - start >= rules.min_split:
            known = roots[: 0 if depth else len(roots)]
            split, gene = _choose(rules, table, node, start, end, weight, genes, work.swaps, known, key)
        if split <= NO_SPLIT:
            for place in range(first, last):
                for code in range(len(totals)):
                    votes[waiting[place], code] += totals[code] / weight
            continue

        middle, threshold = _partition(table, gene, MAX_SAMPLES - (split & MAX_SAMPLES), node, start, work, height)
        divide = first
        for place in range(first, last):
            column = waiting[place]
            waiting[place], waiting[divide] = waiting[divide], column
            divide += table.ascending[gene, table.ranks[gene, tested[column]]] <= threshold
        height = _push(stack.entries, height, (start, first, divide, depth + 1, _mix(key - 1)))
        height = _push(stack.entries, height, (middle, divide, last, depth + 1, _mix(key - 2)))


@step(forceinline=True)
def _push(entries: Ints, height: int, entry: tuple[int, ...]) -> int:
    for field in range(5):
        entries[height, field] = entry[field]
    return height + 1


@step(forceinline=True)
def _partition(table: Sorted, gene: int, cut: int, node: Node, start: int, work: _Work, row: int) -> tuple[Any, float]:
    """Move the left side to the front, in order, and describe the sides in the stack's `row` and the next.

    Returns where the right side starts, and the threshold.
    """
    members, aside, totals, sizes = node.members, work.aside, work.stack.totals, work.stack.sizes
    begin, middle, moved = np.uint64(start), np.uint64(start), np.uint64(0)
    # Distances from the cut wrap round on the left, so the least and the greatest are the two beside it.
    above, below = ~np.uint64(0), np.uint64(0)
    for code in range(len(node.totals)):
        end, before, left = np.uint64(node.ends[code]), middle, 0.0
        for place in range(begin, end):
            sample = members[middle] = aside[moved] = members[place]
            distance = np.uint64(np.int64(table.levels[gene, sample]) - cut)
            goes_left = distance >> np.uint64(63)
            middle, moved = middle + goes_left, moved + (np.uint64(1) - goes_left)
            above, below = min(above, distance), max(below, distance)
            left += node.weights[sample] * np.int64(goes_left)
        totals[row, code], totals[row + 1, code] = left, node.totals[code] - left
        sizes[row, code], sizes[row + 1, code] = middle - before, end - begin - (middle - before)
        begin = end
    for place in range(moved):
        members[middle + place] = aside[place]
    lower, upper = table.ascending[gene, cut + np.int64(below)], table.ascending[gene, cut + np.int64(above)]
    return np.int64(middle), lower / 2.0 + upper / 2.0


@step(forceinline=True)
def _choose(
    rules: _Rules,
    table: Sorted,
    node: Node,
    start: int,
    end: int,
    weight: float,
    genes: Genes,
    swaps: Ints,
    known: Ints,
    key: int,
) -> tuple[int, int]:
    """The best split among genes drawn without replacement. Drawing goes on while all of them are constant."""
    best, best_gene, tried, perfect = CONSTANT, genes[0], 0, encode(weight, 0)
    minority = list_minority(node, start, end)
    while tried < len(genes) and (tried < rules.draws[len(genes)] or best == CONSTANT):
        other = swaps[tried] = tried + _below(len(genes) - tried, key + tried)
        gene = genes[other]
        genes[tried], genes[other] = gene, genes[tried]
        tried += 1
        split = known[gene] if len(known) else 0
        if not split:
            split = best_split(table, gene, node, start, end, minority, rules.min_leaf)
            if len(known):
                known[gene] = split
        # Of equal scores the first drawn wins, whatever its rank.
        if split > (best | MAX_SAMPLES if best > NO_SPLIT else best):
            best, best_gene = split, gene
            if best | MAX_SAMPLES == perfect:
                break
    for undone in range(tried - 1, -1, -1):
        genes[undone], genes[swaps[undone]] = genes[swaps[undone]], genes[undone]
    return best, best_gene
