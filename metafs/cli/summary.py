"""What a run says of its data, its method and its result."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from metafs.cli.terminal import count, heading, say, table, warn
from metafs.jobs.config import Config
from metafs.registry import KINDS
from metafs.search.preprocess import Preprocess

if TYPE_CHECKING:
    from metafs.data import Dataset

_GENES_SHOWN = 40
_SCALES = {"raw": "raw intensities", "logged": "logged or already scaled", "counts": "read counts"}
_VERDICTS = {
    "better": "The search did better than the filter's top genes",
    "worse": "The search did worse than the filter's top genes",
    "undecided": "The search did no better than the filter's top genes, beyond noise",
}


def show_data(data: "Dataset", config: Config) -> None:
    fitted, _ = Preprocess.from_values(config["preprocess"]).fit(data.X, data.scale)
    say(f"{data.name}: {count(len(data.samples), 'sample')}, {count(len(data.genes), 'gene')}", "bold")
    groups = "none" if data.groups is None else f"{len(set(data.groups)):,}, each kept whole in every split"
    rows = [
        ("classes", class_counts(data)),
        ("scale", f"{_SCALES.get(fitted.scale, fitted.scale)}; transform: {fitted.transform}"),
        ("groups", groups),
    ]
    table(rows + [("note", note) for note in data.notes])


def class_counts(data: "Dataset") -> str:
    return ", ".join(f"{name} ({size:,})" for name, size in sorted(Counter(data.y.tolist()).items()))


def show_method(config: Config) -> None:
    validation = config["validation"]
    heading(" ".join(f"{kind}={config[kind]['name']}" for kind in KINDS))
    nested = f"nested validation, {validation['folds']} folds x {validation['repeats']}"
    settings = " ".join(
        f"{key}={config[key]}" for key in ("budget", "cv", "max_genes", "seed") if config[key] is not None
    )
    say(f"  {settings}; {nested if validation['name'] == 'nested' else 'no validation'}")


def show_result(result: Mapping[str, Any]) -> None:
    _show_panel(result)
    heldout, search = result["heldout"], result["search"]
    if heldout:
        _show_heldout(heldout)
    else:
        say()
        warn("Nothing was held out (validation=none), so there is no estimate of accuracy on new samples.")
    runs = len(result["runs"])
    mean = f", mean of {runs} runs with {search['size']:.1f} genes" * (runs > 1)
    heading("Search score (optimistic: the search chose its genes on these samples)")
    say(f"  accuracy {search['accuracy']:.1%}, fitness {search['fitness']:.4f}{mean}")
    if result["adaptations"]:
        heading("Adapted")
        for note in result["adaptations"]:
            say(f"  {note}")


def _show_panel(result: Mapping[str, Any]) -> None:
    genes, symbols = result["genes"], result["symbols"]
    searches = len(result["runs"]) + len(result["folds"])
    heading(f"Panel: {count(len(genes), 'gene')}")
    with_symbols = any(gene in symbols for gene in genes)
    rows = [
        (
            gene,
            *[symbols.get(gene, "")] * with_symbols,
            f"{round(result['gene_frequency'][gene] * searches)} of {searches}",
        )
        for gene in genes[:_GENES_SHOWN]
    ]
    header = ("gene", *["symbol"] * with_symbols, "searches that chose it")
    table(rows, header)
    if len(genes) > _GENES_SHOWN:
        say(f"  and {len(genes) - _GENES_SHOWN:,} more, in panel.csv")


def _show_heldout(heldout: Mapping[str, Any]) -> None:
    top, permutation = heldout["top_k"], heldout["permutation"]
    heading("Held-out samples (95% intervals)")
    rows = [
        (label, _estimate(figures, "accuracy"), _estimate(figures, "balanced_accuracy"))
        for label, figures in (
            (f"this method, {heldout['size']:.1f} genes a fold", heldout),
            ("the filter's top k, same size", top),
        )
        if figures
    ]
    rows.append(("always the majority class", f"{heldout['majority_rate']:.1%}", ""))
    table(rows, ("", "held-out accuracy", "balanced accuracy"))
    if top:
        low, high = (100 * bound for bound in top["search_gain_interval"])
        gain = f"{100 * top['search_gain']:+.1f} points of balanced accuracy ({low:+.1f} to {high:+.1f})"
        say(f"  {_VERDICTS[top['search_is']]}: {gain}.")
    if permutation:
        shuffled = permutation["balanced_accuracy"]
        say(
            f"  Permutation p-value: {permutation['p']:.3g}, from {count(len(shuffled), 'rerun')} on shuffled labels "
            f"with a mean balanced accuracy of {sum(shuffled) / len(shuffled):.1%}."
        )


def _estimate(figures: Mapping[str, Any], name: str) -> str:
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:.1%} ({low:.1%} to {high:.1%})"
