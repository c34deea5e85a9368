"""What a run says of its data, its method and its result, for a terminal or a notebook."""

import html
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

from metafs.data.scale import SCALES
from metafs.registry import KINDS
from metafs.results.heldout import CONTROLS, RIVALS, Calibration, Figures, HeldOut, Permutation, RandomGenes
from metafs.results.result import DataSummary, Result
from metafs.task.measure import Measure
from metafs.task.survival_curves import SurvivalCurves
from metafs.wording import aligned, count

_GENES_SHOWN = 40
_VERDICTS = {
    "better": "The panel did better than {rival}",
    "worse": "The panel did worse than {rival}",
    "undecided": "The panel and {rival} differ by no more than noise",
}


class Line(NamedTuple):
    text: str
    style: str | None = None  # bold, dim or yellow


def summary(result: Result) -> list[Line]:
    return [*data_lines(result.dataset), *method_lines(result.config), *result_lines(result)]


def as_html(lines: Sequence[Line]) -> str:
    texts = [f"<b>{html.escape(line.text)}</b>" if line.style == "bold" else html.escape(line.text) for line in lines]
    return '<pre style="white-space: pre-wrap">' + "\n".join(texts) + "</pre>"


def class_sizes(data: DataSummary) -> str:
    return ", ".join(f"{name} ({size:,})" for name, size in data.classes.items())


def data_rows(data: DataSummary) -> list[tuple[str, str]]:
    return [
        ("classes", class_sizes(data)) if data.classes else (data.target, data.outcome),
        *([("covariates", ", ".join(data.covariates))] if data.covariates else []),
        ("scale", SCALES[data.scale].description),
        ("groups", "none" if data.groups is None else f"{data.groups:,}, each kept whole in every split"),
        *(("note", note) for note in data.notes),
    ]


def data_title(data: DataSummary) -> str:
    return f"{data.name}: {count(data.samples, 'sample')}, {count(data.genes, 'gene')}"


def data_lines(data: DataSummary) -> list[Line]:
    return [Line(data_title(data), "bold"), *map(Line, aligned(data_rows(data)))]


def method_lines(config: Mapping[str, Any]) -> list[Line]:
    shown = ["budget", "cv", "max_genes", "size", "seed"]
    if (config["classifier"]["name"], config["fitness"]["name"]) == ("formula", "distilled"):
        shown.remove("cv")  # that search scores subsets without folds
    settings = " ".join(f"{key}={config[key]}" for key in shown if config.get(key) is not None)
    plugins = " ".join(f"{kind}={config[kind]['name']}" for kind in KINDS)
    return [*_heading(plugins), Line(f"  {settings}; {validation_words(config['validation'])}")]


def validation_words(validation: Mapping[str, Any]) -> str:
    if validation["name"] == "nested":
        return f"nested validation, {validation['folds']} folds x {validation['repeats']}"
    return "one cohort left out at a time" if validation["name"] == "cohorts" else "no validation"


def result_lines(result: Result) -> list[Line]:
    lines = _panel_lines(result) + _formula_lines(result)
    if result.heldout:
        lines += _heldout_lines(result.heldout, result.dataset)
    else:
        warning = "Nothing was held out (validation=none), so there is no estimate of accuracy on new samples."
        lines += [Line(""), Line(warning, "yellow")]
    if result.recovery:
        lines += [*_heading("Planted markers"), *(Line(f"  {sentence}") for sentence in recovery_words(result))]
    lines += _search_lines(result)
    if result.adaptations:
        lines += [*_heading("Adapted"), *(Line(f"  {note}") for note in result.adaptations)]
    return lines


