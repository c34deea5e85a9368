"""Finds samples that are far more alike than the rest, whatever their depth or scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metafs.api import Floats, Ints
from metafs.data.scale import UNLOGGED, read_scale

Profiles = NDArray[np.float32]  # a row of length 1 for each sample; the product of two rows is their correlation

_FEWEST_GENES, _FEWEST_SAMPLES = 10, 8
_FEWEST_TELLING = 25  # genes in which a sample is not at the usual value
_MOST_GENES, _GENES_IN_LARGE_COHORTS = 1000, 128
_MOST_PRODUCTS = 5e10  # samples x samples x genes, past which fewer genes are used
_MOST_COMPARED = 32_000  # samples that are all compared with each other
_MOST_COMPARED_TWICE = 4000
_BLOCK = 2_000_000  # correlations in memory at once

_NEIGHBOURS = 30
MOST_REPEATS = 12  # of one individual
USUAL_REPEATS = 4
_NEARLY_IDENTICAL, _FAR_MORE_ALIKE = 0.25, 0.5  # closeness
# One glioma on two arrays has a closeness of 0.71; the closest strangers in six families of cohorts have 0.76.
_CLOSENESS_ACROSS_COHORTS, _CHANCE_ACROSS_COHORTS = 0.74, 0.05
_MOST_AXES = 15
_CHANCE_IN_A_FILE = 0.01
_FEWEST_CIRCLES = 3


@dataclass(frozen=True)
class _Evidence:
    """Circles this close and this unlikely are believed if together they hold this share of the samples."""

    closeness: float
    chance: float
    share: float


# The more samples come in repeats, the more accuracy they can fake, and the less can be put down to chance.
_ENOUGH = (
    _Evidence(closeness=0.95, chance=0.03, share=0.7),
    _Evidence(closeness=0.85, chance=0.05, share=0.35),
    _Evidence(closeness=0.5, chance=0.01, share=0.1),
)


@dataclass(frozen=True)
class _Circle:
    """Samples that are all each other's nearest neighbours."""

    members: Ints
    closeness: float  # distance within, as a share of the distance to the nearest outsiders
    chance: float  # of so wide a gap among unrelated samples


def profiles(X: Floats) -> Profiles | None:
    """How each sample departs from the usual one, in a bounded set of genes. None if there are too few to tell."""
    if len(X) < _FEWEST_SAMPLES:
        return None
    columns = _well_measured(X, _genes_to_use(len(X) ** 2))
    return _departures(X[:, columns]) if len(columns) >= _FEWEST_GENES else None


def alike_sets(profile: Profiles, classes: Ints) -> list[list[int]]:
    """Sets of samples that stand apart as repeats of one individual do, and as a class or a subtype does not."""
    possible = _possible_individuals(profile, classes)
    believed = _widespread(possible, len(classes))
    if not believed and len(profile) <= _MOST_COMPARED_TWICE:
        # Replicates that were run in different batches are less alike than strangers of one batch.
        believed = _widespread(_possible_individuals(_without_main_axes(profile), classes), len(classes))
    for circle in possible:
        if circle.closeness < _NEARLY_IDENTICAL and circle.chance * len(classes) < _CHANCE_IN_A_FILE:
            believed.append(circle)
    sets, taken = [], set[int]()
    for circle in sorted(believed, key=lambda circle: -len(circle.members)):
        if taken.isdisjoint(members := circle.members.tolist()):
            sets.append(members)
            taken.update(members)
    return sorted(sets)


def _possible_individuals(profile: Profiles, classes: Ints) -> list[_Circle]:
    class_sizes = np.bincount(classes)
    return [circle for circle in _circles(profile) if _may_be_one_individual(circle, classes, class_sizes)]


def _widespread(possible: list[_Circle], samples: int) -> list[_Circle]:
    """The circles that are many enough to show that repeats are part of the design."""
    believed = []
    for enough in _ENOUGH:
        circles = _innermost([c for c in possible if c.closeness < enough.closeness and c.chance < enough.chance])
        held = {member for circle in circles for member in circle.members.tolist()}
        if len(circles) >= _FEWEST_CIRCLES and len(held) >= enough.share * samples:
            believed += circles
    return believed


