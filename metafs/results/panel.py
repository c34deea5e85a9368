"""panel.json: all that classifying a new sample takes. docs/predict.md describes each field.

A fitted model cannot be stored without pickle for every classifier plugin, so the file holds the panel genes' training
values and the classifier is fitted again, then checked against answers that were stored with it.
"""

import base64
import dataclasses
import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from metafs.api import Floats, Ints
from metafs.errors import MetafsError
from metafs.registry import registry
from metafs.results.folder import find_runs
from metafs.results.predict.profile import Profile, levels
from metafs.search.contracts import call
from metafs.search.model import Model, Refitted
from metafs.search.preprocess import FittedPreprocess
from metafs.search.reference import fit_predict, gives_probabilities
from metafs.task.task import Task

FORMAT = 1
PANEL = "panel.json"
_CHECK_POINTS = 100
_WITNESSES = 200


@dataclass(frozen=True)
class Panel:
    genes: list[str]
    symbols: list[str]
    needs: list[str]  # the panel's genes, or all that per-sample normalisation was taken over
    classes: list[str]
    label: str | None  # the training data's class column
    preprocess: FittedPreprocess
    classifier: dict[str, Any]
    seed: int
    dataset: str
    samples: list[str]
    X: Floats  # the training samples' panel genes, preprocessed
    y: Ints
    peaks: Floats  # each training sample's largest absolute value among the panel's genes, as in the file
    witnesses: Profile  # of genes from all over the matrix, which show a change of scale better than a few markers
    check: dict[str, Any]

    @classmethod
    def of(cls, task: Task, model: Model) -> "Panel":
        assert isinstance(model, Refitted)
        data, columns = task.data, model.columns
        spaced = np.unique(np.linspace(0, len(data.genes) - 1, _WITNESSES).astype(np.int64))
        panel = cls(
            genes=data.genes[columns].tolist(),
            symbols=[""] * len(columns) if data.symbols is None else data.symbols[columns].tolist(),
            needs=data.genes[model.needs].tolist(),
            classes=list(task.target.description()["classes"]),
            label=data.label,
            preprocess=model.preprocess,
            classifier={"name": model.classifier.name, **to_jsonable_python(model.classifier.values())},
            seed=model.seed,
            dataset=data.name,
            samples=task.samples.tolist(),
            X=np.ascontiguousarray(model.X),
            y=model.y,
            peaks=np.fmax.reduce(np.abs(task.values(columns)), axis=1, initial=0.0),
            witnesses=Profile.of(data.genes[spaced].tolist(), levels(model.preprocess, task.X, spaced), model.y),
            check={},
        )
        answers = fit_predict(
            model.estimator(),
            model.X,
            model.y,
            panel.check_points(),
            model.outputs,
            gives_probabilities(model.estimator()),
        )
        panel.check.update({"scikit-learn": version("scikit-learn"), "classes": answers[0], "scores": answers[1]})
        return panel

    @classmethod
    def load(cls, path: Path) -> "Panel":
        return read_panel(path)

    def files(self) -> dict[str, str]:
        """What the panel adds to a run's folder."""
        content = {
            "format": FORMAT,
            **vars(self),
            "preprocess": dataclasses.asdict(self.preprocess),
            "witnesses": vars(self.witnesses),
            "X": base64.b64encode(self.X.astype("<f8").tobytes()).decode(),
        }
        lines = (
            f' "{key}": {json.dumps(value, default=lambda array: array.tolist())}' for key, value in content.items()
        )
        return {PANEL: "{\n" + ",\n".join(lines) + "\n}\n"}

    def __post_init__(self) -> None:
        per_gene = (self.symbols, self.preprocess.fill, self.preprocess.center, self.preprocess.spread)
        if (
            any(len(part) != len(self.genes) for part in per_gene)
            or not set(self.genes) <= set(self.needs)
            or len(self.samples) != len(self.y)
            or np.unique(self.y).tolist() != list(range(len(self.classes)))
            or self.witnesses.means.shape != (len(self.classes), len(self.witnesses.genes))
        ):
            raise ValueError("its genes, samples and classes do not agree")

    @property
    def levels(self) -> Floats:
        """The training values before each gene was scaled."""
        return self.X * self.preprocess.spread + self.preprocess.center

    def scaled(self, values: Floats) -> Floats:
        """The classifier's input for these levels; a missing one becomes the training mean."""
        steps = self.preprocess
        return (np.where(np.isnan(values), steps.fill, values) - steps.center) / steps.spread

    def estimator(self) -> Any:
        plugin = registry().build("classifier", self.classifier)
        return call(plugin, plugin.build, len(self.classes), self.seed)

    @property
    def gives_probabilities(self) -> bool:
        return gives_probabilities(self.estimator())

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        """Class codes and class scores of preprocessed samples."""
        codes, scores = fit_predict(
            self.estimator(), self.X, self.y, values, len(self.classes), self.gives_probabilities
        )
        assert scores is not None
        return codes, scores

    def check_points(self) -> Floats:
        """Blends of training samples. The samples themselves would prove little, as many models reproduce them."""
        rows = np.arange(min(len(self.X), _CHECK_POINTS)) * max(len(self.X) // _CHECK_POINTS, 1)
        return 0.618 * self.X[rows] + 0.382 * self.X[(rows + len(self.X) // 2) % len(self.X)]

    def drift(self) -> str | None:
        """A warning if the classifier, fitted again, no longer answers as it did when the panel was saved."""
        codes, scores = self.classify(self.check_points())
        changed = (codes != self.check["classes"]) | ~np.isclose(scores, self.check["scores"], 1e-3, 1e-3).all(axis=1)
        if not changed.any():
            return None
        return (
            f"The classifier differs from the saved one at {changed.sum()} of {len(changed)} check points. For the "
            f"original answers use scikit-learn {self.check['scikit-learn']} (this is {version('scikit-learn')}) and "
            f"the '{self.classifier['name']}' plugin of that time."
        )


def one_run(folder: Path) -> Path:
    """The folder if it holds a panel, else the only finished run below it."""
    runs = [folder] if (folder / PANEL).is_file() else find_runs(folder)
    if len(runs) != 1:
        raise MetafsError(
            f"{folder} holds {len(runs)} runs; name one, such as {runs[-1]}."
            if runs
            else f"{folder} is not a finished run: it has no {PANEL}."
        )
    return runs[0]


def read_panel(path: Path) -> Panel:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise MetafsError(f"{path} has format {stored['format']}, from a newer metafs; upgrade to read it.")
        steps: dict[str, Any] = {
            key: np.array(v, float) if isinstance(v, list) else v for key, v in stored["preprocess"].items()
        }
        shape, seen = (len(stored["y"]), len(stored["genes"])), stored["witnesses"]
        arrays: dict[str, Any] = {
            "preprocess": FittedPreprocess(**steps),
            "X": np.frombuffer(base64.b64decode(stored["X"]), "<f8").reshape(shape).copy(),
            "y": np.array(stored["y"], np.int64),
            "peaks": np.array(stored["peaks"], float),
            "witnesses": Profile(seen["genes"], np.array(seen["means"], float), np.array(seen["unit"], float)),
        }
        return Panel(**{field.name: stored[field.name] for field in dataclasses.fields(Panel)} | arrays)
    except MetafsError:
        raise
    except OSError as error:
        raise MetafsError(f"Cannot read the panel {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise MetafsError(f"{path} is damaged or is not a metafs panel ({type(error).__name__}: {error}).") from None
