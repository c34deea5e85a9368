"""Writes and reads panel.json. A file of format 1 is migrated as it is read."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from pydantic_core import to_jsonable_python

from metafs.api import Floats, survival_outcome
from metafs.data.scale import SCALES
from metafs.errors import MetafsError
from metafs.registry import registry
from metafs.results.predict.fingerprints import Fingerprints
from metafs.results.predict.profile import Profile, TrainingProfile
from metafs.search.formula import Formula
from metafs.search.model import Model, Refitted
from metafs.search.preprocess import FittedPreprocess
from metafs.task.classes import Classes, positive_class
from metafs.task.covariates import Filling
from metafs.task.link import ValueLink, link_from
from metafs.task.measure import Measure

if TYPE_CHECKING:
    from metafs.results.panel import Panel

FORMAT = 2
_CHECK_POINTS = 100


def text(panel: "Panel") -> str:
    """A line for each field."""
    content = {"format": FORMAT}
    for field in fields(panel):
        content["model" if field.name == "stored_model" else field.name] = getattr(panel, field.name)
    lines = (f' "{key}": {json.dumps(value, default=_plain)}' for key, value in content.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else asdict(value)


def read(path: Path) -> dict[str, Any]:
    """The fields of a `Panel`."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise MetafsError(f"Cannot read the panel {path}: {error.strerror}.") from None
    with _refusing_damage(str(path)):
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise MetafsError(f"{path} has format {stored['format']}, from a newer metafs; upgrade to read it.")
        found = _from_format_1(stored) if stored["format"] == 1 else _from_format_2(stored)
        _check_agreement(found)
    return found


@contextmanager
def _refusing_damage(what: str) -> Iterator[None]:
    try:
        yield
    except MetafsError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MetafsError(f"{what} is damaged or is not a metafs panel ({type(error).__name__}: {error}).") from None


def _from_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    plain = ("genes", "symbols", "needs", "needed_symbols", "outcome", "covariates", "dataset", "cohorts", "scale")
    return {name: stored[name] for name in plain} | {
        "stored_model": stored["model"],
        "heldout": {name: Measure(**measure) for name, measure in stored["heldout"].items()},
        "cohorts_left_out": stored["cohorts_left_out"],
        "training": TrainingProfile(**_with_arrays(stored["training"])),
        "witnesses": None if stored["witnesses"] is None else Profile(**_with_arrays(stored["witnesses"])),
        "fingerprints": Fingerprints(**_with_arrays(stored["fingerprints"])),
    }


