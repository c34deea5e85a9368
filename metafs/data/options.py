"""What the user said about a source, tidied."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from metafs.errors import MetafsError, unknown

Names = str | int | Sequence[str | int] | None


@dataclass(frozen=True)
class Options:
    label: str | None = None
    group: str | None = None
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()
    genes_in: str | None = None
    sheet: str | None = None
    layer: str | None = None
    decimal: str | None = None
    expected_genes: Collection[str] = field(default_factory=frozenset)
    expected_samples: Collection[str] = field(default_factory=frozenset)

    def __post_init__(self) -> None:
        for key, choices in (("genes_in", ("rows", "columns")), ("decimal", ("point", "comma"))):
            if getattr(self, key) not in (None, *choices):
                raise unknown(key, getattr(self, key), choices)

    @property
    def named_columns(self) -> list[str]:
        """The columns given a role other than gene."""
        return [name for name in (self.label, self.group) if name is not None]


def as_names(names: Names) -> list[str]:
    """From a list or from one comma-separated string."""
    if names is None:
        return []
    parts = names.split(",") if isinstance(names, str) else names if isinstance(names, Iterable) else [names]
    return [text for part in parts if (text := str(part).strip())]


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
