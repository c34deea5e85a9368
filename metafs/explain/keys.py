"""What can be asked of an explanation."""

from dataclasses import dataclass, field
from typing import Any, Literal

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.data.keys import Names
from metafs.errors import MetafsError

FOLLOWUP_KEYS = ("time", "event", "event_value")  # these read any cohort's follow-up, and leave its classes as they are


class Keys(Parameters):
    dataset: str | None = Field(None, description="the expression data; by default the run's, read as the run read it")
    confirm: str | None = Field(None, description="a second cohort; confirm.label= and so on are its data keys")
    survival: str | None = Field(
        None, description="a cohort with follow-up, by default the dataset; survival.samples= and so on are its keys"
    )
    time: Names = Field(None, description="the column of survival times, or DEATH_COLUMN,FOLLOW_UP_COLUMN")
    event: str | None = Field(None, description="the column that says whether the event happened")
    event_value: Names = Field(None, description="the value(s) in it that mean the event, such as 2 or Dead")
    gmt: str | None = Field(None, description="gene sets to test: one or more GMT files, joined by commas")
    top: int = Field(150, ge=1, le=2000, description="genes in each co-expression list (150)")
    correlation: Literal["positive", "absolute"] = Field(
        "positive", description="rank co-expression by positive (default) or absolute correlation"
    )
    positive: str | None = Field(None, description="the class whose fold change is shown")
    out: str | None = Field(None, description="a folder or .html file for a page of its own")


@dataclass(frozen=True)
class Request:
    keys: Keys
    # The data keys of each cohort.
    dataset: dict[str, Any] = field(default_factory=dict)
    confirm: dict[str, Any] = field(default_factory=dict)
    survival: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.confirm and not self.keys.confirm:
            raise MetafsError("Keys that start with confirm. need the second cohort itself: confirm=FILE.")
