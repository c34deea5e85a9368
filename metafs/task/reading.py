"""How a formula's scores are shown to people."""

from dataclasses import dataclass

from metafs.api import Floats


@dataclass(frozen=True)
class Reading:
    names: list[str]  # of the scores that are shown
    combination: Floats  # (outputs, shown): they are the link's scores times this
    cutoffs: list[float] | None  # one for each
    sentences: list[str]  # what the scores mean
