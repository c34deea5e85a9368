"""K nearest neighbours by brute force, for eight tested samples at a time, with an insertion network for the top k."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafs.api import Bools, Floats, Folds, Ints, Scorer
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._distances import make_distances, measure
from metafs_plugins.scorers._lanes import (
    HUGE,
    LANES,
    aligned,
    any_of,
    flags_from,
    greater,
    lesser,
    load,
    padded,
    spread,
    store,
    tag_of,
    tagged,
    where,
)
from metafs_plugins.scorers._loops import fours, ones
from metafs_plugins.scorers._panels import KernelScorer, Panels, make_panels, pack, safe_from_overflow

# Past these, scikit-learn's search trees and heaps catch up with brute force.
MAX_SAMPLES = 20_000
MAX_NEIGHBOURS = 100
_COINCIDENT = 1e-300  # A squared distance of 0 is still below this once it is tagged.


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    k = estimator.n_neighbors
    euclidean = estimator.metric in ("euclidean", "l2") or (estimator.metric == "minkowski" and estimator.p == 2)
    if not euclidean or estimator.metric_params or estimator.weights not in ("uniform", "distance", None):
        return None
    if not isinstance(k, Integral) or not 1 <= int(k) <= min(MAX_NEIGHBOURS, folds.train.sum(axis=1).min()):
        return None
    if len(X) > MAX_SAMPLES or not safe_from_overflow(X):
        return None
    return _scorer(X, y, folds, int(k), estimator.weights == "distance")


class _Visits(NamedTuple):
    """A visit predicts a block of eight samples once, each within its own fold. Repeated folds need several."""

    block: Ints
    outputs: Ints  # (visit, lane): where the prediction goes, or -1.
    allowed: NDArray[np.uint8]  # (visit, place): a bit for each lane whose fold trains on that sample.


def _plan_visits(folds: Folds, order: Ints) -> _Visits:
    places = np.argsort(order)[folds.tested]
    by_place = np.argsort(places, kind="stable")
    places = places[by_place]
    repeat = np.arange(len(places)) - np.searchsorted(places, places)
    keys, visit = np.unique(places // LANES * len(places) + repeat, return_inverse=True)
    outputs = np.full((len(keys), LANES), -1, np.int64)
    outputs[visit, places % LANES] = by_place
    fold_of = np.repeat(np.arange(len(folds)), np.diff(folds.bounds))
    allowed = np.zeros((len(keys), padded(len(order))), np.uint8)
    for lane in range(LANES):
        allowed[:, : len(order)] |= folds.train[fold_of[outputs[:, lane]]][:, order].astype(np.uint8) << lane
    return _Visits(keys // len(places), outputs, allowed)


def _scorer(X: Floats, y: Ints, folds: Folds, k: int, by_distance: bool) -> Scorer:
    # With the most often tested samples first, few lanes are idle.
    order = np.argsort(-np.bincount(folds.tested, minlength=len(y)), kind="stable")
    classes = int(y.max()) + 1
    return KernelScorer(
        _predict,
        len(folds.tested),
        classes,
        make_panels(X, order),
        _plan_visits(folds, order),
        y[order].astype(np.int64),
        by_distance,
        make_distances(len(y)),
        aligned(k, LANES),
        aligned(classes, LANES),
    )


@kernel(_nrt=False)
def _predict(
    masks: Bools,
    labels: Ints,
    scores: Floats,
    panels: Panels,
    visits: _Visits,
    y: Ints,
    by_distance: bool,
    distances: Floats,
    nearest: Floats,
    votes: Floats,
) -> None:
    for subset in range(len(masks)):
        size = pack(panels, masks, subset)
        for visit in range(len(visits.block)):
            block = visits.block[visit]
            if visit == 0 or block != visits.block[visit - 1]:
                measure(panels.values, size, block, distances)
            _keep_nearest(distances[block % len(distances)], visits.allowed[visit], block * LANES, nearest)
            _vote(nearest, y, by_distance, votes)
            for lane in ones(LANES):
                output = visits.outputs[visit, lane]
                if output < 0:
                    continue
                winner, most, cast = 0, 0.0, 0.0
                for label in ones(len(votes)):
                    cast += votes[label, lane]
                    if votes[label, lane] > most:
                        winner, most = label, votes[label, lane]
                labels[subset, output] = winner
                if len(scores):
                    for label in ones(len(votes)):
                        scores[subset, output, label] = votes[label, lane] / cast


@step(forceinline=True)
def _candidates(distances: Floats, allowed: NDArray[np.uint8], place: int) -> Any:
    return where(flags_from(allowed[np.uint64(place)]), tagged(load(distances, (place, 0)), place), HUGE)


@step
def _keep_nearest(distances: Floats, allowed: NDArray[np.uint8], start: int, nearest: Floats) -> None:
    """Each lane's smallest distances in order, tagged with their places. Four at a time sink through the list."""
    for rank in ones(len(nearest)):
        store(nearest, (rank, 0), spread(HUGE))
    for offset in fours(len(distances)):
        # Files are often sorted by class, so that starting nearby lets more be skipped.
        place = start + offset - (len(distances) if start + offset >= len(distances) else 0)
        a, b = _candidates(distances, allowed, place), _candidates(distances, allowed, place + 1)
        c, d = _candidates(distances, allowed, place + 2), _candidates(distances, allowed, place + 3)
        if not any_of(lesser(lesser(a, b), lesser(c, d)) < load(nearest, (len(nearest) - 1, 0))):
            continue
        for rank in ones(len(nearest)):
            held = load(nearest, (rank, 0))
            held, a = lesser(held, a), greater(held, a)
            held, b = lesser(held, b), greater(held, b)
            held, c = lesser(held, c), greater(held, c)
            held, d = lesser(held, d), greater(held, d)
            store(nearest, (rank, 0), held)


@step
def _vote(nearest: Floats, y: Ints, by_distance: bool, votes: Floats) -> None:
    for label in ones(len(votes)):
        store(votes, (label, 0), spread(0.0))
    for rank in ones(len(nearest)):
        for lane in range(LANES):
            squared, weight = nearest[rank, lane], 1.0
            if by_distance:
                # Neighbours that coincide with the sample take all the weight.
                weight = 1.0 * (squared < _COINCIDENT) if nearest[0, lane] < _COINCIDENT else 1 / np.sqrt(squared)
            votes[np.uint64(y[tag_of(squared)]), lane] += weight
