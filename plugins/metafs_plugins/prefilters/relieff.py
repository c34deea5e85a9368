import numpy as np

from metafs.api import Field, Floats, Ints, Prefilter


class ReliefF(Prefilter):
    """ReliefF: genes that differ between near samples of different classes, and agree between those of one class.

    Kononenko (1994), with every sample as a target and Manhattan distances over genes scaled to their range. The scores
    are skrebate's with every gene taken as continuous, except that a constant gene is left out.
    """

    name = "relieff"
    citation = "Kononenko 1994"

    neighbors: int = Field(10, ge=1, description="nearest samples of each class that a sample is compared with")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        from metafs_plugins.prefilters._relieff import relieff_scores

        return relieff_scores(X, y, self.neighbors)
