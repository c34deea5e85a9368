from typing import ClassVar

import numpy as np

from metafs.api import Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import f_statistic


class Anova(Prefilter):
    """One-way ANOVA F; for two classes it ranks as Student's t-test does."""

    name: ClassVar[str] = "anova"

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        return f_statistic(X, y)
