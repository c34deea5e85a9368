"""What the readers are told about a source."""

from metafs.data.keys import DataKeys, as_names


class Options(DataKeys):
    """The user's keys, and the names that a panel or a sample sheet leads the readers to expect."""

    expected_genes: frozenset[str] = frozenset()
    expected_samples: frozenset[str] = frozenset()

    @property
    def named_columns(self) -> list[str]:
        """The columns given a role other than gene."""
        names = (
            self.label,
            self.group,
            self.batch,
            *as_names(self.batch),
            self.event,
            *(self.time or ()),
            *(self.covariates or ()),
        )
        return [name for name in names if name is not None]