def shared_samples(first: Floats, second: Floats) -> list[tuple[int, int]]:
    """The pairs of rows that are one specimen, in two cohorts with the same genes on any two platforms or scales."""
    if min(len(first), len(second)) < _FEWEST_SAMPLES:
        return []
    columns = _well_measured(first, _genes_to_use(len(first) * len(second)))
    if len(columns) < _FEWEST_GENES:
        return []
    both = _without_main_axes(np.vstack([_departures(first[:, columns]), _departures(second[:, columns])]))
    ours, theirs = both[: len(first)], both[len(first) :]
    partners, our_gaps, our_usual = _best_matches(ours, theirs)
    returned, their_gaps, their_usual = _best_matches(theirs, ours)
    gaps = (our_gaps + their_gaps[partners]) / 2
    chances = np.exp(-gaps / max(our_usual, their_usual))
    is_mutual = returned[partners] == np.arange(len(ours))
    is_close = np.exp(-gaps) < _CLOSENESS_ACROSS_COHORTS
    is_unlikely = chances * min(len(ours), len(theirs)) < _CHANCE_ACROSS_COHORTS
    return [(int(row), int(partners[row])) for row in np.flatnonzero(is_mutual & is_close & is_unlikely)]


def _without_main_axes(profile: Profiles) -> Profiles:
    """Shrinks the main axes to the size of the next one. Strangers of one subtype or batch agree along them."""
    sizes, axes = _main_axes(profile)
    count = min(_MOST_AXES, len(profile) // 10, len(sizes) // 2)
    excess = 1 - sizes[count] / np.maximum(sizes[:count], 1e-12)
    return _unit_rows(profile - (profile @ axes[:count].T * excess) @ axes[:count])


def _main_axes(profile: Profiles) -> tuple[Floats, Floats]:
    _, sizes, axes = np.linalg.svd(profile[:: len(profile) // 400 + 1], full_matrices=False)
    return sizes, axes


def _best_matches(queries: Profiles, among: Profiles) -> tuple[Ints, Floats, float]:
    """Each query's closest row, the gap in log distance to the next, and the gap that chance would leave."""
    nearest, log_distance = _nearest(queries, among, min(_NEIGHBOURS, len(among)))
    return nearest[:, 0], log_distance[:, 1] - log_distance[:, 0], _usual_gap(log_distance[:, 1:], len(among))


def _may_be_one_individual(circle: _Circle, classes: Ints, class_sizes: Ints) -> bool:
    """A larger circle is more often a subtype or a batch, and most of a class is the class itself."""
    size = len(circle.members)
    share_of_class = (np.bincount(classes[circle.members], minlength=len(class_sizes)) / class_sizes).max()
    if share_of_class <= 1 / 3 and size <= USUAL_REPEATS:
        return True
    if share_of_class <= 1 / 3 and size <= len(classes) / 8:
        return circle.closeness < _FAR_MORE_ALIKE
    leaves_a_class = share_of_class <= 1 / 2 or (size == 2 and share_of_class < 1)
    return bool(leaves_a_class and circle.closeness < _NEARLY_IDENTICAL)


def _innermost(circles: list[_Circle]) -> list[_Circle]:
    """Without the loose circles that are made of closer ones: these are similar individuals, each with its repeats."""
    kept, held = [], set[int]()
    for circle in sorted(circles, key=lambda circle: circle.closeness):
        if circle.closeness < _FAR_MORE_ALIKE or not held.issuperset(circle.members.tolist()):
            kept.append(circle)
            held.update(circle.members.tolist())
    return kept


def _genes_to_use(pairs: int) -> int:
    return int(np.clip(_MOST_PRODUCTS / pairs, _GENES_IN_LARGE_COHORTS, _MOST_GENES))


def _well_measured(X: Floats, wanted: int) -> Ints:
    """Genes spread evenly over the brighter half. The most variable ones would make subtypes look like repeats."""
    some = np.asarray(X[:: len(X) // 200 + 1, :], dtype=np.float32)
    known = np.count_nonzero(~np.isnan(some), axis=0)
    varies = np.fmax.reduce(some, axis=0) > np.fmin.reduce(some, axis=0)
    usable = np.flatnonzero(varies & (known >= len(some) / 2))
    if len(usable) <= wanted:
        return usable
    brightness = np.nansum(some, axis=0)[usable] / known[usable]
    brighter = usable[np.argsort(-brightness, kind="stable")[: max(wanted, len(usable) // 2)]]
    return np.sort(brighter[np.arange(wanted) * len(brighter) // wanted])


def _departures(X: Floats) -> Profiles:
    values = np.array(X, dtype=np.float64)
    if read_scale(values, [""] * len(values)).scale in UNLOGGED:
        level = np.nansum(np.abs(values), axis=1, keepdims=True) / values.shape[1]
        values = np.arcsinh(30 * values / np.where(level > 0, level, 1))  # a logarithm that takes 0 and less
    missing = np.isnan(values)
    usual = np.nan_to_num(pd.DataFrame(values).median().to_numpy())
    values = np.where(missing, 0, values - usual)
    # Two samples in which few genes were detected can agree by chance, so such samples resemble none.
    missing[np.count_nonzero(values, axis=1) < min(_FEWEST_TELLING, values.shape[1] / 3)] = True
    extreme = 3 * np.median(np.abs(values).max(axis=1))  # such as the tails of z-scores of unlogged values
    values = np.clip(values, -extreme, extreme)
    # Depth shifts a sample's values, or stretches them along the usual profile.
    values -= values.mean(axis=1, keepdims=True)
    stretch = _unit_rows(usual[None, :])
    values -= values @ stretch.T @ stretch
    # Ranks give every gene the same weight, and an outlier no more than any other value.
    ranks = pd.DataFrame(values).rank().to_numpy(np.float32) - (len(values) + 1) / 2
    return _unit_rows(np.where(missing, 0, ranks))


def _unit_rows(values: Floats) -> Profiles:
    centred = values - values.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return (centred / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def _circles(profile: Profiles) -> list[_Circle]:
    if len(profile) > _MOST_COMPARED:
        return _circles_in_halves(profile)
    count = min(_NEIGHBOURS, len(profile) - 1)
    nearest, log_distance = _nearest(profile, profile, count + 1)  # each sample comes first in its own list
    circles = []
    for size in range(2, min(MOST_REPEATS, len(profile) // 4) + 1):
        sets = np.sort(nearest[:, :size], axis=1)
        leaders = sets[sets[:, 0] == np.arange(len(sets))]
        closed = leaders[(sets[leaders] == leaders[:, None, :]).all(axis=(1, 2))]
        gaps = log_distance[closed, size] - log_distance[closed, size - 1]
        chances = np.exp(-gaps.min(axis=1) * (size - 1) / _usual_gap(log_distance[:, size:], len(profile)))
        circles += [_Circle(*circle) for circle in zip(closed, np.exp(-gaps.mean(axis=1)), chances, strict=True)]
    return circles


def _circles_in_halves(profile: Profiles) -> list[_Circle]:
    """Splits the samples along their main axis, which seldom parts repeats, so that time grows in step with them."""
    axis = _main_axes(profile)[1][0]
    return [
        _Circle(half[circle.members], circle.closeness, circle.chance)
        for half in np.array_split(np.argsort(profile @ axis), 2)
        for circle in _circles(profile[half])
    ]


def _usual_gap(log_distance: Floats, samples: int) -> float:
    """The gap that chance leaves between the nearest stranger and the next one.

    Among points scattered at random, the gap in log distance after the k-th neighbour is exponential with a mean
    that falls as 1 / k (Hill's estimator). The list is cut before it would reach into another class.
    """
    steps = min(log_distance.shape[1] - 1, max(samples // 4, 2))
    span = float(np.median(log_distance[:, steps] - log_distance[:, 0]))
    return max(span / np.sum(1 / np.arange(1, steps + 1)), 1e-3)


def _nearest(queries: Profiles, among: Profiles, count: int) -> tuple[Ints, Floats]:
    """For each query its closest rows in order, and the log of their distances (1 - correlation)."""
    nearest, correlation = np.empty((len(queries), count), np.int64), np.empty((len(queries), count))
    step = max(_BLOCK // len(among), 1)
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        block = queries[rows] @ among.T
        best = np.argpartition(block, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(block, best, axis=1), axis=1, kind="stable")
        nearest[rows] = np.take_along_axis(best, order, axis=1)
        correlation[rows] = np.take_along_axis(block, nearest[rows], axis=1)
    return nearest, np.log(np.maximum(1 - correlation, 1e-4))
