"""The keys of `predict`, on the command line and in Python. `--help` reads this, so it imports nothing slow."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.data.keys import SOURCES, DataKeys, Name, as_names
from metafs.errors import unknown
from metafs.text import items


def _file_or_names(value: Any) -> list[str] | None:
    if value is None:
        return None
    return items(os.fspath(value)) if isinstance(value, str | os.PathLike) else as_names(value)


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class PredictKeys(Parameters):
    prevalence: float | None = Field(
        None, gt=0, lt=1, description="the positive class's share where the panel is used, as in 0.05"
    )
    sensitivity: float | None = Field(
        None, gt=0, lt=1, description="move a formula's cut-off to aim at this, as in 0.95"
    )
    specificity: float | None = Field(None, gt=0, lt=1, description="likewise")
    at: float | None = Field(None, ge=0, description="the time for the chance of survival, in the training data's unit")
    baseline: str | None = Field(None, description="the training cohort whose baseline hazard gives that chance")
    positive: Name = Field(None, description="of two classes, the one that sensitivity is about")
    reference: Annotated[Any, BeforeValidator(_file_or_names)] = Field(
        None, description="samples of known class that align a cohort on another scale: ID,ID,... or a file of them"
    )
    reference_class: Name = Field(None, description="the class of all the references; by default their labels")
    out: Annotated[str | None, BeforeValidator(_path)] = Field(
        None, description="the CSV to write; by default predictions-NAME.csv beside the panel"
    )

    @classmethod
    def among(cls, keys: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """These keys, and the data keys."""
        for_data = [key for key in DataKeys.fields() if key not in SOURCES]
        for key in keys:
            if key not in cls.fields() and key not in for_data:
                raise unknown("key", key, [*cls.fields(), *for_data])
        given = {key: value for key, value in keys.items() if value is not None}
        own = cls.from_values({key: value for key, value in given.items() if key in cls.fields()})
        return own, {key: value for key, value in given.items() if key not in cls.fields()}
