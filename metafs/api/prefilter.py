"""What a prefilter plugin provides."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from metafs.api.arrays import Floats, Ints
from metafs.api.plugin import Plugin
from metafs.api.samples import Samples


class Prefilter(Plugin, ABC):
    kind: ClassVar[str] = "prefilter"

    keep: int | None = Field(200, ge=1, description="how many of the best genes go on; null keeps all")

    @abstractmethod
    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        """A score for each gene, higher for better, from preprocessed training samples with class codes 0, 1, ...

        A gene that scores -inf is left out even where `keep` has room for it.
        """

    def score_samples(self, samples: Samples, rng: np.random.Generator) -> Floats | None:
        """The same from `samples.effects`, which spares a copy of the whole matrix. With None, `score` is asked."""
        return None