def _panel_lines(result: Result) -> list[Line]:
    genes, searches = result.genes[:_GENES_SHOWN], len(result.runs) + len(result.folds)
    columns = {"gene": genes}
    if any(gene in result.symbols for gene in genes):
        columns["symbol"] = [result.symbols.get(gene, "") for gene in genes]
    chosen = [round(result.gene_frequency[gene] * searches) for gene in genes]
    columns["searches that chose it"] = [f"{times} of {searches}" for times in chosen]
    lines = _heading(f"Panel: {count(len(result.genes), 'gene')}")
    lines += _table(list(columns), list(zip(*columns.values(), strict=True)))
    if len(result.genes) > _GENES_SHOWN:
        lines.append(Line(f"  and {len(result.genes) - _GENES_SHOWN:,} more, in panel.csv"))
    return lines + _reference_lines(result)


def _reference_lines(result: Result) -> list[Line]:
    """What a laboratory must measure beside the panel."""
    if not result.has_panel:
        return []
    panel = result.panel
    own = set(panel.genes)
    others = [symbol or gene for gene, symbol in zip(panel.needs, panel.needed_symbols, strict=True) if gene not in own]
    if not others:
        return []
    named = ", ".join(others) if len(others) <= _GENES_SHOWN else f"all {len(others):,} other genes"
    return [Line(f"  To set its level, a new sample also needs: {named}.")]


def _formula_lines(result: Result) -> list[Line]:
    """The weights, and what the score means. formula.csv also has the floor or the curves."""
    if not result.has_panel or (formula := result.panel.formula) is None:
        return []
    from metafs.search.formula_table import FORMULA, formula_table, what_is_weighted

    panel = result.panel
    header, rows = formula_table(formula, panel.genes, panel.symbols, panel.coded_covariates)
    weights = [column for column, name in enumerate(header) if name.startswith("weight")]
    lines = _heading(f"Formula (with every digit and step in {FORMULA})")
    if len(panel.genes) <= _GENES_SHOWN:
        shown = [[row[2] or row[1] or row[0], *(f"{row[column]:+.4f}" for column in weights)] for row in rows]
        lines += _table(["", *(header[column] for column in weights)], shown, right=range(1, len(weights) + 1))
    sentences = [what_is_weighted(formula), *formula.link.reading().sentences]
    return [*lines, *(Line(f"  {sentence}") for sentence in sentences)]


def _heldout_lines(heldout: HeldOut, data: DataSummary) -> list[Line]:
    # The measures that methods are compared by are columns; the others follow as a list.
    columns = [name for name, measure in heldout.measures.items() if measure.by_fold] or [heldout.ranked_by]

    def row(title: str, figures: Figures) -> list[str]:
        return [title, *(str(figures.measures.get(name, "")) for name in columns)]

    rows = [row(f"this method, {heldout.size:.1f} genes a fold", heldout)]
    rows += [row(f"  in {name} ({cohort.samples:,})", cohort) for name, cohort in heldout.cohorts.items()]
    rows += [row(RIVALS[name], rival) for name, rival in heldout.rivals.items()]
    rows += [row(CONTROLS[name], control) for name, control in heldout.controls.items()]
    lines = _heading("Held-out samples (95% intervals)")
    lines += _table(["", *(heldout[name].title for name in columns)], rows)
    if others := _other_measures(heldout, columns, data):
        lines += [Line(""), *map(Line, aligned(others))]
    return [*lines, Line(""), *(Line(f"  {remark}") for remark in remarks(heldout, data))]


def _other_measures(heldout: HeldOut, shown: list[str], data: DataSummary) -> list[tuple[str, str]]:
    rows = []
    for name, measure in heldout.measures.items():
        if name in shown:
            continue
        text = str(measure)
        if name == "accuracy":
            text += f"; always the majority class: {heldout.majority_rate:.1%}"
        elif name == "sensitivity":
            text += f", for '{data.positive}'"
        elif name in ("ppv", "npv"):
            text += f", at a prevalence of {100 * (heldout.prevalence or 0):g}%"
        rows.append((f"held-out {measure.title}", text))
    return rows


