"""Harrell's concordance: the share of comparable pairs of samples that scores put in the right order."""

import numpy as np

from metafs.api.arrays import Floats, Ints
from metafs.api.cox import strata_of


class Pairs:
    """The pairs whose order is known, within each block and stratum. `y` is survival or numbers.

    The higher score should go with the earlier event, or with the higher number. Equal scores count a half.
    """

    def __init__(self, y: np.ndarray, blocks: Ints | None = None) -> None:
        time, event = (y["time"], y["event"]) if y.dtype.names else (-y, np.ones(len(y), dtype=bool))
        block = np.unique(strata_of(y), return_inverse=True)[1] + (0 if blocks is None else blocks * len(y))
        # A patient who is censored at the time of an event has outlived it.
        moment = 2 * np.unique(time, return_inverse=True)[1] + ~event
        span = 2 * len(y)
        place = block * span + moment
        self._order = np.argsort(place, kind="stable")
        self._events = self._order[event[self._order]]
        places, event_places = place[self._order], place[self._events]
        # For each event, the samples that outlived it; for each sample, the events that it outlived.
        self._later = places.searchsorted(event_places + 1), places.searchsorted((event_places // span + 1) * span)
        self._earlier = event_places.searchsorted(places // span * span), event_places.searchsorted(places)
        self.count = int(np.sum(self._later[1] - self._later[0]))

    def concordance(self, scores: Floats) -> Floats:
        """For each row of (rows, samples). It is a half where there are no pairs."""
        if not self.count:
            return np.full(len(scores), 0.5)
        return _wins(scores[:, self._events], scores[:, self._order], *self._later).sum(axis=1) / self.count

    def by_sample(self, scores: Floats) -> tuple[Floats, Ints]:
        """How many of each sample's pairs these scores put in the right order, and how many pairs it has."""
        first, everyone = scores[None, self._events], scores[None, self._order]
        right, pairs = np.zeros(len(scores)), np.zeros(len(scores), dtype=np.int64)
        right[self._order] = _wins(-everyone, -first, *self._earlier)[0]
        right[self._events] += _wins(first, everyone, *self._later)[0]
        pairs[self._order] = self._earlier[1] - self._earlier[0]
        pairs[self._events] += self._later[1] - self._later[0]
        return right, pairs


def _wins(own: Floats, others: Floats, starts: Ints, ends: Ints) -> Floats:
    from metafs.api._wins import wins

    return wins(
        np.ascontiguousarray(own, dtype=np.float64), np.ascontiguousarray(others, dtype=np.float64), starts, ends
    )
