"""From points of the unit cube to gene subsets, for optimizers that were made for real numbers."""

from typing import Literal, TypeAlias

import numpy as np

from metafs.api.arrays import Bools, Floats
from metafs.api.optimizer import SearchSpace

Transfer: TypeAlias = Literal["threshold", "s", "v"]

# A method that changes one coordinate at a time would hardly ever hit on a single one for the size. The sum of twelve
# uniform numbers is nearly normal with variance 1, so a uniform start still has the common sizes.
_SIZE_COORDINATES = 12
_STRETCH = 8.0  # the transfer functions see the cube's side as this long


class Positions:
    """A position has a coordinate in [0, 1] for each gene, and twelve whose sum sets the most genes that it may take.

    `threshold` takes the genes above one half. `s` takes each with a chance that is the logistic of its coordinate.
    `v` flips each gene of the best subset so far, with a chance that is |tanh| of the step from that one's position.
    """

    def __init__(self, space: SearchSpace, transfer: Transfer = "threshold") -> None:
        self.space, self.transfer = space, transfer
        self.dimensions = space.genes + _SIZE_COORDINATES
        self._leader, self._leaders_position = np.zeros(space.genes, dtype=bool), np.full(space.genes, 0.5)
        # Genes come best first. In that order, a method that favours the first coordinates, or whose coordinates tie
        # at the centre or the bounds, would be handed the prefilter's ranking.
        self._coordinate_of = space.rng.permutation(space.genes)
        self._tie_break = space.rng.random(space.genes) * 1e-9

    def subsets(self, positions: Floats) -> Bools:
        """`positions` is (candidates, dimensions). What lies outside the cube counts as on its surface."""
        from scipy.special import ndtr

        space, positions = self.space, _in_the_cube(positions)
        wish = self._wish(positions[:, self._coordinate_of]) + self._tie_break
        quantiles = ndtr(positions[:, -_SIZE_COORDINATES:].sum(axis=1) - _SIZE_COORDINATES / 2)
        return space.most_wanted(wish, space.size_at(quantiles))

    def follow(self, position: Floats, subset: Bools) -> None:
        """This is the best so far."""
        self._leader, self._leaders_position = subset, _in_the_cube(position)[self._coordinate_of]

    def _wish(self, coordinates: Floats) -> Floats:
        """Above zero for a gene that is taken."""
        if self.transfer == "threshold":
            return coordinates - 0.5
        rng = self.space.rng
        if self.transfer == "s":
            # This is above zero with the logistic's chance, and under a cap it still prefers the higher coordinates.
            return _STRETCH * (coordinates - 0.5) + rng.logistic(size=coordinates.shape)
        flip = np.abs(np.tanh(_STRETCH * (coordinates - self._leaders_position))) - rng.random(coordinates.shape)
        return np.where(self._leader, -flip, flip)


def _in_the_cube(positions: Floats) -> Floats:
    """Unlike `clip`, this also mends NaN."""
    return np.fmin(np.fmax(positions, 0), 1)
