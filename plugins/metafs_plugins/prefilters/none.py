from typing import ClassVar

import numpy as np

from metafs.api import TARGETS, Field, Floats, Ints, Prefilter


class NoPrefilter(Prefilter):
    """Passes every gene on, unranked."""

    name: ClassVar[str] = "none"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    # Accepted so that one `prefilter.keep` can serve a sweep over prefilters.
    keep: int | None = Field(None, ge=1, description="has no effect, as no gene ranks above another")

    def __post_init__(self) -> None:
        self.keep = None

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        return np.zeros(X.shape[1])
