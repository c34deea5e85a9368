"""What a run found. docs/run-folder.md describes each field. Cheap to import."""

import json
import os
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, PrivateAttr, ValidationError, field_validator

from metafs.errors import MetafsError
from metafs.results.heldout import HeldOut, Stored

if TYPE_CHECKING:
    from metafs.results.panel import Panel

FORMAT = 1
RESULT = "result.json"
_IN_EVERY_CONFIG = ("optimizer", "classifier", "fitness", "prefilter", "validation", "budget", "cv", "seed")


class DataSummary(Stored):
    name: str
    samples: int
    genes: int
    target: str = "classes"
    classes: dict[str, int] = Field(default_factory=dict)  # with their sizes, in the order of the score columns
    positive: str | None = None
    outcome: str = ""  # in words, where it is not classes
    outcome_name: str = ""  # the column of times or values
    covariates: list[str] = Field(default_factory=list)
    groups: int | None
    scale: str
    transform: str = ""
    checksum: str
    file_digest: str | None = None  # of the files' bytes, however they are read
    cohort: str | None  # shared by datasets of the same patients
    notes: list[str]
    sample_names: list[str] = Field(default_factory=list)


class SearchScore(Stored):
    """What a search saw of its own panel. It is optimistic."""

    accuracy: float
    fitness: float
    size: int | float


class MeanSearch(SearchScore):
    evaluations: int | float


class FrontPoint(Stored):
    """A subset that no smaller one matched in the search's own error."""

    size: int
    error: float
    fitness: float
    genes: list[str]


class SearchRecord(SearchScore):
    genes: list[str]
    evaluations: int
    best: list[float]  # the fitness so far, at each of `Result.convergence_at`
    mean: list[float]
    improvements: list[tuple[int, float]] = Field(default_factory=list)  # each new best fitness, with its evaluation
    front: list[FrontPoint] = Field(default_factory=list)


class FoldRecord(SearchRecord):
    repeat: int
    fold: int
    samples: list[str]
    truth: list[Any]
    predicted: list[Any]
    scores: list[Any]
    batches: list[int] | None = None  # a code for each sample's batch or cohort, where there are any


class PluginRecord(Stored):
    summary: str
    citation: str


class Recovery(Stored):
    """How the final panel compares with the markers that were planted, and the outer folds' panels on average."""

    planted: dict[str, int]  # by kind
    found: dict[str, int]
    recall: float
    false_discoveries: int
    false_discovery_rate: float
    fold_recall: float | None
    fold_false_discovery_rate: float | None


class Result(Stored):
    """A finished run. Print it for a summary.

    `genes` is the final panel, and `panel.predict(data)` applies it to new samples. `heldout` has the figures from
    samples that the selection never saw, as in `heldout.balanced_accuracy`; it is None under `validation="none"`.
    """

    format: int = FORMAT
    id: str
    name: str
    sweep: str | None = None
    created: str
    seconds: float
    fingerprint: str | None = None
    config: dict[str, Any]
    versions: dict[str, str]
    plugins: dict[str, PluginRecord] = Field(default_factory=dict)  # by kind
    dataset: DataSummary
    genes: list[str]
    panel_score: SearchScore = Field(alias="panel")
    search: MeanSearch
    heldout: HeldOut | None
    recovery: Recovery | None = None  # for simulated data
    gene_frequency: dict[str, float]
    symbols: dict[str, str]
    stand_ins: dict[str, dict[str, float]]
    compiled: bool
    adaptations: list[str]
    convergence_at: list[int]
    runs: list[SearchRecord]
    folds: list[FoldRecord]

    _panel: Any = PrivateAttr(None)

    @field_validator("config")
    @classmethod
    def _check_config(cls, config: dict[str, Any]) -> dict[str, Any]:
        for key in _IN_EVERY_CONFIG:
            if key not in config:
                raise ValueError(f"it lacks '{key}'")
        return config

    @property
    def panel(self) -> "Panel":
        """The final model."""
        if self._panel is None:
            raise MetafsError("This result was read without its panel. Open it with Result.load.")
        return self._panel

    @property
    def has_panel(self) -> bool:
        return self._panel is not None

    def with_panel(self, panel: "Panel") -> "Result":
        self._panel = panel
        return self

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Result":
        """Open a run's folder, whether the command or `save` wrote it."""
        from metafs.results.panel import PANEL, Panel

        run = Path(folder).expanduser()
        return read_result(run).with_panel(Panel.load(run / PANEL))

    def save(self, folder: str | os.PathLike[str]) -> list[str]:
        """Write a run folder that every command accepts. Returns a notice if an earlier run had to be moved aside."""
        from metafs.results.run_files import run_files
        from metafs.results.saving import check_writable, save_run

        run = Path(folder).expanduser().absolute()
        check_writable(run)
        return save_run(run, run_files(self))

    def stored(self) -> dict[str, Any]:
        """The content of result.json."""
        return self.model_dump(by_alias=True)

    def mean_curve(self, which: Literal["best", "mean"]) -> list[float]:
        """The fitness at `convergence_at`, averaged over the searches on all samples."""
        return [fmean(values) for values in zip(*(getattr(run, which) for run in self.runs), strict=True)]

    def __str__(self) -> str:
        from metafs.results.summary import summary

        return "\n".join(line.text for line in summary(self))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from metafs.results.summary import as_html, summary

        return as_html(summary(self))


def read_result(run: Path) -> Result:
    """A run's result without its panel, which is slow to import and which comparisons do not need."""
    path = run / RESULT
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise MetafsError(f"{run} is not a finished run: cannot read {RESULT} ({error.strerror}).") from None
    except ValueError as error:
        raise MetafsError(f"{path} is damaged: {error}.") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise MetafsError(f"{path} was not written by metafs.")
    if stored["format"] > FORMAT:
        raise MetafsError(f"{path} has format {stored['format']}, from a newer metafs; upgrade to read it.")
    try:
        return Result.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = f"it lacks '{where}'" if first["type"] == "missing" else f"in '{where}', {first['msg']}"
        raise MetafsError(f"{path} is damaged: {cause}.") from None
    except (KeyError, TypeError) as error:
        raise MetafsError(f"{path} is damaged in 'heldout' ({error}).") from None
