"""Errors that the user can act on. The command prints them as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class MetafsError(ValueError):
    """Bad input or settings."""


class PluginError(MetafsError):
    """A plugin failed to load, or broke its contract."""


def unknown(what: str, name: object, known: Iterable[str]) -> MetafsError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    choices = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(str(name).casefold(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{choices[nearest[0]]}'?" if nearest else ""
    listing = f" Choices: {', '.join(choices.values())}." if 0 < len(choices) <= 25 else ""
    return MetafsError(f"Unknown {what} '{name}'.{hint}{listing}")
