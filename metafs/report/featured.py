"""Tables hold every method. This picks the few that a figure has room for, and their looks."""

from collections.abc import Mapping, Sequence

from metafs.report.plots.axes import Shown
from metafs.report.style import COLOURS
from metafs.results.methods import differing, grouped, objective
from metafs.results.ranking import Entry

MOST = 8


def parameter_series(entries: Sequence[Entry]) -> list[tuple[str, list[tuple[float, Entry]]]]:
    """Each key and its (value, entry) pairs, where three or more methods differ in that number alone. Longest first."""
    settings = {entry: entry.settings for entry in entries}
    series = []
    for key in differing(list(settings.values())):
        numeric = [entry for entry in entries if type(settings[entry].get(key)) in (int, float)]
        rest = {entry: repr(sorted({**settings[entry], key: 0}.items())) for entry in numeric}
        for alike in grouped(numeric, rest.__getitem__).values():
            if len(alike) >= 3:
                series.append((key, sorted(((settings[e][key], e) for e in alike), key=lambda pair: pair[0])))
    return sorted(series, key=lambda found: -len(found[1]))


def same_objective(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Groups that differ in the optimizer alone, so that their fitness values compare. Largest first."""
    return sorted(grouped(entries, lambda entry: objective(entry.settings)).values(), key=len, reverse=True)


def featured(entries: Sequence[Entry], numbers: Mapping[str, int]) -> Shown:
    """In rank order. `numbers` gives each method of the report its look, while there are enough to go round."""
    chosen = list(entries)
    if len(entries) > MOST:
        # A parameter's sweep has a figure of its own, so here its best stands for it.
        place = {entry: number for number, entry in enumerate(entries)}
        spare = set()
        for _, series in parameter_series(entries):
            spare.update(sorted((entry for _, entry in series), key=place.__getitem__)[1:])
        preferred = [entry for entry in entries if entry not in spare]
        chosen = (preferred if len(preferred) > 1 else chosen)[:MOST]
    if len(numbers) > len(COLOURS):
        numbers = {
            name: i for i, name in enumerate(sorted((entry.method for entry in chosen), key=numbers.__getitem__))
        }
    return {entry: numbers[entry.method] for entry in chosen}