def _with_arrays(stored: dict[str, Any]) -> dict[str, Any]:
    """Lists of numbers become arrays, and lists of names stay."""
    return {
        key: np.array(value, float) if isinstance(value, list) and key not in ("genes", "samples") else value
        for key, value in stored.items()
    }


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 always held training values, from which all that format 2 adds can be worked out."""
    genes, classes, y, steps = stored["genes"], stored["classes"], np.array(stored["y"]), stored["preprocess"]
    levels = _decoded(stored["X"], len(y)) * steps["spread"] + steps["center"]
    training = TrainingProfile.of(genes, levels, y, np.array(stored["peaks"])[:, None])
    symbol_of, positive = dict(zip(genes, stored["symbols"], strict=True)), positive_class(classes)
    model = {name: stored[name] for name in ("preprocess", "classifier", "seed", "X", "y", "check")}
    return {name: stored[name] for name in ("genes", "symbols", "needs", "dataset")} | {
        "needed_symbols": [symbol_of.get(gene, "") for gene in stored["needs"]],
        "outcome": {
            "kind": Classes.kind,
            "headline": Classes.headline,
            "keys": {"label": stored["label"]},
            "classes": dict(zip(classes, np.bincount(y).tolist(), strict=True)),
            "positive": None if positive is None else classes[positive],
        },
        "covariates": {},
        "cohorts": [],
        "scale": steps["scale"],
        "stored_model": {"kind": "refitted", "outputs": len(classes), **model},
        "heldout": {},
        "cohorts_left_out": False,
        "training": training,
        "witnesses": Profile(**_with_arrays(stored["witnesses"])),
        "fingerprints": Fingerprints.of(stored["samples"], levels, training),
    }


def _check_agreement(found: dict[str, Any]) -> None:
    genes, means, classes = found["genes"], found["training"].means, found["outcome"].get("classes")
    if not len(genes) == len(found["symbols"]) == means.shape[1] or not set(genes) <= set(found["needs"]):
        raise ValueError("its lists of genes do not agree")
    if len(found["needs"]) != len(found["needed_symbols"]) or (classes and len(classes) != len(means)):
        raise ValueError("its genes and classes do not agree")
    if found["scale"] not in SCALES or found["stored_model"]["kind"] not in ("formula", "refitted"):
        raise ValueError("its scale or its kind of model is unknown")
    if len(found["fingerprints"].samples) != len(found["fingerprints"].phases):
        raise ValueError("its lists of samples do not agree")


def stored_model(model: Model) -> dict[str, Any]:
    """A fitted estimator cannot be stored without pickle, so its training values are, with answers to check it by."""
    if isinstance(model, Formula):
        return model.stored()
    assert isinstance(model, Refitted)
    answers = model.answer(_check_points(model))
    return {
        "kind": "refitted",
        "outputs": model.outputs,
        "preprocess": model.preprocess.stored(model.places(model.preprocess.references)),
        "classifier": {"name": model.classifier.name, **to_jsonable_python(model.classifier.values())},
        "seed": model.seed,
        "X": base64.b64encode(model.X.astype("<f8").tobytes()).decode(),
        "y": {name: model.y[name] for name in model.y.dtype.names} if model.y.dtype.names else model.y,
        "filling": model.filling.stored(),
        "link": None if model.link is None else model.link.stored(),
        "check": {"scikit-learn": version("scikit-learn"), "classes": answers.calls, "scores": answers.scores},
    }


def model_of(panel: "Panel") -> Model:
    """Its columns are places in `panel.needs`."""
    stored, place_of = panel.stored_model, {gene: place for place, gene in enumerate(panel.needs)}
    columns, needs = np.array([place_of[gene] for gene in panel.genes]), np.arange(len(panel.needs))
    with _refusing_damage("panel.json"):
        if stored["kind"] == "formula":
            formula = Formula.from_stored(stored)
            if len(formula.columns) != len(needs):
                raise ValueError("its genes and weights do not agree")
            return replace(formula, columns=columns, needs=needs)
        y, link = stored["y"], stored.get("link")
        y = survival_outcome(y["time"], y["event"], y.get("stratum")) if isinstance(y, dict) else np.array(y)
        model = Refitted(
            columns,
            needs,
            FittedPreprocess.from_stored(stored["preprocess"]),
            registry().build("classifier", stored["classifier"]),
            stored["seed"],
            _decoded(stored["X"], len(y)),
            y,
            stored["outputs"],
            Filling(**stored["filling"]) if "filling" in stored else Filling.fit(None),
            cast(ValueLink, link_from(link)) if link else None,
        )
        model.answer(model.levels(np.ones((1, len(needs)))))
    return model


def _decoded(text: str, samples: int) -> Floats:
    return np.frombuffer(base64.b64decode(text), "<f8").reshape(samples, -1).copy()


def _check_points(model: Refitted) -> Floats:
    """Levels that blend training samples. The samples themselves would prove little, as many models reproduce them."""
    X = model.X[:, : len(model.columns)]
    rows = np.arange(min(len(X), _CHECK_POINTS)) * max(len(X) // _CHECK_POINTS, 1)
    blends = 0.618 * X[rows] + 0.382 * X[(rows + len(X) // 2) % len(X)]
    return blends * model.preprocess.spread + model.preprocess.center


def drift(panel: "Panel") -> str | None:
    """A warning if a classifier that is fitted again no longer answers as it did when the panel was saved."""
    if not isinstance(panel.model, Refitted):
        return None
    answers, check = panel.model.answer(_check_points(panel.model)), panel.stored_model["check"]
    changed = ~np.isclose(answers.scores, check["scores"], 1e-3, 1e-3).all(axis=1)
    if answers.calls is not None:
        changed |= answers.calls != check["classes"]
    if not changed.any():
        return None
    return (
        f"The classifier differs from the saved one at {changed.sum()} of {len(changed)} check points. For the "
        f"original answers use scikit-learn {check['scikit-learn']} (this is {version('scikit-learn')}) and "
        f"the '{panel.model.classifier.name}' plugin of that time."
    )
