"""A run's settings and their defaults, written once for the config and for `GeneSelector`."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Self

from pydantic import field_validator

from metafs.api import BaseOptimizer, Classifier, Field, Fitness, Prefilter
from metafs.api.plugin import Parameters
from metafs.errors import MetafsError
from metafs.registry import registry
from metafs.search.preprocess import Preprocess

MOST_EVALUATIONS = 10_000_000
DEFAULT_PLUGINS = {"optimizer": "climb", "classifier": "formula", "fitness": "distilled", "prefilter": "contrast"}


class Settings(Parameters):
    """The top-level keys that shape a result."""

    cv: Any = Field(10, description="how the search scores a subset: a number of folds, loo, or a held-out share")
    budget: int = Field(5000, ge=1, le=MOST_EVALUATIONS, description="how many subsets each search may score")
    max_genes: int | None = Field(None, ge=1, description="a hard cap on the panel")
    size: int | None = Field(None, ge=1, description="exactly this many genes; null chooses the size")
    start_sizes: Literal["common", "own"] = Field(
        "common", description="every optimizer starts from the same sizes, or each as in its own paper"
    )
    seed: int = Field(0, ge=0, description="decides every split and search")
    runs: int = Field(1, ge=1, le=10_000, description="independent searches on all samples")
    permutations: int = Field(0, ge=0, le=100_000, description="reruns on shuffled labels, for a p-value")

    def __post_init__(self) -> None:
        if self.size and self.max_genes and self.size > self.max_genes:
            raise MetafsError(f"size={self.size} is above max_genes={self.max_genes}.")

    @field_validator("cv")
    @classmethod
    def _check_cv(cls, cv: Any) -> Any:
        if isinstance(cv, str):
            if cv.lower() == "loo":
                return "loo"
        elif isinstance(cv, Integral):
            if int(cv) >= 2:
                return int(cv)
        elif isinstance(cv, Real):
            if 0 < float(cv) < 1:
                return float(cv)
        elif hasattr(cv, "split"):
            return cv
        elif hasattr(cv, "__iter__"):
            splits = list(cv)
            if all(isinstance(split, tuple | list) and len(split) == 2 for split in splits):
                return splits
        raise ValueError("it should be 2 or more folds, loo, or a share between 0 and 1")


@dataclass(frozen=True)
class Recipe:
    """All that turns training samples into a panel."""

    optimizer: BaseOptimizer
    classifier: Classifier
    fitness: Fitness
    prefilter: Prefilter
    preprocess: Preprocess
    settings: Settings

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Validate plain values, laid out as in the Hydra config. Absent keys take their defaults."""
        plugins = {kind: registry().build(kind, config.get(kind, name)) for kind, name in DEFAULT_PLUGINS.items()}
        return cls(
            **plugins,
            preprocess=Preprocess.from_values(config.get("preprocess") or {}, "preprocess."),
            settings=Settings.from_values({key: config[key] for key in Settings.fields() if key in config}),
        )

    def check_serves(self, target: str) -> None:
        for kind in DEFAULT_PLUGINS:
            plugin = getattr(self, kind)
            if target not in plugin.targets:
                entries = registry().entries[kind]
                serving = ", ".join(sorted(name for name in entries if target in entries[name][0].plugin.targets))
                raise MetafsError(f"{kind}={plugin.name} does not serve target={target}. These do: {serving}.")

    def as_config(self) -> dict[str, Any]:
        plugins = {kind: getattr(self, kind) for kind in DEFAULT_PLUGINS}
        named = {kind: {"name": plugin.name, **plugin.values()} for kind, plugin in plugins.items()}
        return {**named, "preprocess": self.preprocess.values(), **self.settings.values()}