def remarks(heldout: HeldOut, data: DataSummary) -> list[str]:
    """Sentences on what the held-out figures rest on, and how they compare."""
    sentences = []
    if heldout.compared_within_batches is not None:
        within = "cohorts, and within any batches that they have" if heldout.cohorts else "batches"
        rest = heldout.compared_within_batches
        who = f"the {rest:,} of {data.samples:,} that can be so compared" if rest < data.samples else f"all {rest:,}"
        sentences.append(f"Samples are compared within {within}. The figures rest on {who}.")
    for name, rival in heldout.rivals.items():
        gains = "; ".join(gain.lead.as_gain() for gain in rival.gains.values())
        sentences.append(f"{_VERDICTS[rival.gain.verdict].format(rival=RIVALS[name])}: {gains}.")
    if heldout.survival:
        sentences += _survival_words(heldout.survival, data)
    if heldout.random_genes:
        sentences.append(_random_words(heldout.random_genes, heldout))
    if heldout.calibration:
        sentences.append(_calibration_words(heldout.calibration))
    if heldout.permutation:
        sentences.append(_permutation_words(heldout.permutation, heldout))
    return sentences


def _survival_words(curves: SurvivalCurves, data: DataSummary) -> list[str]:
    sentences = [f"Out-of-fold risk groups: {curves.risk_groups}."]
    if curves.auc_by_time:
        time, area, low, high = curves.auc_by_time[len(curves.auc_by_time) // 2]
        sentences.append(
            f"The AUC for an event by {data.outcome_name} {time:.4g} is {Measure('auc', area, low, high)}."
        )
    return sentences


def _random_words(sets: RandomGenes, heldout: HeldOut) -> str:
    panel = RIVALS["genes_only"] if "genes_only" in heldout.rivals else "the panel"
    return (
        f"Of {len(sets.values)} sets of as many random genes, {sets.share:.1%} did as well as {panel}; "
        f"their median {heldout.headline.title} is {median(sets.values):.3f}."
    )


def _calibration_words(calibration: Calibration) -> str:
    text = f"Calibration: probabilities were off by {100 * calibration.error:.1f} points on average"
    text += f" (Brier score {calibration.brier:.3f})."
    if calibration.right_when_sure is None:
        return f"{text} No call was over 90% sure."
    sure, right = calibration.sure, calibration.right_when_sure
    return f"{text} {sure:.0%} of calls were over 90% sure, and {right:.0%} of those were right."


def _permutation_words(test: Permutation, heldout: HeldOut) -> str:
    mean = format(sum(test.shuffled) / len(test.shuffled), ".1%" if heldout.headline.is_share else ".3f")
    reruns = f"{count(len(test.shuffled), 'rerun')} on shuffled labels"
    return f"Permutation p-value: {test.p:.3g}, from {reruns} with a mean {heldout.headline.title} of {mean}."


def recovery_words(result: Result) -> list[str]:
    recovery = result.recovery
    if recovery is None:
        return []
    kinds = ", ".join(f"{kind} {recovery.found[kind]} of {planted}" for kind, planted in recovery.planted.items())
    false = f"{recovery.false_discoveries} of {count(len(result.genes), 'gene')} ({recovery.false_discovery_rate:.0%})"
    sentences = [f"Recall: {recovery.recall:.0%} ({kinds}).", f"False discoveries: {false}."]
    if recovery.fold_recall is not None:
        sentences.append(
            f"The outer folds' panels have a mean recall of {recovery.fold_recall:.0%}, "
            f"and {recovery.fold_false_discovery_rate:.0%} of their genes are false discoveries."
        )
    return sentences


def _search_lines(result: Result) -> list[Line]:
    search = result.search
    score = f"accuracy {search.accuracy:.1%}" if result.dataset.classes else f"concordance {search.accuracy:.3f}"
    text = f"  {score}, fitness {search.fitness:.4f}"
    if len(result.runs) > 1:
        text += f", mean of {len(result.runs)} runs with {search.size:.1f} genes"
    return [*_heading("Search score (optimistic: the search chose its genes on these samples)"), Line(text)]


def _heading(text: str) -> list[Line]:
    return [Line(""), Line(text, "bold")]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[Line]:
    first, *rest = aligned([header, *rows], right)
    return [Line(first, "dim"), *map(Line, rest)]
