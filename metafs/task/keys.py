"""The keys that give genes and classes their roles. `--help` reads this module, so it imports little."""

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.data.keys import Name, TextOrNames

GENE_LISTS = ("require", "ban", "candidates")


class TaskKeys(Parameters):
    require: TextOrNames = Field(None, description="genes that the panel must have: a list or a file")
    ban: TextOrNames = Field(None, description="genes that the panel must not have: a list or a file")
    candidates: TextOrNames = Field(None, description="the genes that the panel must come from: a list or a file")
    positive: Name = Field(None, description="of two classes, the one that sensitivity is about")
    prevalence: float | None = Field(
        None, gt=0, lt=1, description="the positive class's share of future patients, for predictive values"
    )
    sensitivity: float | None = Field(None, gt=0, lt=1, description="sets the formula's cut-off to reach this")
    specificity: float | None = Field(None, gt=0, lt=1, description="the same; give one of the two")
