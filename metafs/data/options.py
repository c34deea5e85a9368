"""What the readers are told about a source."""

from collections.abc import Iterable

from metafs.data.keys import DataKeys, as_names
from metafs.data.names import gene_key


class Options(DataKeys):
    """The user's keys, and the names that a panel or a sample sheet leads the readers to expect."""

    expected_genes: frozenset[str] = frozenset()
    expected_samples: frozenset[str] = frozenset()

    def count_expected(self, names: Iterable[str]) -> int:
        """How many of the expected genes are among `names`, in any spelling."""
        return len(set(map(gene_key, self.expected_genes)).intersection(map(gene_key, names)))

    @property
    def named_columns(self) -> list[str]:
        """The columns given a role other than gene."""
        single = [name for name in (self.label, self.group, self.batch, self.event) if name is not None]
        return single + as_names(self.batch) + as_names(self.time) + as_names(self.covariates)
