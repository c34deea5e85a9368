"""What a reader found in a source, before a label and groups are chosen."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from metafs.api import Bools, Floats
from metafs.data.matrix import shrunk


@dataclass
class Study:
    X: Floats  # (samples, genes); SparseValues for a large sparse matrix
    genes: list[str]  # may repeat
    samples: list[str] | None = None  # may repeat; None if the source does not name them
    fields: dict[str, list[str]] = field(default_factory=dict)  # the other columns, as text
    label_fields: list[str] = field(default_factory=list)  # where the label is looked for first
    symbols: list[str] | None = None
    outcome: np.ndarray | None = None  # follow-up or a continuous value, once it is chosen
    controls: set[str] = field(default_factory=set)  # genes that the source itself calls controls
    in_cycles: bool = False  # the source shows that the values are qPCR cycles
    disputed: dict[str, str] = field(default_factory=dict)  # fields on which a sample's rows disagree, with the error
    notes: list[str] = field(default_factory=list)

    def add_field(self, name: str, cells: list[str]) -> str:
        """Returns the name that it got, which is not that of another field."""
        name = distinct([*self.fields, name or "unnamed"])[-1] if not name or name in self.fields else name
        self.fields[name] = cells
        return name

    def keep_genes(self, keep: Bools) -> None:
        if not keep.all():
            self.X = shrunk(self.X, genes=keep)
            self.genes = _kept(self.genes, keep)
            self.symbols = self.symbols and _kept(self.symbols, keep)

    def keep_samples(self, keep: Bools) -> None:
        if not keep.all():
            self.X = shrunk(self.X, samples=keep)
            self.samples = self.samples and _kept(self.samples, keep)
            self.outcome = None if self.outcome is None else self.outcome[keep]
            self.fields = {name: _kept(cells, keep) for name, cells in self.fields.items()}


def numbered(word: str, count: int) -> list[str]:
    return [f"{word}_{number}" for number in range(1, count + 1)]


def distinct(names: list[str]) -> list[str]:
    """The second TP53 becomes TP53#2, and so on."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: dict[str, int] = {}
    result = []
    for name in names:
        count = seen.get(name, 0) + 1
        while count > 1 and f"{name}#{count}" in taken:
            count += 1
        seen[name] = count
        result.append(name if count == 1 else f"{name}#{count}")
    return result


def _kept(items: Iterable[str], keep: Bools) -> list[str]:
    return [item for item, kept in zip(items, keep.tolist(), strict=True) if kept]
