"""What the readers are told about a source."""

from collections.abc import Collection
from unicodedata import normalize

from metafs.data.keys import DataKeys
from metafs.errors import MetafsError, unknown


class Options(DataKeys):
    """The user's keys, and the names that a panel or a sample sheet leads the readers to expect."""

    expected_genes: frozenset[str] = frozenset()
    expected_samples: frozenset[str] = frozenset()

    @property
    def named_columns(self) -> list[str]:
        """The columns given a role other than gene."""
        return [name for name in (self.label, self.group) if name is not None]


def folded(text: str) -> str:
    """Equal for spellings that differ only in case, spacing or the encoding of accents."""
    return " ".join((text if text.isascii() else normalize("NFKC", text)).casefold().split())


def find(name: str, known: Collection[str], what: str) -> str:
    """The one of `known` that the user means."""
    if name in known:
        return name
    matches = [choice for choice in known if folded(choice) == folded(name)]
    if len(matches) > 1:
        raise MetafsError(f"{what} '{name}' could be {' or '.join(matches)}; spell it exactly.")
    if not matches:
        raise unknown(what, name, known)
    return matches[0]
