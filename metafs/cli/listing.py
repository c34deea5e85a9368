"""`metafs list`: the plugins and the datasets."""

import textwrap

from metafs.api import BaseOptimizer
from metafs.api.plugin import summary_of
from metafs.cli.terminal import Parser, heading, say, table, warn
from metafs.cli.usage import parameter_rows
from metafs.data.catalogue import CATALOGUE
from metafs.data.planted import PLANTED, SAMPLES
from metafs.errors import PluginError, unknown
from metafs.registry import KINDS, registry
from metafs.search.recipe import DEFAULT_PLUGINS

_TOPICS = (*KINDS, "dataset")


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs list", description="Show the plugins, their parameters and origins, and the datasets.")
    parser.add_argument("kind", nargs="?", help=f"only one of: {', '.join(_TOPICS)}")
    asked = parser.parse_args(argv).kind
    topics = [topic for topic in _TOPICS if asked in (None, topic, f"{topic}s", f"{topic}es")]
    if not topics:
        raise unknown("kind", asked, _TOPICS)
    for topic in topics:
        if topic == "dataset":
            _show_datasets()
        else:
            _show_plugins(topic, with_algorithms=asked is not None)
    for failure in registry().failures:
        say()
        warn(failure)
    return 0


def _show_plugins(kind: str, with_algorithms: bool) -> None:
    """Naming a wrapped library's algorithms means importing it, which takes seconds."""
    for name, entries in registry().entries[kind].items():
        for entry in entries:
            heading(f"{kind}={name} (default)" if name == DEFAULT_PLUGINS[kind] else f"{kind}={name}")
            say(f"  {summary_of(entry.plugin)} From {entry.origin}.")
            table((f"  {key}", text) for key, text in parameter_rows(entry.plugin, kind))
            if with_algorithms and issubclass(entry.plugin, BaseOptimizer):
                _show_algorithms(entry.plugin.algorithms())
            elif "algorithm" in entry.plugin.fields():
                say(f"    `metafs list {kind}` names its algorithms.")
        try:
            registry().find(kind, name)
        except PluginError as error:
            warn(f"  {error}")


def _show_algorithms(names: list[str]) -> None:
    if names:
        for line in textwrap.wrap(f"{len(names)} algorithms: {', '.join(names)}", 116):
            say(f"    {line}")


def _show_datasets() -> None:
    heading("Datasets")
    rows = [(name, str(e.samples), f"{e.genes:,}", str(e.classes), e.credit) for name, e in CATALOGUE.items()]
    rows += [(name, str(SAMPLES), f"{d.genes:,}", "2", f"simulated: {d.description}") for name, d in PLANTED.items()]
    table(rows, ("dataset", "samples", "genes", "classes", "credit"), right=(1, 2, 3))
    say("  colon ships with metafs. The other real ones download on first use, unless the folder METAFS_DATA has them.")
    say("  A number after a simulated one is its seed, as in planted_pairs_7.")
