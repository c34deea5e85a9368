"""The genes to explain, as a user lists them."""

import re
from dataclasses import dataclass

from metafs.text import gene_list


@dataclass(frozen=True)
class Gene:
    identifier: str
    symbol: str = ""
    may_be_heading: bool = False  # of a file's column, unless a cohort has such a gene

    @property
    def title(self) -> str:
        return f"{self.symbol} ({self.identifier})" if self.symbol not in ("", self.identifier) else self.identifier


def listed_genes(text: str) -> list[Gene]:
    """The list is read before any cohort, so a name that may be a heading is only marked."""
    names = gene_list(text, known=_is_one_word)
    surely_genes = set(gene_list(text, known=lambda name: name == "IDS"))
    return [Gene(name, may_be_heading=name not in surely_genes) for name in names]


def _is_one_word(name: str) -> bool:
    return not re.search(r"[;\s]", name)
